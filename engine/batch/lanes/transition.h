// The exact Jacobians of one world's step, on dual numbers with a direction in each lane.
#pragma once

#include "engine/step/derivatives/finite_difference.h"

namespace supple::lanes {

// Gives the mjtDifferenced flags.
int differentiateStep(const Model& m, WorldData& d, const StepJacobians& out);

// So that the first call allocates nothing.
void prepareTransition(const Model& m, WorldData& d);

}  // namespace supple::lanes
