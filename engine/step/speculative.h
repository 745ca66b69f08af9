// The flag speculative. The step that was solved is swept, and solved again with the contacts that
// it lacked. That also catches what a collision in this very step sets moving.
#pragma once

#include "engine/data/extensions.h"
#include "engine/data/workspace.h"

namespace supple {

// `solve` gives qacc for the present rows.
void solveSpeculatively(const Model& m, WorldData& d, StageFunction* solve);

// An impact can leave a free body turning by radians in a step, and then Euler's explicit
// gyroscopic torque diverges. This force turns its momentum exactly instead, and lets it gain no
// energy. Null if no body needs it.
const double* steadyingForce(const Model& m, const WorldData& d, Scratch& scratch);

}  // namespace supple
