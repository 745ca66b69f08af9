// A rigid body on a free joint. An explicit step of its gyroscopic and centripetal terms gains
// energy, by a share of about (h w)^2 at the angular speed w, and in the end diverges.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Adds `sign` times what turns that step into one that keeps the energy, at any speed.
template <Scalar T>
void steadyTumbling(const Model& m, const Data<T>& d, T* acceleration, double sign = 1);

}  // namespace supple
