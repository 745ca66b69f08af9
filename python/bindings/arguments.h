// An array argument of a C function, borrowed from Python for the length of the call.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "python/bindings/module.h"

namespace supple::python {

// An input (const T) may be anything that NumPy can convert. An output must be the array itself.
template <class T>
class Array {
  using Number = std::remove_const_t<T>;
  static constexpr const char* kFormat = std::is_same_v<Number, double> ? "d"
                                         : std::is_same_v<Number, int>  ? "i"
                                                                        : "B";

 public:
  Array(nb::handle given, const char* name, bool optional) : name_(name) {
    if ((optional && given.is_none()) || borrow(given)) return;
    if constexpr (std::is_const_v<T>) {
      if (borrow(nb::module_::import_("numpy").attr("ascontiguousarray")(given, kFormat))) return;
    }
    throw nb::type_error(
        fmt::format("{} must be a contiguous, writable array of dtype '{}'", name, kFormat)
            .c_str());
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { PyBuffer_Release(&buffer_); }

  operator T*() const {
    return static_cast<T*>(buffer_.buf);
  }  // NOLINT(google-explicit-constructor)
  long size() const { return buffer_.len / static_cast<long>(sizeof(T)); }

  void expectSize(long expected) const {
    if (!buffer_.obj || size() == expected) return;
    throw nb::type_error(
        fmt::format("{} should have {} entries, not {}", name_, expected, size()).c_str());
  }

 private:
  bool borrow(nb::handle source) {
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
