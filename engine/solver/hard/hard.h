// Rows that do not give: all of them under the flag hard, and under the flag speculative, the
// contacts that softness would let sink too fast or too far.
#pragma once

#include "engine/constraint/last_forces.h"
#include "engine/solver/island.h"

namespace supple {

// Under hard, solves the islands from the `last` forces. Otherwise, mends their soft solution.
void solveFirmly(const Model& m, WorldData& d, std::span<const Island> islands,
                 const LastForces& last);

}  // namespace supple
