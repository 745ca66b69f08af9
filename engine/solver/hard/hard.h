// Rows that do not give, by the augmented Lagrangian method.
#pragma once

#include "engine/solver/island.h"
#include "engine/solver/last_forces.h"

namespace supple {

// For the flag hard. Solves the islands with all their rows rigid, from the `last` forces.
void solveRigidly(const Model& m, WorldData& d, std::span<const Island> islands,
                  const LastForces& last);

// For the flag speculative. Mends a soft solution, by making rigid the contacts that it would let
// sink too fast or too far.
void stopOverruns(const Model& m, WorldData& d, std::span<const Island> islands);

// Solves the islands again. A contact whose goal is finite is rigid, and ends the step opening at
// least that fast. All else is soft. `roughly` allows it an error of some hundredths of a
// millimetre.
void meetGoals(const Model& m, WorldData& d, std::span<const Island> islands, const double* goals,
               bool roughly = false);

}  // namespace supple
