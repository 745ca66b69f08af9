// The step that was solved is swept, and solved again with the contacts that it lacked. That also
// catches what a collision in this very step sets moving.
#pragma once

#include "engine/collision/sweep/crossing.h"
#include "engine/data/extensions.h"
#include "engine/data/parameters.h"
#include "engine/data/workspace.h"
#include "engine/step/integrators/implicit.h"

namespace supple {

// Those of an earlier solve of the same rows.
void forgetImpacts(const Model& m, WorldData& d);

// `solve` gives qacc for the present rows.
void solveSpeculatively(const Model& m, WorldData& d, SweepRule rule, StageFunction* solve);

// Whether the step that is being solved, or was solved last, has an impact. Such a step has a lag,
// if only of zeros. So has one that Wide takes.
inline bool hasLag(const WorldData& d) { return !workspace(d).kept.lag.empty(); }

// Whether a tree is a body that needs the force below.
template <Scalar T>
MaskOf<T> needsSteadying(const Model& m, const Data<T>& d, int tree) {
  constexpr double kLeastTurn = 0.3;  // radians in a step
  const MaskOf<T> fast =
      squaredNorm(d.cvel[m.tree_bodyadr[tree]].angular * timestep(m, d)) >= square(kLeastTurn);
  return any(fast) && isLoneFreeBody(m, tree) ? fast : everywhere<T>(false);
}

// An impact can leave a free body turning by radians in a step, and then Euler's explicit
// gyroscopic torque diverges. This force turns its momentum exactly instead, and lets it gain no
// energy. Null if no body needs it.
const double* steadyingForce(const Model& m, const WorldData& d, Scratch& scratch);

}  // namespace supple
