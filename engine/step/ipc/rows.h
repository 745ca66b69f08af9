// The rows of a contact with ipc. They have no time constant, and hold at the end of the step h.
// With g its gap, v = J qvel, and k its stiffness,
//   force = -k (g + h v + h^2 J a),    that is,    aref = -(g + h v) / h^2,   R = 1 / (h^2 k).
// For a row of friction, g is the slip that its vertices remember, so what sticks does not creep.
#pragma once

#include "engine/data/workspace.h"

namespace supple::ipc {

// efc_aref, efc_R and efc_D. `round` is how often this step has been solved.
void aimRows(const Model& m, WorldData& d, int round);

// On the dofs.
double* adhesionForce(const Model& m, const WorldData& d, Arena& arena);

// Stiffens the contacts that gave too much, and raises the `loads` of their vertices to match.
void harden(const Model& m, WorldData& d, double* loads);

// flexvert_carry and flexvert_lambda, from the step that is about to be taken.
void carryForward(const Model& m, WorldData& d);

}  // namespace supple::ipc
