// What wakes sleeping trees, and what keeps them still until then.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// Runs the kinematics, and wakes the trees whose pose, velocity or applied force the user has set.
void kinematicsAndWaking(const Model& m, State& d);

// Wakes the trees that a constraint row acts on. Gives true if there was one.
bool wakeConstrained(const Model& m, State& d);

// Undoes at the end of its scope whatever an integrator has done to sleeping trees. Even the
// rounding of a quaternion would wake them.
class SleepersHeld {
 public:
  SleepersHeld(const Model& m, State& d);
  SleepersHeld(const SleepersHeld&) = delete;
  SleepersHeld& operator=(const SleepersHeld&) = delete;
  ~SleepersHeld();

 private:
  const Model& m_;
  State& d_;
  Scratch scratch_;
  const double* positions_;
};

}  // namespace supple
