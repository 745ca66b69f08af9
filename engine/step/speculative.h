// The step that was solved is swept, and solved again with the contacts that it lacked. That also
// catches what a collision in this very step sets moving.
#pragma once

#include "engine/collision/sweep/crossing.h"
#include "engine/data/extensions.h"
#include "engine/data/workspace.h"

namespace supple {

// Those of an earlier solve of the same rows.
void forgetImpacts(const Model& m, WorldData& d);

// Sweeps the step that has been solved, and that moves at `acceleration`. Gives true if it had to
// be solved again. `solve` gives qacc for the present rows.
bool solveSpeculatively(const Model& m, WorldData& d, SweepRule rule, const double* acceleration,
                        StageFunction* solve);

// Whether the step that is being solved, or was solved last, has an impact. Such a step has a lag,
// if only of zeros. So has one that Wide takes.
inline bool hasLag(const WorldData& d) { return !workspace(d).kept.lag.empty(); }

}  // namespace supple
