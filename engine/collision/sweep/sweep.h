// Speculative contacts: those of the geoms that a step would drive into each other.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Follows every geom through a step at the given joint velocities. Gives true if any hit, and then
// their contacts are appended and the rows dropped. Each `leniency` of 1 lets pass one more slack.
bool addSpeculativeContacts(const Model& m, WorldData& d, const double* velocity, double leniency);

// MuJoCo's form: one sweep at qvel, for fast geoms that do not touch yet. Its contacts are ordinary
// ones, with the `dist` at which their spring and damper land the geoms on each other.
void addSoftSpeculativeContacts(const Model& m, WorldData& d);

// Gives true if there were any, and then the rows must be made anew.
bool dropSpeculativeContacts(WorldData& d);

}  // namespace supple
