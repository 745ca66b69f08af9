// Jacobians of forward and inverse dynamics, by finite differences. A null output is skipped.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Of the next state and the sensors, with one column per input.
struct StepJacobians {
  double *state_by_state, *state_by_control, *sensors_by_state, *sensors_by_control;
};

void linearizeStep(const Model& m, State& d, double eps, bool centered, const StepJacobians& out);

// By one vector, with one row per input.
struct InverseJacobians {
  double *force, *sensors, *inertia;
};

void linearizeInverse(const Model& m, State& d, double eps, bool less_actuation,
                      const InverseJacobians& by_position, const InverseJacobians& by_velocity,
                      const InverseJacobians& by_acceleration);

}  // namespace supple
