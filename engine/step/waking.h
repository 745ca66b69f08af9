// What wakes sleeping trees.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// Runs the kinematics, and wakes the trees whose pose, velocity or applied force the user has set.
void kinematicsAndWaking(const Model& m, WorldData& d);

// Wakes the trees that a constraint row acts on. Gives true if there was one.
bool wakeConstrained(const Model& m, WorldData& d);

}  // namespace supple
