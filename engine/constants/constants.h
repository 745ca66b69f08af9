// The parts of mjModel that follow from its other parts. The compiler leaves them to mj_setConst.
#pragma once

#include "engine/data/view.h"

namespace supple {

// All of them but the length ranges. Overwrites the data, but for its mocap poses.
void setConstants(Model& m, WorldData& d);

// The boxes of each mesh's tree and the tables of its hull, where its vertices have changed.
void setMeshConstants(Model& m, const WorldData& d);

// Geoms' bounds and added mass, and bodies' collision masks and margins. It reads meshes' trees.
void setGeomConstants(Model& m);

void setSameFrames(Model& m);

// Resolves the automatic ones.
void setSleepPolicies(Model& m);

// mjModel.stat and dof_length. The data must be at qpos0.
void setStatistics(Model& m, const WorldData& d);

// Throws an Error if the search does not settle.
void setLengthRange(Model& m, WorldData& d, int actuator, const mjLROpt& options);

// |M^-1 moment| of one actuator output. `zeros` has nv entries, and is left zero.
double accelerationPerForce(const Model& m, const WorldData& d, int output, double* zeros);

}  // namespace supple
