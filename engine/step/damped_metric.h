// Rigid and swept contacts have the forces that bring about a velocity at the end of the step. The
// integrators that damp implicitly move by (M + h D)^-1 force, so the solver must work in that
// metric: with M, a damped limb would not stop where it was told to.
#pragma once

#include "engine/solver/island.h"

namespace supple {

// Does what solveConstraints does. `added_force` is applied too, unless it is null.
void solveInDampedMetric(const Model& m, WorldData& d, IslandSolver* solve,
                         const double* added_force);

}  // namespace supple
