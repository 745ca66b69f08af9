#pragma once

#include "engine/data/workspace.h"
#include "engine/solver/island.h"

namespace supple {

inline bool solvesWithFlexes(const Model& m) {
  return m.opt.solver == mjSOL_CG && m.nflex > 0 && m.opt.integrator != mjINT_DISCRETE;
}

// Without islands, everything is one.
std::span<Island> listIslands(const Model& m, const WorldData& d, Scratch& scratch);

// qacc, qfrc_constraint and efc_force, from qacc_smooth and the rows. The discrete integrator gives
// its own islands, since stiffness joins trees too.
void solveConstraints(const Model& m, WorldData& d, std::span<const Island> coupled = {});

}  // namespace supple
