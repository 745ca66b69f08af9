// Carries constraint forces from one step's rows to the next's, through KeptForces.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// Zero for a constraint that is new.
struct LastForces {
  LastForces(const Model& m, const State& d, Arena& arena);

  double* rows;             // of those before the contacts
  Force<double>* contacts;  // on the second side, at the contact and in world axes
  bool known;               // false at a cold start
};

// Notes efc_force, to be kept if the step is taken.
void noteSolvedForces(const Model& m, State& d);

}  // namespace supple
