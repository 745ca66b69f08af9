#pragma once

#include "engine/math/scalar/lane_scalars.h"

namespace supple {

// Whether a term that depends on the state may be passed over. A zero can still have a derivative.
template <Scalar T>
bool vanishes(const T& x) {
  if constexpr (std::is_same_v<T, DualPack>) {
    return !any(x.value != 0.0 || x.slope != 0.0);
  } else if constexpr (std::is_same_v<T, Taped>) {
    return !x.isActive() && !any(x != 0.0);
  } else {
    return !any(x != 0.0);
  }
}

}  // namespace supple
