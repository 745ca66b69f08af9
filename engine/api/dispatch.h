#pragma once

#include "generated/kernel.h"

namespace supple {

// The kernels for the best instruction set that was built and that this CPU has.
const kernel::Table& kernels();

}  // namespace supple
