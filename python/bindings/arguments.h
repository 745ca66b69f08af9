// An array argument of a C function, borrowed from Python for the length of the call.
#pragma once

#include <fmt/format.h>

#include <string_view>

#include "engine/base/error.h"
#include "python/bindings/module.h"

namespace supple::python {

// Programs pass 0 and 1 for flags as often as False and True.
inline bool isTrue(nb::handle flag) {
  const int truth = PyObject_IsTrue(flag.ptr());
  if (truth < 0) throw nb::python_error();
  return truth;
}

// Wide enough that products of counts do not overflow.
inline int64_t asCount(int count, const char* name) {
  if (count < 0) throw nb::value_error(fmt::format("{} cannot be negative", name).c_str());
  return count;
}

nb::object convertToArray(nb::handle given, const char* format);

// An input (const T) may be anything that NumPy can convert. An output must be the array itself.
template <class T>
class Array {
  using Number = std::remove_const_t<T>;
  static constexpr const char* kFormat = std::is_same_v<Number, double>  ? "d"
                                         : std::is_same_v<Number, float> ? "f"
                                         : std::is_same_v<Number, int>   ? "i"
                                                                         : "B";

 public:
  Array(nb::handle given, const char* name, bool optional) : name_(name) {
    if ((optional && given.is_none()) || borrow(given)) return;
    if constexpr (std::is_const_v<T>) {
      if (!given.is_none() && borrow(convertToArray(given, kFormat))) return;
    }
    throw nb::type_error(fmt::format("{} must be {}array of dtype '{}'", name,
                                     std::is_const_v<T> ? "an " : "a contiguous, writable ",
                                     kFormat)
                             .c_str());
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { PyBuffer_Release(&buffer_); }

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator T*() const { return static_cast<T*>(buffer_.buf); }
  int64_t size() const { return buffer_.len / static_cast<int64_t>(sizeof(T)); }
  // A vector counts as a column.
  int64_t extent(int axis) const { return axis < buffer_.ndim ? buffer_.shape[axis] : 1; }

  void expectSize(int64_t expected) const {
    if (!buffer_.obj || size() == expected) return;
    throw nb::type_error(
        fmt::format("{} should have {} entries, not {}", name_, expected, size()).c_str());
  }

  // For a buffer of pixels, which may be larger.
  void expectRoom(int64_t needed) const {
    if (!buffer_.obj || size() >= needed) return;
    throw nb::value_error(
        fmt::format("{} needs {} entries, but has {}", name_, needed, size()).c_str());
  }

  void expectShape(int64_t rows, int64_t columns) const {
    if (!buffer_.obj || (extent(0) == rows && extent(1) == columns))
      return expectSize(rows * columns);
    throw nb::type_error(
        fmt::format("{} should be {} x {}, not {} x {}", name_, rows, columns, extent(0), extent(1))
            .c_str());
  }

  // For the values or the columns of a sparse matrix.
  void expectSparseRows(const Array<const int>& counts, const Array<const int>& starts) const {
    starts.expectSize(counts.size());
    for (int64_t row = 0; row < counts.size(); row++) {
      if (starts[row] >= 0 && counts[row] <= size() - starts[row]) continue;
      throw nb::type_error(
          fmt::format("row {} is outside the {} entries of {}", row, size(), name_).c_str());
    }
  }

 private:
  bool borrow(nb::handle source) {
    if (!PyObject_CheckBuffer(source.ptr())) return false;
    const int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (std::is_const_v<T> ? 0 : PyBUF_WRITABLE);
    if (PyObject_GetBuffer(source.ptr(), &buffer_, flags) == 0 &&
        std::string_view(buffer_.format) == kFormat)
      return true;
    PyErr_Clear();
    PyBuffer_Release(&buffer_);
    buffer_ = {};
    return false;
  }

  const char* name_;
  Py_buffer buffer_{};
};

}  // namespace supple::python
