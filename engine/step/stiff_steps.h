// Which steps the model's own integrator cannot take. Such a step is solved as integrators/discrete.h
// describes, but with ordinary rows, and with only as much of each spring implicit as needs to be.
#pragma once

#include "engine/data/extensions.h"
#include "engine/data/quirks.h"

namespace supple {

inline bool guardsStiffness(const Model& m) {
  return !hasQuirk(m.opt, quirk::kExplicitStiffness) && !needs(m, kImplicitStiffness);
}

// It follows from the state alone. Lanes get their M and its factor if it takes those to tell.
template <Scalar T>
MaskOf<T> isStiffStep(const Model& m, Data<T>& d);

}  // namespace supple
