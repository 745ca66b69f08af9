// Shares the islands out among the soft solvers, the firm passes and the Wide solver.
#pragma once

#include "engine/solver/island.h"

namespace supple {

inline bool extendsSolver(const Model& m) {
  return enabled(m, mjENBL_HARD | mjENBL_SPECULATIVE) || m.opt.solver == mjSOL_WIDE;
}

using SoftSolver = void(const Model& m, WorldData& d, std::span<const Island> islands);

void solveExtended(const Model& m, WorldData& d, std::span<const Island> islands, SoftSolver* soft);

}  // namespace supple
