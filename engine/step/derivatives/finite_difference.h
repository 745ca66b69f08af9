// Jacobians of forward and inverse dynamics, by finite differences. A null output is skipped.
#pragma once

#include <span>

#include "engine/data/view.h"

namespace supple {

// Of the next state and the sensors, with one column per input.
struct StepJacobians {
  double *state_by_state, *state_by_control, *sensors_by_state, *sensors_by_control;
};

// Steps each of some mjSTATE_INTEGRATION rows in place. `readings` is null, or has a row for each.
using StepMany = void(const Model& m, WorldData& d, std::span<double> states, double* readings);

// With no `step_many`, the steps are taken one at a time.
void linearizeStep(const Model& m, WorldData& d, double eps, bool centered,
                   const StepJacobians& out, StepMany* step_many);

// By one vector, with one row per input.
struct InverseJacobians {
  double *force, *sensors, *inertia;
};

void linearizeInverse(const Model& m, WorldData& d, double eps, bool less_actuation,
                      const InverseJacobians& by_position, const InverseJacobians& by_velocity,
                      const InverseJacobians& by_acceleration);

}  // namespace supple
