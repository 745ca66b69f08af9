// An impulse solver for islands of free bodies, in the manner of BepuPhysics 2. It takes substeps,
// and in each sweeps over the constraints, as many at a time as a Pack has lanes.
#pragma once

#include "engine/constraint/last_forces.h"
#include "engine/solver/island.h"

namespace supple {

// `loose` is from findLooseTrees.
bool suitsWide(const Model& m, const WorldData& d, const Island& island, const bool* loose);

// qacc is the mean over the step, and so are the forces.
void solveWide(const Model& m, WorldData& d, std::span<const Island> islands,
               const LastForces& last);

// The integrator moves a body at its final velocity. This adds the rest of what the substeps did.
void catchUpWithSubsteps(const Model& m, WorldData& d);

}  // namespace supple
