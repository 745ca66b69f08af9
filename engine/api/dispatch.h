#pragma once

#include <atomic>

#include "generated/kernel.h"

namespace supple {

// Null until the first call of `kernels`.
extern std::atomic<const kernel::Table*> chosen_kernels;
const kernel::Table& chooseKernels();

// The kernels for the best instruction set that was built and that this CPU has.
inline const kernel::Table& kernels() {
  const kernel::Table* chosen = chosen_kernels.load(std::memory_order_relaxed);
  return chosen ? *chosen : chooseKernels();
}

}  // namespace supple
