// The Jacobians of a step, as a sum of terms that each depend on few inputs, or have a recursion.
// It gives what passes on dual numbers through the whole step would, in less time.
#pragma once

#include <memory>

#include "engine/batch/plan.h"
#include "engine/solver/step_log.h"
#include "engine/step/derivatives/finite_difference.h"

namespace supple::lanes {

class TermwiseStep {
 public:
  // Null for a model, or for sensors, that it does not cover.
  static std::unique_ptr<TermwiseStep> make(const BatchPlan& plan, StepLog& log, bool with_sensors);
  virtual ~TermwiseStep() = default;

  // From the row of the step that the log has. Gives false if it does not cover that step.
  virtual bool differentiate(double* row, const StepJacobians& out) = 0;
};

}  // namespace supple::lanes
