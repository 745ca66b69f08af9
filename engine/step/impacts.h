// Impacts that a soft contact cannot take: those that would pass through, and those that bounce.
// Both functions mend the solution of some islands, in the metric in which it was found.
#pragma once

#include "engine/solver/island.h"

namespace supple {

// Makes rigid the speculative contacts, and the others that must stop. They close their gaps.
void landImpacts(const Model& m, WorldData& d, std::span<const Island> islands);

// Once they have landed, gives the contacts that have restitution their rebound. qacc is then that
// of the velocity which the step ends with, and the lag takes the bodies to where they landed.
void reboundImpacts(const Model& m, WorldData& d, std::span<const Island> islands);

// After the positions have been advanced by qvel, makes that qvel plus the lag. With `free_too`,
// for free joints as well.
void catchUpWithImpacts(const Model& m, WorldData& d, bool free_too);

}  // namespace supple
