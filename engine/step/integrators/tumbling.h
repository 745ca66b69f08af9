// A rigid body on a free joint. A step h of its gyroscopic and centripetal terms can gain energy,
// by a share of about (h w)^2 at the angular speed w, and in the end diverge.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Each adds `sign` times what keeps the step from that, at any speed. A sign of -1 undoes 1.

// For an explicit step.
template <Scalar T>
void steadyExplicitTumbling(const Model& m, const Data<T>& d, T* acceleration, double sign);

// For one that takes those terms to first order in the new spin, in the trees that are not `plain`.
template <Scalar T>
void steadyImplicitTumbling(const Model& m, const Data<T>& d, const MaskOf<T>* plain,
                            T* acceleration, double sign);

// The same as a force. `slowing` is minus the acceleration that those terms alone give.
template <Scalar T>
void addCenteringForce(const Model& m, const Data<T>& d, const MaskOf<T>* plain, const T* slowing,
                       T* force);

}  // namespace supple
