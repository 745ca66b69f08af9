#include "python/bindings/named.h"

#include <nanobind/stl/string.h>

#include <numeric>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "python/bindings/arguments.h"
#include "python/bindings/fields.h"
#include "python/bindings/object_fields.h"

namespace supple::python {
namespace {

// One object of an MjModel or an MjData. Each kind is a Python subclass that adds its attributes.
// Its model or data keeps it, so it shares their memory and does not refer to them.
struct Object {
  // The array that an attribute last gave.
  struct Part {
    Rows rows;
    const void* start = nullptr;
    nb::object view;
  };

  nb::object keeper;
  std::shared_ptr<const mjModel> m;
  const mjData* d;  // null for an object of the model
  mjtObj type = mjOBJ_UNKNOWN;
  int id = -1;
  std::vector<Part> parts;  // by attribute
};

Object within(nb::pointer_and_handle<ModelHandle> model) {
  return {model.p->views.keeper(), model.p->arrays, nullptr};
}

Object within(nb::pointer_and_handle<DataHandle> data) {
  return {data.p->views.keeper(), data.p->model->arrays, data.p->data.get()};
}

const mjModel& modelOf(const ModelHandle& model) { return model; }
const mjModel& modelOf(const DataHandle& data) { return *data.model; }

const char* nameOf(const mjModel& m, int type, int id) {
  const char* name = api::mj_id2name(&m, type, id);
  return name ? name : "";
}

int checkedId(const mjModel& m, const NamedKind& kind, int64_t id) {
  const mjtSize count = m.*kind.count;
  if (id >= 0 && id < count) return static_cast<int>(id);
  throw nb::index_error(
      fmt::format("Invalid index {}. Valid indices from 0 to {}", id, count - 1).c_str());
}

int idByName(const mjModel& m, const NamedKind& kind, const std::string& name) {
  const int id = api::mj_name2id(&m, kind.type, name.c_str());
  if (id >= 0 && name.find('\0') == std::string::npos) return id;
  nb::list names;
  for (int other : upTo(m.*kind.count)) {
    if (const char* known = nameOf(m, kind.type, other); *known) names.append(known);
  }
  names.sort();
  throw nb::key_error(nb::str("Invalid name {!r}. Valid names: {}").format(name, names).c_str());
}

nb::object partOf(Object& object, const ObjectField& attribute, size_t index) {
  const Field& field = *attribute.field;
  const void* record = object.d ? static_cast<const void*>(object.d) : object.m.get();
  Extent extent = extentOf(field, record, *object.m, object.d);
  Rows rows = attribute.rows(*object.m, object.d, object.id);
  // The addresses and sizes are arrays too, which the user may have overwritten.
  const double count =
      std::accumulate(rows.shape.begin(), rows.shape.end(), 1.0, std::multiplies());
  if (count == 0) rows.first = 0;  // what has nothing there may have the address -1
  if (rows.first < 0 || count < 0 || count > static_cast<double>(extent.rows - rows.first))
    throw nb::index_error(fmt::format("the object's rows are outside {}", field.name).c_str());

  object.parts.resize(std::max(object.parts.size(), index + 1));
  Object::Part& last = object.parts[index];
  const void* whole = extent.start;
  if (last.view.is_valid() && last.start == whole && last.rows.first == rows.first &&
      last.rows.shape == rows.shape)
    return last.view;

  extent.start = static_cast<std::byte*>(extent.start) + rows.first * extent.stride;
  extent.rows = static_cast<int64_t>(count);
  if (rows.shape.empty())
    extent = {extent.start, extent.columns, 1, static_cast<int64_t>(field.element_size), true};
  nb::object view = viewOf(field, extent, object.keeper);
  if (rows.shape.size() >= 2) {
    nb::list shape;
    for (int64_t size : rows.shape) shape.append(size);
    view = view.attr("reshape")(shape);
  }
  last = {rows, whole, view};
  return view;
}

// A copy of an actuator's sparse rows, with a column for each dof.
nb::object denseMoment(const Object& actuator) {
  const mjModel& m = *actuator.m;
  const mjData& d = *actuator.d;
  const int first = m.actuator_outadr[actuator.id], count = m.actuator_outnum[actuator.id];
  const nb::tuple shape = count == 1 ? nb::make_tuple(m.nv) : nb::make_tuple(count, m.nv);
  const nb::object dense = nb::module_::import_("numpy").attr("zeros")(shape);
  const Array<double> entries(dense, "moment", false);
  for (int row : upTo(count)) {
    checkId(first + row, m.nout, "output");
    for (int k : run(d.moment_rowadr[first + row], d.moment_rownnz[first + row])) {
      checkId(k, m.nJmom, "moment");
      checkId(d.moment_colind[k], m.nv, "dof");
      entries[row * m.nv + d.moment_colind[k]] += d.actuator_moment[k];
    }
  }
  dense.attr("setflags")(nb::arg("write") = false);
  return dense;
}

std::string describe(nb::handle self) {
  std::string text = fmt::format("<{}\n", nb::str(self.type().attr("__name__")).c_str());
  for (nb::handle name : nb::builtins()["dir"](self)) {
    const std::string label = nb::str(name).c_str();
    if (!label.starts_with('_'))
      text += fmt::format("  {}: {}\n", label, nb::repr(nb::getattr(self, name)).c_str());
  }
  return text + '>';
}

nb::object makeClass(nb::module_& module, const std::string& name,
                     const std::map<std::string, ObjectField>& attributes) {
  nb::dict members;
  members["__slots__"] = nb::tuple();  // so that setting a misspelt attribute is an error
  members["__module__"] = module.attr("__name__");
  size_t count = 0;
  for (const auto& entry : attributes) {
    const ObjectField attribute = entry.second;
    const auto get = [attribute, index = count++](Object& self) {
      return partOf(self, attribute, index);
    };
    const auto set = [get](Object& self, nb::handle value) { assignTo(get(self), value); };
    members[entry.first.c_str()] = nb::builtins()["property"](
        nb::cpp_function(get), nb::cpp_function(set), nb::none(), attribute.field->doc);
  }
  const nb::handle base = nb::type<Object>();
  nb::object type = base.type()(name, nb::make_tuple(base), members);
  module.attr(name.c_str()) = type;
  return type;
}

template <class Handle>
void bindKind(nb::module_& module, const NamedKind& kind) {
  constexpr bool kOfData = std::is_same_v<Handle, DataHandle>;
  const auto attributes = objectFields(kind, kOfData);
  if (attributes.empty() || kind.type == mjOBJ_PLUGIN) return;  // MjData.plugin is an array
  const std::vector<std::string> methods = methodNames(kind);
  const std::string title = nb::str(nb::cast(methods[0]).attr("title")()).c_str();
  const std::string class_name = fmt::format("_Mj{}{}Views", kOfData ? "Data" : "Model", title);
  const nb::handle type = makeClass(module, class_name, attributes);  // the module keeps it alive
  if (kOfData && kind.type == mjOBJ_ACTUATOR) {
    type.attr("moment") = nb::builtins()["property"](
        nb::cpp_function(denseMoment), nb::none(), nb::none(),
        "a read-only copy of its moment arms, with a column for each dof");
  }

  using Self = nb::pointer_and_handle<Handle>;
  const auto make = [type, &kind](Self self, auto findId, const auto& key) {
    const int id = findId(modelOf(*self.p), kind, key);
    if (const nb::object& known = self.p->views.named(kind.type, id); known.is_valid())
      return known;
    Object object = within(self);
    object.type = kind.type;
    object.id = id;
    nb::object instance = nb::inst_alloc(type);
    new (nb::inst_ptr<Object>(instance)) Object(std::move(object));
    nb::inst_mark_ready(instance);
    self.p->views.named(kind.type, id) = instance;
    return instance;
  };
  const auto byName = [make](Self self, Characters name) {
    return make(self, idByName, name.string());
  };
  const auto byId = [make](Self self, int64_t id) { return make(self, checkedId, id); };
  auto owner = nb::borrow<nb::class_<Handle>>(nb::type<Handle>());
  for (const std::string& method : methods) {
    const auto taking = [&](const char* key) {
      return fmt::format("def {}(self, {}) -> {}", method, key, class_name);
    };
    owner.def(method.c_str(), byName, nb::arg("name") = "",
              nb::sig(taking("name: str = ''").c_str()), "The object with this name.");
    owner.def(method.c_str(), byId, nb::arg("id"), nb::sig(taking("id: int").c_str()),
              "The object with this id.");
  }
}

}  // namespace

void bindNamedAccess(nb::module_& module) {
  nb::class_<Object>(module, "_MjViews")
      .def_ro("id", &Object::id)
      .def_prop_ro("name", [](const Object& self) { return nameOf(*self.m, self.type, self.id); })
      .def("__repr__", describe);
  for (const NamedKind& kind : namedKinds()) {
    bindKind<ModelHandle>(module, kind);
    bindKind<DataHandle>(module, kind);
  }
}

}  // namespace supple::python
