// Carries constraint forces from one step's rows to the next's, through KeptForces.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// A solver starts from these, and replaces them with those that the next step is to start from.
struct LastForces {
  double* rows;             // of those before the contacts
  Force<double>* contacts;  // on the second side, at the contact and in world axes
  bool known;               // false at a cold start
};

// Zero for a constraint that is new.
LastForces recallForces(const Model& m, const WorldData& d, Arena& arena);

// Replaces those of some rows by efc_force.
void readForces(const WorldData& d, std::span<const int> rows, const LastForces& forces);

// They are kept if the step is taken.
void noteForces(const Model& m, WorldData& d, const LastForces& forces);

}  // namespace supple
