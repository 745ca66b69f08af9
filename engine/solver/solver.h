#pragma once

#include "engine/solver/island.h"

namespace supple {

// qacc, qfrc_constraint and efc_force, from qacc_smooth and the rows. The discrete integrator gives
// its own islands, since stiffness joins trees too.
void solveConstraints(const Model& m, State& d, std::span<const Island> coupled = {});

}  // namespace supple
