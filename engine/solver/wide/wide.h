// Sequential impulses with substeps, for islands of free bodies, in the manner of BepuPhysics 2
// (Catto 2005; Macklin et al. 2019). Each substep, of length t, does
//   v += t a_smooth + M^-1 J' p         with the last substep's impulses p as the warm start
//   p += dp,  v += M^-1 J' dp           for each constraint in turn, wide_iterations times
//   x += t v
// Constraints that share no body are solved together, as a bundle with one in each lane of a Pack.
// Collisions are found once a step, and errors follow the bodies' displacements to first order.
#pragma once

#include "engine/solver/island.h"
#include "engine/solver/last_forces.h"
#include "engine/solver/wide/selection.h"

namespace supple {

// It works on islands alone.
inline bool wideActs(const Model& m) { return usesWide(m) && !disabled(m, mjDSBL_ISLAND); }

// `is_free` is from findFreeTrees.
bool suitsWide(const Model& m, const WorldData& d, const Island& island, const bool* is_free);

// qacc is the mean over the step, and so are the forces.
void solveWide(const Model& m, WorldData& d, std::span<const Island> islands,
               const LastForces& last);

// The integrator moves a body at its final velocity. This adds the rest of what the substeps did.
void catchUpWithSubsteps(const Model& m, WorldData& d);

}  // namespace supple
