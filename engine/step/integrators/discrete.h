// The discrete integrator. Backward Euler over a step h, on a force f(q, v) that is linearized by
// its stiffness K = -df/dq and damping D = -df/dv, gives (Baraff and Witkin 1998)
//   (M + h D + h^2 K) a = f - h K v + J' constraint forces,
// so the solver works in that metric, and qacc is the step's own acceleration. Negative stiffness
// and damping stay explicit, which keeps the metric positive definite.
#pragma once

#include "engine/solver/island.h"

namespace supple {

// Takes each row's spring and damper at the end of the step, as constraint/softness.h describes.
void makeRowsImplicit(const Model& m, WorldData& d);

// qacc_smooth, from qfrc_smooth.
void solveDiscreteSmooth(const Model& m, WorldData& d);

// The same, and then all that solveConstraints gives.
void solveDiscrete(const Model& m, WorldData& d, IslandSolver* solve);

// Adds the force that the step needs for qacc, beyond M qacc.
void addDiscreteForce(const Model& m, WorldData& d, double* force);

// Fills eq_warmstart, ten_warmstart and flexedge_warmstart from efc_force.
void keepMultipliers(const Model& m, WorldData& d);

}  // namespace supple
