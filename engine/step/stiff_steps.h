// Which steps the model's own integrator cannot take. Such a step is solved as
// integrators/discrete.h describes, but with ordinary rows, and with only as much of each spring
// implicit as needs to be.
#pragma once

#include "engine/data/view.h"

namespace supple {

// It follows from the state alone. Lanes get their M and its factor if it takes those to tell.
template <Scalar T>
MaskOf<T> isStiffStep(const Model& m, Data<T>& d);

}  // namespace supple
