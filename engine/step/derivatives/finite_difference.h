// Jacobians of forward and inverse dynamics, by finite differences. A null output is skipped.
#pragma once

#include <span>

#include "engine/data/view.h"

namespace supple {

// Of the next state and the sensors, with one column per input.
struct StepJacobians {
  double *state_by_state, *state_by_control, *sensors_by_state, *sensors_by_control;
};

// Steps several mjSTATE_INTEGRATION rows at once, with a tolerance of zero.
class ManySteps {
 public:
  virtual ~ManySteps() = default;
  // Before the first step. Gives false if steps from near this state would be faster alone.
  virtual bool begin(const WorldData& nominal, bool with_sensors) = 0;
  // The most rows that one call takes.
  virtual int width() const = 0;
  // In place. `readings` is empty, or has a place for the sensors of each row. Gives a bit for each
  // row that it has left as it was, to be stepped alone.
  virtual unsigned step(std::span<double* const> rows, std::span<double* const> readings) = 0;
};

// With no `many`, the steps are taken one at a time.
void linearizeStep(const Model& m, WorldData& d, double eps, bool centered,
                   const StepJacobians& out, ManySteps* many);

// By one vector, with one row per input.
struct InverseJacobians {
  double *force, *sensors, *inertia;
};

void linearizeInverse(const Model& m, WorldData& d, double eps, bool less_actuation,
                      const InverseJacobians& by_position, const InverseJacobians& by_velocity,
                      const InverseJacobians& by_acceleration);

}  // namespace supple
