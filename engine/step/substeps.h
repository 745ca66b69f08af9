// The last guard before a reset: a step that looks like the start of a divergence is checked
// against smaller ones.
#pragma once

#include "engine/data/extensions.h"

namespace supple {

// Takes the step from the present state in 1, 2, 4 ... parts, until two in a row agree. `take`
// finds the forces, with the controls as they are, and integrates over the timestep of its model.
// Gives false if the step was best taken whole.
bool stepInSubsteps(const Model& m, WorldData& d, int scheme,
                    void (*take)(const Model&, WorldData&, int scheme));

}  // namespace supple
