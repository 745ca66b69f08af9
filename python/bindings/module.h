#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <unordered_map>
#include <vector>

#include "engine/data/allocation.h"
#include "generated/api.h"

namespace supple::python {

namespace nb = nanobind;

// The NumPy views of a struct's fields, each made once: that is fast, and programs hold weak
// references to them. They share the memory with the handle, and do not refer to the handle itself,
// which would be a cycle.
class Views {
 public:
  explicit Views(std::shared_ptr<const void> memory) : memory_(std::move(memory)) {}

  // `make` is given what keeps the memory alive.
  template <class Make>
  nb::object at(size_t field, Make make) {
    if (field >= made_.size() || !made_[field].is_valid()) [[unlikely]] {
      nb::object view = make(keeper());
      made_.resize(std::max(made_.size(), field + 1));
      made_[field] = std::move(view);
    }
    return made_[field];
  }

  // What named access gave for an object, or an invalid one.
  nb::object& named(mjtObj type, int id) { return named_[int64_t{type} << 32 | id]; }

  nb::capsule keeper() const;

 private:
  std::shared_ptr<const void> memory_;
  std::vector<nb::object> made_;
  std::unordered_map<int64_t, nb::object> named_;
};

// Python's MjModel. It is the C struct itself.
struct ModelHandle : mjModel {
  explicit ModelHandle(ModelPtr model) : mjModel(*model), arrays(std::move(model)), views(arrays) {}

  std::shared_ptr<const mjModel> arrays;  // owns them; its options are not kept up to date
  Views views;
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
  const ModelHandle* model;
  std::shared_ptr<mjData> data;
  Views views;
};

inline mjModel* pointerTo(ModelHandle& handle) { return &handle; }
inline mjData* pointerTo(DataHandle& handle) { return handle.data.get(); }

// An argument that may be a str or bytes. It is null for None, where that is allowed.
struct Characters {
  std::string string() const { return {start, start + size}; }

  const char* start = nullptr;  // ends with a zero
  Py_ssize_t size = 0;
};

// Text that quotes a user's file need not be valid UTF-8.
nb::str decoded(std::string_view text);

// Runs the handlers of signals that have come, such as Ctrl-C's, and throws what they raise.
void checkSignals();

// Seconds, for mjData.timer.
double steadyClock();

void bindRecords(nb::module_& module);
void bindModel(nb::module_& module);
void bindData(nb::module_& module);
void bindHistories(nb::module_& module);
void bindStates(nb::module_& module);
void bindStorage(nb::module_& module);
void bindEditing(nb::module_& module);
void bindBatch(nb::module_& module);
void bindCallbacks(nb::module_& module);
void bindLibrary(nb::module_& module);
void bindViewer(nb::module_& module);
void bindHeaders(nb::module_& module);

// For each member of the spec's structs: struct, name, type, offset, length, and whether it points.
nb::list specMembers();

}  // namespace supple::python

template <>
struct nanobind::detail::type_caster<supple::python::Characters> {
  NB_TYPE_CASTER(supple::python::Characters, const_name("str | bytes"))

  // NOLINTNEXTLINE(readability-identifier-naming): nanobind's name
  bool from_python(handle given, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    if (given.is_none()) return true;
    if (PyBytes_Check(given.ptr())) {
      value = {PyBytes_AsString(given.ptr()), PyBytes_Size(given.ptr())};
      return true;
    }
    value.start = PyUnicode_AsUTF8AndSize(given.ptr(), &value.size);
    if (!value.start) PyErr_Clear();
    return value.start != nullptr;
  }
};
