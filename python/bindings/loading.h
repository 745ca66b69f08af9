// What the functions that read and compile models share.
#pragma once

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "compiler/assets/files.h"
#include "python/bindings/module.h"

namespace supple::python {

using Assets = std::optional<std::map<std::string, nb::bytes>>;

MemoryFiles toFiles(const Assets& assets);
// From whichever of MjModel's two arguments was given.
MemoryFiles toFiles(const Assets& assets, const Assets& vfs);

[[noreturn]] void raiseValueError(std::string_view message);

// Runs `work` while other threads may run. A fault in the model is a ValueError.
template <class Work>
auto loading(Work work) {
  try {
    const nb::gil_scoped_release others_may_run;
    return work();
  } catch (const Error& error) {
    raiseValueError(error.what());
  }
}

}  // namespace supple::python
