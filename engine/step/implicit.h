// The one-step integrators solve (M - h D) a = f, where D is some of the derivative of the smooth
// force by velocity: joint damping (Euler), all but the bias force (implicitfast), or all
// (implicit).
#pragma once

#include "engine/data/view.h"

namespace supple {

// Writes the acceleration to step with.
template <Scalar T>
void discreteAcceleration(const Model& m, Data<T>& d, mjtIntegrator scheme, T* acceleration);

// The reverse: turns a qacc that is a difference of velocities into the continuous one.
void continuousAcceleration(const Model& m, State& d);

}  // namespace supple
