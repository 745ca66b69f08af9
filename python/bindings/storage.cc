// Saving, printing and pickling.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "compiler/elements/outline.h"
#include "compiler/save/save.h"
#include "engine/data/field.h"
#include "engine/data/workspace.h"
#include "generated/tools.h"
#include "python/bindings/arguments.h"
#include "python/bindings/loading.h"
#include "python/bindings/pickling.h"

namespace supple::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;

nb::bytes bytesOf(const std::string& text) { return nb::bytes(text.data(), text.size()); }

void saveModel(ModelHandle& m, const std::optional<Path>& filename, nb::handle buffer) {
  const Array<mjtByte> target(buffer, "buffer", true);
  if (!buffer.is_none()) {
    return api::mj_saveModel(&m, nullptr, static_cast<mjtByte*>(target), target.size());
  }
  if (!filename) throw nb::value_error("give a filename or a buffer");
  replaceFile(*filename, writeBinary(m));
}

constexpr int kErrorSize = 1024;

nb::tuple loadTexture(ModelHandle& m, int id) {
  mjtByte* pixels = nullptr;
  int width = 0, height = 0, colorspace = 0;
  loading([&] {
    checkId(id, m.ntex, "texture");
    char error[kErrorSize];
    if (api::mj_loadTexture(&m, id, &pixels, &width, &height, &colorspace, error, kErrorSize) != 0)
      throw Error(error);
  });
  const std::unique_ptr<mjtByte, void (*)(void*)> owned(pixels, api::mju_free);
  const nb::object image = nb::module_::import_("numpy").attr("empty")(
      nb::make_tuple(height, width, m.tex_nchannel[id]), "uint8");
  const Array<mjtByte> target(image, "pixels", false);
  std::copy_n(pixels, target.size(), static_cast<mjtByte*>(target));
  return nb::make_tuple(image, colorspace);
}

ModelHandle* embedAssets(ModelHandle& m) {
  return loading([&] {
    char error[kErrorSize];
    ModelPtr whole(api::mj_embedAssets(&m, error, kErrorSize));
    if (!whole) throw Error(error);
    return new ModelHandle(std::move(whole));
  });
}

// The rest describes the memory and the plugins of one process.
bool isPickled(const Field& field) {
  return !std::ranges::count(
      splitWords("narena nbuffer nplugin pstack pbase parena threadpool threadlock buffer arena "
                 "plugin plugin_data"),
      field.name);
}

bool inStruct(const Field& field) {
  return field.storage == Storage::kValue || field.storage == Storage::kInPlace;
}

std::span<std::byte> memoryOf(const Field& field, const mjModel& m, mjData& d) {
  if (!inStruct(field)) return {field.pointerIn(&d), field.bytes(m, &d)};
  return {reinterpret_cast<std::byte*>(&d) + field.offset, field.width * field.element_size};
}

KeptForces& keptForcesOf(mjData& d) { return static_cast<Workspace*>(d.arena)->kept; }

[[noreturn]] void refuseSize(const char* name) {
  throw nb::value_error(fmt::format("the pickled {} has the wrong size", name).c_str());
}

// Calls visit(name, vector) for what a step carries over outside the fields.
template <class Visit>
void forEachKept(KeptForces& kept, Visit visit) {
  visit("kept_last", kept.last);
  visit("kept_solved", kept.solved);
  visit("kept_lag", kept.lag);
}

nb::tuple pickleData(DataHandle& self) {
  nb::dict fields;
  for (const Field& field : fieldsOf<mjData>()) {
    if (!isPickled(field)) continue;
    const auto memory = memoryOf(field, *self.model, *self.data);
    if (memory.data()) fields[field.name] = nb::bytes(memory.data(), memory.size());
  }
  fields["format"] = kPickleFormat;
  KeptForces& kept = keptForcesOf(*self.data);
  fields["kept_seal"] = kept.seal;
  forEachKept(kept, [&]<class Item>(const char* name, const std::vector<Item>& items) {
    fields[name] = nb::bytes(items.data(), items.size() * sizeof(Item));
  });
  return nb::make_tuple(self.model_object, fields);
}

nb::bytes contactsOfFormat1(const nb::bytes& stored) {
  const std::string_view bytes(stored.c_str(), stored.size());
  if (bytes.size() % format1::kContactBytes != 0) refuseSize("contact");
  std::vector<mjContact> contacts(bytes.size() / format1::kContactBytes);
  for (size_t c = 0; c < contacts.size(); c++)
    format1::read(bytes.substr(c * format1::kContactBytes, format1::kContactBytes), contacts[c]);
  return nb::bytes(contacts.data(), contacts.size() * sizeof(mjContact));
}

// The counts come before the arrays that they size. What an older pickle lacks stays as reset.
void unpickleData(DataHandle* self, const nb::tuple& state) {
  const mjModel& m = nb::cast<ModelHandle&>(state[0]);
  const auto fields = nb::cast<nb::dict>(state[1]);
  const int format = fields.contains("format") ? nb::cast<int>(fields["format"]) : 1;
  if (format > kPickleFormat) throw nb::value_error("the pickle is of a later release");
  DataPtr d = makeData(m);
  for (const Field& field : fieldsOf<mjData>()) {
    if (!isPickled(field) || !fields.contains(field.name)) continue;
    auto bytes = nb::cast<nb::bytes>(fields[field.name]);
    if (format == 1 && field.offset == offsetof(mjData, contact)) bytes = contactsOfFormat1(bytes);
    if (field.storage == Storage::kArena)
      field.setPointerIn(d.get(), workspace(view(d.get())).contacts.array<char>(bytes.size()));
    const auto memory = memoryOf(field, m, *d);
    if (bytes.size() != memory.size()) refuseSize(field.name);
    std::memcpy(memory.data(), bytes.data(), bytes.size());
  }
  if (format == 1) format1::upgrade(m, *d);
  KeptForces& kept = keptForcesOf(*d);
  if (fields.contains("kept_seal")) kept.seal = nb::cast<double>(fields["kept_seal"]);
  forEachKept(kept, [&]<class Item>(const char* name, std::vector<Item>& items) {
    if (!fields.contains(name)) return;
    const auto bytes = nb::cast<nb::bytes>(fields[name]);
    if (bytes.size() % sizeof(Item) != 0) refuseSize(name);
    items.resize(bytes.size() / sizeof(Item));
    std::copy_n(bytes.c_str(), bytes.size(), reinterpret_cast<char*>(items.data()));
  });
  if (!kept.lag.empty() && std::ssize(kept.lag) != m.nv) refuseSize("kept_lag");
  new (self) DataHandle(nb::borrow(state[0]), std::move(d));
}

nb::dict toDictionary(const ElementOutline& outline) {
  constexpr const char* kKinds[] = {"text", "keyword", "integer", "real"};
  const auto text = [](const char* given) { return given ? given : ""; };
  const nb::object dictionary = nb::builtins()["dict"];
  nb::list attributes, children;
  for (const auto& [name, traits, syntax] : outline.attributes) {
    attributes.append(dictionary(
        "name"_a = name, "kind"_a = kKinds[syntax.kind], "count"_a = syntax.count,
        "partial"_a = traits.partial, "required"_a = traits.required, "doc"_a = text(traits.doc),
        "initial"_a = text(traits.initial), "keywords"_a = text(traits.keywords)));
  }
  for (const ElementOutline& child : outline.children) children.append(toDictionary(child));
  return nb::borrow<nb::dict>(dictionary("tag"_a = outline.tag, "doc"_a = outline.doc,
                                         "attributes"_a = attributes, "children"_a = children,
                                         "children_like"_a = outline.children_like));
}

void bindPrinting(nb::module_& module) {
  const auto printModel = [](ModelHandle& m, const Path& filename, const char* format) {
    replaceFile(filename, describeModel(m, format));
  };
  const auto printData = [](ModelHandle& m, DataHandle& d, const Path& filename,
                            const char* format) {
    d.checkModel(m);
    replaceFile(filename, describeData(m, *d.data, format));
  };
  for (const char* name : {"mj_printModel", "mj_printFormattedModel"}) {
    module.def(name, printModel, "m"_a, "filename"_a, "float_format"_a = kNumberFormat,
               "Writes every field of a model as text.");
  }
  for (const char* name : {"mj_printData", "mj_printFormattedData"}) {
    module.def(name, printData, "m"_a, "d"_a, "filename"_a, "float_format"_a = kNumberFormat,
               "Writes every field of the data as text.");
  }
  const auto printScene = [](const mjvScene& scene, const Path& filename, const char* format) {
    replaceFile(filename, describeScene(scene, format));
  };
  for (const char* name : {"mj_printScene", "mj_printFormattedScene"}) {
    module.def(name, printScene, "s"_a, "filename"_a, "float_format"_a = kNumberFormat,
               "Writes the cameras, lights and shapes of a scene as text.");
  }
  module.def(
      "mj_printSchema", [](int html, int pad) { return describeMjcf(html, pad); }, "flg_html"_a,
      "flg_pad"_a, "MJCF's elements and attributes.");
  module.def("_mjcf_outline", [] { return toDictionary(mjcfOutline()); });
}

}  // namespace

void bindStorage(nb::module_& module) {
  nb::borrow<nb::class_<ModelHandle>>(nb::type<ModelHandle>())
      .def_static(
          "from_binary_path",
          [](const Path& filename, const Assets& assets, const Assets& vfs) {
            const MemoryFiles files = toFiles(assets, vfs);
            return loading([&] {
              return new ModelHandle(readBinary(readFile(std::array{filename}, &files).contents));
            });
          },
          "filename"_a, "assets"_a = nb::none(), "vfs"_a = nb::none(),
          "Reads a model that mj_saveModel wrote.")
      .def("__getstate__", [](ModelHandle& self) { return bytesOf(writeBinary(self)); })
      .def("__setstate__", [](ModelHandle* self, const nb::bytes& state) {
        const std::string_view bytes(state.c_str(), state.size());
        new (self) ModelHandle(loading([&] { return readBinary(bytes); }));
      });
  nb::borrow<nb::class_<DataHandle>>(nb::type<DataHandle>())
      .def("__getstate__", pickleData)
      .def("__setstate__", unpickleData);

  module.def("mj_saveModel", saveModel, "m"_a, "filename"_a = nb::none(), "buffer"_a = nb::none(),
             "Writes a model in binary form, to an array of mj_sizeModel bytes or to a file.");
  module.def("mj_loadTexture", loadTexture, "m"_a, "id"_a,
             nb::sig("def mj_loadTexture(m: MjModel, id: int) -> "
                     "tuple[numpy.typing.NDArray[numpy.uint8], int]"),
             "A texture's pixels, height x width x channels, from the model or else from its "
             "file, and its mjtColorSpace.");
  module.def("mj_embedAssets", embedAssets, "m"_a,
             "A copy of a model that holds the pixels of all its textures.");
  module.def(
      "mj_sizeModel", [](ModelHandle& m) { return api::mj_sizeModel(&m); }, "m"_a,
      "The bytes that mj_saveModel writes.");
  module.def(
      "mj_saveLastXML", [](const Path& filename, ModelHandle& m) { saveLastModel(filename, &m); },
      "filename"_a, "m"_a,
      "Writes the model that was last read as text, with the edits made to m.");
  module.def(
      "mju_getXMLDependencies",
      [](const Path& filename) {
        mjStringVec files;
        api::mju_getXMLDependencies(filename.c_str(), &files);
        return files;
      },
      "filename"_a, "A model's file, and all that it reads.");
  bindPrinting(module);
}

}  // namespace supple::python
