#include "python/bindings/fields.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

namespace supple::python {
namespace {

template <class Visit>
auto withNumberType(FieldType type, Visit visit) {
  switch (type) {
    case FieldType::kBool: return visit(bool{});
    case FieldType::kInt: return visit(int{});
    case FieldType::kInt64: return visit(int64_t{});
    case FieldType::kUnsigned64: return visit(uint64_t{});
    case FieldType::kFloat: return visit(float{});
    case FieldType::kDouble: return visit(double{});
    default: return visit(uint8_t{});
  }
}

int dtypeOf(FieldType type) {
  switch (type) {
    case FieldType::kBool: return NPY_BOOL;
    case FieldType::kInt: return NPY_INT32;
    case FieldType::kInt64: return NPY_INT64;
    case FieldType::kUnsigned64: return NPY_UINT64;
    case FieldType::kFloat: return NPY_FLOAT32;
    case FieldType::kDouble: return NPY_FLOAT64;
    default: return NPY_UINT8;
  }
}

PyTypeObject* arrayTypeOf(const Field& field) {
  if (field.width != mjNEQDATA || std::string_view(field.name) != "eq_data") return &PyArray_Type;
  // The module keeps it alive.
  const nb::object type = nb::module_::import_("supple._equality_data").attr("EqualityData");
  return reinterpret_cast<PyTypeObject*>(type.ptr());
}

std::byte* addressOf(const Field& field, void* record) {
  return static_cast<std::byte*>(record) + field.offset;
}

nb::list propertiesOf(nb::handle self) {
  nb::list names;
  for (nb::handle name : nb::builtins()["dir"](self.type())) {
    const nb::object member = nb::getattr(self.type(), name);
    // A subclass's own, which are written in Python, are not fields.
    if (nb::isinstance(member, nb::builtins()["property"]) &&
        !PyFunction_Check(nb::getattr(member, "fget").ptr()))
      names.append(name);
  }
  return names;
}

template <class Record>
void bindList(nb::module_& module, const char* name) {
  using List = RecordList<Record>;
  nb::class_<List> type(module, name);
  type.def("__len__", [](const List& list) { return list.size(); });
  type.def(
      "__getitem__",
      [](const List& list, int64_t index) {
        const int64_t size = list.size();
        if (index < -size || index >= size) throw nb::index_error();
        return &list[index < 0 ? index + size : index];
      },
      nb::rv_policy::reference_internal);
  type.def(
      "__getitem__",
      [](List list, const nb::slice& slice) {
        const auto [start, stop, step, length] = slice.compute(list.size());
        list.first += length > 0 ? start * list.step : 0;
        list.step *= length > 1 ? step : 1;
        list.most = static_cast<int64_t>(length);
        return list;
      },
      nb::keep_alive<0, 1>());
  type.attr("__eq__") = nb::cpp_function(haveEqualFields, nb::is_method());
  type.attr("__hash__") = nb::none();
  type.attr("__repr__") = nb::cpp_function(describeFields, nb::is_method());
  for (const Field& field : fieldsOf<Record>()) {
    type.def_prop_ro(
        field.name,
        [&field](nb::pointer_and_handle<List> self) {
          const List& list = *self.p;
          void* start = list.size() == 0 ? nullptr : addressOf(field, &list[0]);
          const int64_t stride = list.step * static_cast<int64_t>(sizeof(Record));
          return viewOf(field,
                        {start, list.size(), field.width, stride, field.storage == Storage::kValue},
                        self.h);
        },
        field.doc);
  }
}

}  // namespace

// Through NumPy's own API, which takes a third of the time of nanobind's arrays.
nb::object viewOf(const Field& field, const Extent& extent, nb::handle owner) {
  const bool empty = extent.rows == 0 || extent.columns == 0 || !extent.start;
  const npy_intp shape[] = {extent.rows, extent.columns};
  const npy_intp strides[] = {extent.stride, static_cast<npy_intp>(field.element_size)};
  auto view =
      nb::steal(PyArray_New(arrayTypeOf(field), extent.flat ? 1 : 2, shape, dtypeOf(field.type),
                            empty ? nullptr : strides, empty ? nullptr : extent.start, 0,
                            empty ? 0 : NPY_ARRAY_WRITEABLE, nullptr));
  if (!view.is_valid()) throw nb::python_error();
  if (empty) return view;  // it is a view of nothing
  PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(view.ptr()), owner.inc_ref().ptr());
  return view;
}

nb::object copyOfNumbers(nb::handle array_type, FieldType type, const void* numbers,
                         int64_t count) {
  const npy_intp shape[] = {count};
  auto copy = nb::steal(PyArray_New(reinterpret_cast<PyTypeObject*>(array_type.ptr()), 1, shape,
                                    dtypeOf(type), nullptr, nullptr, 0, 0, nullptr));
  if (!copy.is_valid()) throw nb::python_error();
  auto* array = reinterpret_cast<PyArrayObject*>(copy.ptr());
  if (count > 0) std::memcpy(PyArray_DATA(array), numbers, PyArray_NBYTES(array));
  return copy;
}

std::span<const double> flatDoubles(nb::handle value) {
  if (!PyArray_CheckExact(value.ptr())) return {};
  auto* array = reinterpret_cast<PyArrayObject*>(value.ptr());
  if (PyArray_TYPE(array) != NPY_FLOAT64 || !PyArray_ISCARRAY_RO(array)) return {};
  return {static_cast<const double*>(PyArray_DATA(array)),
          static_cast<size_t>(PyArray_SIZE(array))};
}

nb::object readField(const Field& field, void* record, nb::handle owner) {
  void* address = addressOf(field, record);
  if (field.storage == Storage::kInPlace) {
    return viewOf(field, {address, field.width, 1, static_cast<int64_t>(field.element_size), true},
                  owner);
  }
  return withNumberType(field.type,
                        [&]<class T>(T) { return nb::cast(*static_cast<T*>(address)); });
}

void writeField(const Field& field, void* record, nb::handle value, nb::handle owner) {
  if (field.storage == Storage::kInPlace) return assignTo(readField(field, record, owner), value);
  withNumberType(field.type, [&]<class T>(T number) {
    if constexpr (std::is_same_v<T, bool>) {
      number = static_cast<bool>(nb::bool_(value));
    } else if (!nb::try_cast(value, number)) {
      throw nb::type_error(
          (std::string(field.name) + " cannot be " + nb::repr(value).c_str()).c_str());
    }
    std::memcpy(addressOf(field, record), &number, sizeof number);
  });
}

Extent extentOf(const Field& field, const void* record, const mjModel& m, const mjData* d) {
  std::byte* start = field.pointerIn(record);
  const auto columns = static_cast<int64_t>(field.columns(m));
  return {start, start ? static_cast<int64_t>(field.rows(m, d)) : 0, columns,
          columns * static_cast<int64_t>(field.element_size),
          field.width == 1 && !field.model_columns};
}

void assignTo(const nb::object& view, nb::handle value) { view[nb::ellipsis()] = value; }

bool haveEqualFields(nb::handle self, nb::handle other) {
  if (!self.type().is(other.type())) return false;
  const nb::object equal = nb::module_::import_("numpy").attr("array_equal");
  for (nb::handle name : propertiesOf(self)) {
    if (!nb::bool_(equal(nb::getattr(self, name), nb::getattr(other, name)))) return false;
  }
  return true;
}

nb::str describeFields(nb::handle self) {
  nb::object text = nb::str("<{}\n").format(self.type().attr("__name__"));
  for (nb::handle name : propertiesOf(self))
    text = text + nb::str("  {}: {!r}\n").format(name, nb::getattr(self, name));
  return nb::str(text + nb::str(">"));
}

void bindRecords(nb::module_& module) {
  if (_import_array() < 0) throw nb::python_error();
  bindRecord<mjOption>(module, "MjOption").def("__init__", [](mjOption* self) {
    api::mj_defaultOption(self);
  });
  bindRecord<mjLROpt>(module, "MjLROpt").def("__init__", [](mjLROpt* self) {
    api::mj_defaultLROpt(self);
  });
  bindRecord<mjStatistic>(module, "MjStatistic").def(nb::init<>());
  bindRecord<mjContact>(module, "MjContact").def(nb::init<>());
  bindRecord<mjWarningStat>(module, "MjWarningStat").def(nb::init<>());
  bindRecord<mjTimerStat>(module, "MjTimerStat").def(nb::init<>());
  bindRecord<mjSolverStat>(module, "MjSolverStat").def(nb::init<>());
  bindList<mjContact>(module, "_MjContactList");
  bindList<mjWarningStat>(module, "_MjWarningStatList");
  bindList<mjTimerStat>(module, "_MjTimerStatList");
  bindList<mjSolverStat>(module, "_MjSolverStatList");

  nb::class_<mjVisual> visual(module, "MjVisual");
  bindValueMethods(visual);
  visual.def("__init__", [](mjVisual* self) { api::mj_defaultVisual(self); });
  const auto part = [&]<class Part>(const char* attribute, const char* type,
                                    Part mjVisual::*member) {
    bindRecord<Part>(visual, type);
    visual.def_rw(attribute, member);
  };
  part("global_", "Global", &mjVisual::global);
  visual.def_prop_ro("global", [](nb::handle self) { return nb::getattr(self, "global_"); });
  part("quality", "Quality", &mjVisual::quality);
  part("headlight", "Headlight", &mjVisual::headlight);
  part("map", "Map", &mjVisual::map);
  part("scale", "Scale", &mjVisual::scale);
  part("rgba", "Rgba", &mjVisual::rgba);
}

}  // namespace supple::python
