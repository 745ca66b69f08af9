// The API's functions that set the values of a spec's elements.
#include "compiler/api/reporting.h"
#include "compiler/assets/builtin_mesh.h"
#include "compiler/assets/files.h"
#include "compiler/build/sensors.h"
#include "compiler/edit/editing.h"
#include "compiler/elements/flex.h"
#include "compiler/spec/orientation.h"
#include "generated/tools.h"

namespace supple::api {
namespace {

// The attributes of an element of MJCF, from arguments. A null pointer is not given.
struct Arguments {
  template <class T>
  Arguments& add(const char* name, const T* values, size_t count = 1) {
    if (values) texts.emplace_back(name, writeNumbers<T>({values, count}).value_or("nan"));
    return *this;
  }
  Arguments& add(const char* name, double value) { return add(name, &value); }
  Arguments& addText(const char* name, const Written& text) {
    if (text && !text->empty()) texts.emplace_back(name, *text);
    return *this;
  }
  Arguments& addUnlessNegative(const char* name, const double* values, size_t count = 1) {
    return add(name, values && values[0] >= 0 ? values : nullptr, count);
  }
  Arguments& addServo(double kp, const double* kv, const double* dampratio) {
    return add("kp", kp).add("kv", kv).add("dampratio", dampratio);
  }

  AttributeTexts texts;
};

// The text lasts until the thread's next such call.
template <class Work>
const char* errorOf(Work work) {
  thread_local char error[1024];
  reportingTo(error, sizeof error, [&] {
    work();
    return 0;
  });
  return error;
}

const char* setTo(mjsActuator* actuator, const char* tag, const Arguments& arguments,
                  std::optional<int> inputs = {}) {
  return errorOf([&] {
    applyShortcut(*given(actuator, "actuator"), tag, arguments.texts);
    if (inputs) actuator->ctrlspec = *inputs;
  });
}

template <class T>
void assign(std::vector<T>* list, const T* values, int count) {
  if (count < 0 || (count > 0 && !values)) fail("there is no array of {} values", count);
  given(list, "list")->assign(values, values + count);
}

using PluginAttributes = std::map<std::string, std::string, std::less<>>;

Plugin& linkedInstance(const mjsPlugin* plugin) {
  const mjsElement* element = given(plugin, "plugin")->element;
  if (!element) fail("the link has no instance: set its element to that of mjs_addPlugin");
  return static_cast<Plugin&>(elementOf(element));
}

}  // namespace

const char* mjs_setToMotor(mjsActuator* actuator) { return setTo(actuator, "motor", {}); }

const char* mjs_setToPosition(mjsActuator* actuator, double kp, double* kv, double* dampratio,
                              double* timeconst, double inheritrange) {
  return setTo(actuator, "position",
               Arguments()
                   .addServo(kp, kv, dampratio)
                   .add("timeconst", timeconst)
                   .add("inheritrange", inheritrange));
}

// Its activation is the integral, so it has no filter.
const char* mjs_setToIntVelocity(mjsActuator* actuator, double kp, double* kv, double* dampratio,
                                 double* /*timeconst*/, double inheritrange) {
  return setTo(actuator, "intvelocity",
               Arguments().addServo(kp, kv, dampratio).add("inheritrange", inheritrange));
}

const char* mjs_setToVelocity(mjsActuator* actuator, double kv) {
  return setTo(actuator, "velocity", Arguments().add("kv", kv));
}

const char* mjs_setToOrientation(mjsActuator* actuator, double kp, double* kv, double* dampratio,
                                 int ctrlspec) {
  return setTo(actuator, "orientation", Arguments().addServo(kp, kv, dampratio), ctrlspec);
}

const char* mjs_setToPID(mjsActuator* actuator, double kp, double* kv, double* dampratio,
                         double* ki, double* imax, double* slewmax, double inheritrange,
                         int ctrlspec) {
  Arguments arguments;
  arguments.addServo(kp, kv, dampratio).add("ki", ki).add("imax", imax).add("slewmax", slewmax);
  return setTo(actuator, "pid", arguments.add("inheritrange", inheritrange), ctrlspec);
}

const char* mjs_setToDamper(mjsActuator* actuator, double kv) {
  return setTo(actuator, "damper", Arguments().add("kv", kv));
}

const char* mjs_setToCylinder(mjsActuator* actuator, double timeconst, double bias, double area,
                              double diameter) {
  const double terms[] = {bias, 0, 0};
  Arguments arguments;
  arguments.add("timeconst", timeconst).add("bias", terms, 3).add("area", area);
  return setTo(actuator, "cylinder", arguments.addUnlessNegative("diameter", &diameter));
}

const char* mjs_setToMuscle(mjsActuator* actuator, double* timeconst, double tausmooth,
                            double* range, double force, double scale, double lmin, double lmax,
                            double vmax, double fpmax, double fvmax) {
  Arguments arguments;
  arguments.addUnlessNegative("timeconst", timeconst, 2).addUnlessNegative("range", range, 2);
  for (const auto& [name, value] : {std::pair("force", force),
                                    {"scale", scale},
                                    {"lmin", lmin},
                                    {"lmax", lmax},
                                    {"vmax", vmax},
                                    {"fpmax", fpmax},
                                    {"fvmax", fvmax}}) {
    arguments.addUnlessNegative(name, &value);
  }
  return setTo(actuator, "muscle", arguments.add("tausmooth", tausmooth));
}

const char* mjs_setToAdhesion(mjsActuator* actuator, double gain) {
  return setTo(actuator, "adhesion", Arguments().add("gain", gain));
}

const char* mjs_setToDCMotor(mjsActuator* actuator, double* motorconst, double resistance,
                             double* nominal, double* saturation, double* inductance,
                             double* cogging, double* controller, double* thermal, double* lugre,
                             int ctrlspec) {
  Arguments arguments;
  arguments.add("motorconst", motorconst, 2).add("resistance", resistance);
  arguments.add("nominal", nominal, 3).add("saturation", saturation, 3);
  arguments.add("inductance", inductance, 2).add("cogging", cogging, 3);
  arguments.add("controller", controller, 6).add("thermal", thermal, 6).add("lugre", lugre, 5);
  return setTo(actuator, "dcmotor", arguments, ctrlspec);
}

mjsFlex* mjs_makeFlex(mjsBody* body, const char* name, const char* type, int dim, const char* dof,
                      const int* count, const int* cellcount, const double* spacing,
                      const double* scale, double radius, double mass, double inertiabox,
                      int equality, int rigid, int flatskin, int elastic2d, const double* pos,
                      const double* quat, const double* origin, const char* file,
                      const mjVFS* vfs) {
  return api::mjs_makeFlexDefault(body, name, type, dim, dof, count, cellcount, spacing, scale,
                                  radius, mass, inertiabox, equality, rigid, flatskin, elastic2d,
                                  pos, quat, origin, file, vfs, nullptr);
}

mjsFlex* mjs_makeFlexDefault(mjsBody* body, const char* name, const char* type, int dim,
                             const char* dof, const int* count, const int* cellcount,
                             const double* spacing, const double* scale, double radius, double mass,
                             double inertiabox, int equality, int rigid, int flatskin,
                             int elastic2d, const double* pos, const double* quat,
                             const double* origin, const char* file, const mjVFS* vfs,
                             const mjsDefault* def) {
  Body& parent = nodeOf<Body>(body);
  return reportingIn(*parent.owner, [&] {
    Arguments arguments;
    for (const auto& [key, text] :
         {std::pair("name", name), {"type", type}, {"dof", dof}, {"file", file}}) {
      if (text) arguments.addText(key, text);
    }
    arguments.add("dim", &dim).add("count", count, 3).add("cellcount", cellcount, 3);
    arguments.add("spacing", spacing, 3)
        .add("scale", scale, 3)
        .addUnlessNegative("radius", &radius);
    arguments.add("mass", mass).add("inertiabox", inertiabox);
    arguments.add("pos", pos, 3).add("quat", quat, 4).add("origin", origin, 3);
    arguments.addText("equality", writeKeyword(equality, kFlexEqualities));
    if (elastic2d >= 0) arguments.addText("elastic2d", writeKeyword(elastic2d, kSheetElasticities));
    arguments.addText("rigid", writeKeyword(rigid != 0, kBooleans));
    if (flatskin >= 0) arguments.addText("flatskin", writeKeyword(flatskin != 0, kBooleans));
    keepFiles(*parent.owner, filesOf(vfs));
    return &addFlexcomp(parent, arguments.texts, static_cast<const ClassHandle*>(def));
  });
}

int mjs_makeMesh(mjsMesh* mesh, mjtMeshBuiltin builtin, double* params, int nparams) {
  Mesh& node = nodeOf<Mesh>(mesh);
  const auto generate = [&] {
    assign(&node.params, params, nparams);
    node.builtin = writeKeyword(builtin - 1, kBuiltinMeshes).value_or("");
    makeBuiltinMesh(node, node.builtin, node.params);
    return 0;
  };
  return reportingIn(*node.owner, generate, -1);
}

int mjs_sensorDim(const mjsSensor* sensor) {
  const Sensor& node = nodeOf<Sensor>(sensor);
  return static_cast<int>(
      sensorSize(node, findElement(node.owner->handle, node.objtype, *node.objname)));
}

const char* mjs_resolveOrientation(double* quat, mjtByte degree, const char* sequence,
                                   const mjsOrientation* orientation) {
  const char* error = errorOf([&] {
    if (given(orientation, "orientation")->type == mjORIENTATION_QUAT) return;
    mjsCompiler options{.degree = degree != 0};
    const std::string_view axes(sequence ? sequence : "xyz", sizeof options.eulerseq);
    if (axes.find_first_not_of("xyzXYZ") != std::string_view::npos)
      fail("the sequence takes three of the letters xyzXYZ");
    std::ranges::copy(axes, options.eulerseq);
    resolveOrientation(given(quat, "quaternion"), *orientation, options).store(quat);
  });
  return *error ? error : nullptr;
}

void mjs_setString(mjString* dest, const char* text) {
  *given(dest, "string") = given(text, "text");
}

const char* mjs_getString(const mjString* source) { return source ? source->c_str() : nullptr; }

void mjs_setStringVec(mjStringVec* dest, const char* text) {
  const std::vector<std::string_view> words = splitWords(given(text, "text"));
  *given(dest, "list") = mjStringVec(words.begin(), words.end());
}

mjtBool mjs_setInStringVec(mjStringVec* dest, int i, const char* text) {
  if (i < 0 || i >= std::ssize(*given(dest, "list"))) return false;
  (*dest)[i] = given(text, "text");
  return true;
}

const char* mjs_getInStringVec(const mjStringVec* source, int i) {
  return i >= 0 && i < std::ssize(*given(source, "list")) ? (*source)[i].c_str() : nullptr;
}

void mjs_appendString(mjStringVec* dest, const char* text) {
  given(dest, "list")->emplace_back(given(text, "text"));
}

void mjs_setBuffer(mjByteVec* dest, const void* array, int size) {
  assign(dest, static_cast<const std::byte*>(array), size);
}

void mjs_setInt(mjIntVec* dest, const int* array, int size) { assign(dest, array, size); }

void mjs_setFloat(mjFloatVec* dest, const float* array, int size) { assign(dest, array, size); }

void mjs_setDouble(mjDoubleVec* dest, const double* array, int size) { assign(dest, array, size); }

const double* mjs_getDouble(const mjDoubleVec* source, int* size) {
  if (size) *size = static_cast<int>(given(source, "list")->size());
  return given(source, "list")->data();
}

void mjs_appendIntVec(mjIntVecVec* dest, const int* array, int size) {
  assign(&given(dest, "list")->emplace_back(), array, size);
}

void mjs_appendFloatVec(mjFloatVecVec* dest, const float* array, int size) {
  assign(&given(dest, "list")->emplace_back(), array, size);
}

void mjs_setPluginAttributes(mjsPlugin* plugin, void* attributes) {
  const auto& config = *static_cast<PluginAttributes*>(given(attributes, "map"));
  linkedInstance(plugin).config = {config.begin(), config.end()};
}

const void* mjs_getPluginAttributes(const mjsPlugin* plugin) {
  Plugin& instance = linkedInstance(plugin);
  const auto copy =
      std::make_shared<PluginAttributes>(instance.config.begin(), instance.config.end());
  return (instance.user_values["supple.attributes"] = copy).get();
}

}  // namespace supple::api
