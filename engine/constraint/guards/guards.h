// The guards of the rows, which docs/guards.md describes. Each leaves the soft model's form alone:
// hardening.h lowers R, holding.h and sliding.h shift aref, and sliding.h turns a pyramid.
#pragma once

#include "engine/data/extensions.h"
#include "engine/data/quirks.h"

namespace supple {

// Rigid rows have none of these faults.
inline bool guardsRows(const Model& m) {
  return !hasQuirk(m.opt, quirk::kYieldingRows) && !hasQuirk(m.opt, quirk::kCreepingFriction) &&
         !hasQuirk(m.opt, quirk::kLiftingSlip) && !needs(m, kRigidRows);
}

// Whether a file has left the softness of a row to the engine. The shape of the impedance's curve
// between its two ends does not count.
template <Scalar T>
MaskOf<T> isBuiltIn(const T* solref, const T* solimp) {
  return !(solref[0] != 0.02 || solref[1] != 1.0 || solimp[0] != 0.9 || solimp[1] != 0.95 ||
           solimp[2] != 0.001);
}

}  // namespace supple
