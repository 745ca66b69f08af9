#pragma once

#include "engine/solver/island.h"

namespace supple {

// Minimizes |a - qacc_smooth|^2_M / 2 + cost(J a - aref) over one island, by Newton's method or by
// conjugate gradients. Writes its part of qacc, qfrc_constraint, efc_b, efc_force and efc_state.
void solvePrimal(const Model& m, WorldData& d, const Island& island);

// Overwrites the island's dofs of x with (M + its stiffness)^-1 x.
void solveInMetric(const Model& m, const WorldData& d, Island island, double* x);

}  // namespace supple
