// Python attributes from the field table. Arrays are NumPy views that keep their owner alive.
#pragma once

#include "engine/data/field.h"
#include "python/bindings/module.h"
#include "python/bindings/pickling.h"

namespace supple::python {

// Where a field's numbers are: `rows` runs of `columns`, `stride` bytes apart.
struct Extent {
  void* start;
  int64_t rows, columns, stride;
  bool flat;  // one dimension, of `rows`
};

nb::object viewOf(const Field& field, const Extent& extent, nb::handle owner);

// A flat array of `array_type`, which is derived from NumPy's.
nb::object copyOfNumbers(nb::handle array_type, FieldType type, const void* numbers, int64_t count);

// Empty unless it is a NumPy array of doubles that lie in a row.
std::span<const double> flatDoubles(nb::handle value);

// Of a field in the struct itself.
nb::object readField(const Field& field, void* record, nb::handle owner);
void writeField(const Field& field, void* record, nb::handle value, nb::handle owner);

// Of an array that the struct points to.
Extent extentOf(const Field& field, const void* record, const mjModel& m, const mjData* d);

void assignTo(const nb::object& view, nb::handle value);

// Both go by the properties of the object's class.
bool haveEqualFields(nb::handle self, nb::handle other);
nb::str describeFields(nb::handle self);

template <class Handle, class Copy>
void bindCopying(nb::class_<Handle>& type, Copy copy) {
  type.def("__copy__", copy);
  type.def("__deepcopy__", [copy](Handle& self, nb::handle) { return copy(self); });
}

// Copying, comparing and pickling for a struct with no pointers.
template <class Record>
void bindValueMethods(nb::class_<Record>& type) {
  bindCopying(type, [](Record& self) { return self; });
  bindPickling(type);
  type.attr("__eq__") = nb::cpp_function(haveEqualFields, nb::is_method(), nb::arg("other").none());
  type.attr("__hash__") = nb::none();  // since it is equal by value, and mutable
  type.attr("__repr__") = nb::cpp_function(describeFields, nb::is_method());
}

// A struct with no pointers.
template <class Record>
nb::class_<Record> bindRecord(nb::handle scope, const char* name) {
  nb::class_<Record> type(scope, name, nb::is_weak_referenceable());
  bindValueMethods(type);
  for (const Field& field : fieldsOf<Record>()) {
    type.def_prop_rw(
        field.name,
        [&field](nb::pointer_and_handle<Record> self) { return readField(field, self.p, self.h); },
        [&field](nb::pointer_and_handle<Record> self, nb::handle value) {
          writeField(field, self.p, value, self.h);
        },
        field.doc);
  }
  return type;
}

// A run of structs inside an MjData, or a slice of one. Its attributes are their fields, as arrays
// with a row for each.
template <class Record>
struct RecordList {
  std::span<Record> whole() const {
    if constexpr (std::is_same_v<Record, mjContact>) {
      if (data) return {data->contact, static_cast<size_t>(data->ncon)};
    }
    return {items, static_cast<size_t>(item_count)};
  }

  // A slice of contacts ends early if there are fewer than when it was taken.
  int64_t size() const {
    const int64_t left = std::ssize(whole()) - first;
    if (left <= 0) return 0;
    return step < 0 ? most : std::min(most, (left - 1) / step + 1);
  }

  Record& operator[](int64_t index) const { return whole()[first + index * step]; }

  Record* items = nullptr;
  int64_t item_count = 0;
  const mjData* data = nullptr;  // for its contacts, which move at each step
  int64_t first = 0, step = 1, most = INT64_MAX;
};

}  // namespace supple::python
