// Access to one object's part of the arrays, as in model.body("arm").mass or data.joint(0).qpos.
#pragma once

#include "python/bindings/module.h"

namespace supple::python {

// Adds a method for each kind of object to MjModel and MjData, which must be bound already.
void bindNamedAccess(nb::module_& module);

}  // namespace supple::python
