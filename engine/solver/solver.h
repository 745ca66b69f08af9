// Solves the constraints of one world.
#pragma once

#include "engine/data/workspace.h"
#include "engine/solver/island.h"

namespace supple {

// Whether a discrete step leaves the flexes to the metric of flex/metric.h, and so never forms a
// matrix over the dofs from them.
bool usesFlexSystem(const Model& m);

// Whether all islands with flexes are solved as one, by CG.
inline bool solvesWithFlexes(const Model& m) {
  return m.opt.solver == mjSOL_CG && m.nflex > 0 && !needs(m, kImplicitStiffness);
}

// Without islands, everything is one.
std::span<Island> listIslands(const Model& m, const WorldData& d, Scratch& scratch);

// MuJoCo's soft constraints, by the method that opt.solver and each island's shape call for.
IslandSolver solveSoftly;

// qacc, qfrc_constraint and efc_force, from qacc_smooth and the rows. A step whose metric joins
// trees gives its own islands.
void solveConstraints(const Model& m, WorldData& d, IslandSolver* solve,
                      std::span<const Island> coupled = {});

}  // namespace supple
