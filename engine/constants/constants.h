// The parts of mjModel that are found by running the engine on it.
#pragma once

#include "engine/data/view.h"

namespace supple {

// All of them but the length ranges. Overwrites the data.
void setConstants(Model& m, WorldData& d);

// mjModel.stat and dof_length. The data must be at qpos0.
void setStatistics(Model& m, const WorldData& d);

// Throws an Error if the search does not settle.
void setLengthRange(Model& m, WorldData& d, int actuator, const mjLROpt& options);

// |M^-1 moment| of one actuator output. `zeros` has nv entries, and is left zero.
double accelerationPerForce(const Model& m, const WorldData& d, int output, double* zeros);

}  // namespace supple
