#pragma once

#include "engine/solver/island.h"

namespace supple {

// Conjugate gradients for a model with flexes. The islands that hold part of a flex are solved as
// one, in the flex metric, and each of the others alone.
void solveWithFlexes(const Model& m, WorldData& d, std::span<const Island> islands);

}  // namespace supple
