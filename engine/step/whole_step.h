// With the flags hard and speculative and the Wide solver, constraint forces are those that bring
// about a velocity at the end of the step. So they must foresee what the integrator will do.
#pragma once

#include "engine/solver/extensions.h"

namespace supple {

// Takes the place of solveConstraints.
void solveWholeStep(const Model& m, WorldData& d);

// Whether qacc is then the step's own acceleration, with implicit damping included.
bool foreseesIntegrator(const Model& m, const WorldData& d);

// RK4 cannot use such forces, so Euler takes the steps that have any.
inline int schemeForForces(const Model& m, const WorldData& d, int scheme) {
  return scheme == mjINT_RK4 && isConstrained(d) && extendsSolver(m) ? mjINT_EULER : scheme;
}

// After the integrator.
void finishWholeStep(const Model& m, WorldData& d);

}  // namespace supple
