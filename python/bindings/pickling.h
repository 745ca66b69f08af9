// Pickles of the structs that have no pointers.
#pragma once

#include <nanobind/nanobind.h>

#include <cstring>

#include "compiler/save/format1.h"

namespace supple::python {

// A change to the layout of such a struct needs a new format, and a reader of the old one.
constexpr int kPickleFormat = 2;

template <class Record>
bool readRecord(std::string_view bytes, int format, Record& record) {
  if constexpr (requires { format1::read(bytes, record); }) {
    if (format == 1) return format1::read(bytes, record);
  }
  if (format > kPickleFormat || bytes.size() != sizeof record) return false;
  bytes.copy(reinterpret_cast<char*>(&record), sizeof record);
  return true;
}

// The state is the format and the bytes. In format 1 it was the bytes alone.
template <class Record>
void bindPickling(nanobind::class_<Record>& type) {
  namespace nb = nanobind;
  type.def("__getstate__", [](const Record& self) {
    return nb::make_tuple(kPickleFormat, nb::bytes(&self, sizeof self));
  });
  type.def("__setstate__", [](Record* self, nb::handle state) {
    const bool bare = nb::isinstance<nb::bytes>(state);
    const auto bytes = nb::cast<nb::bytes>(bare ? nb::borrow(state) : nb::object(state[1]));
    if (!readRecord({bytes.c_str(), bytes.size()}, bare ? 1 : nb::cast<int>(state[0]), *self))
      throw nb::value_error("the pickle is damaged, or is of a later release");
  });
}

}  // namespace supple::python
