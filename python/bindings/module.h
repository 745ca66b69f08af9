#pragma once

#include <nanobind/nanobind.h>

#include "engine/data/allocation.h"
#include "generated/api.h"

namespace supple::python {

namespace nb = nanobind;

// Python's MjModel. It is the C struct itself, and owns the buffer.
struct ModelHandle : mjModel {
  explicit ModelHandle(ModelPtr model) : mjModel(*model), owned_(std::move(model)) {}

 private:
  ModelPtr owned_;
};

// Python's MjData. It keeps its model alive, since the shapes of its arrays are there.
struct DataHandle {
  DataHandle(nb::object model, DataPtr data);
  DataHandle(const DataHandle&) = delete;
  DataHandle& operator=(const DataHandle&) = delete;
  ~DataHandle();

  // Null if the data is not Python's.
  static nb::object objectOf(const mjData* d);

  // Fails if the arrays were made for a model of other sizes.
  void checkModel(const mjModel& other) const;

  nb::object model_object;
  const mjModel* model;
  DataPtr data;
};

inline mjModel* pointerTo(ModelHandle& handle) { return &handle; }
inline mjData* pointerTo(DataHandle& handle) { return handle.data.get(); }

// Text that quotes a user's file need not be valid UTF-8.
nb::str decoded(std::string_view text);

void bindRecords(nb::module_& module);
void bindModel(nb::module_& module);
void bindData(nb::module_& module);
void bindHistories(nb::module_& module);
void bindStorage(nb::module_& module);
void bindEditing(nb::module_& module);
void bindCallbacks(nb::module_& module);
void bindViewer(nb::module_& module);
void bindHeaders(nb::module_& module);

// For each member of the spec's structs: struct, name, type, offset, length, and whether it points.
nb::list specMembers();

}  // namespace supple::python
