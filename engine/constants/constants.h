// The parts of mjModel that follow from its other parts. The compiler leaves them to mj_setConst.
#pragma once

#include "engine/data/view.h"

namespace supple {

// All of them but the length ranges. Overwrites the data, but for its mocap poses.
void setConstants(Model& m, WorldData& d);

// The same for the compiler, which also has the conventions below resolved, and the statistics set.
void compileConstants(Model& m, WorldData& d);

// The column of eq_data that, unless it is 0, makes a weld's relative pose the one at qpos0.
constexpr int kWeldFollowsPose = 11;
// Sets it for the welds between bodies that were given no pose.
void markUnposedWelds(Model& m);
// A spring length of -1 becomes the tendon's length in the data.
void resolveSpringLengths(Model& m, const WorldData& d);
// A position servo's third bias parameter, if positive, is a damping ratio, and becomes a gain.
void resolveDampingRatios(Model& m, const WorldData& d);
// A parameter of an explicit pair that starts with NaN is taken from its geoms.
void resolvePairs(Model& m);

// The boxes of each mesh's tree and the tables of its hull, where its vertices have changed.
void setMeshConstants(Model& m, const WorldData& d);

// Geoms' bounds and added mass, and bodies' collision masks and margins. It reads meshes' trees.
void setGeomConstants(Model& m);

// It needs all the other constants, and moves the data.
void setFlexModes(Model& m, WorldData& d);

void setSameFrames(Model& m);

// Resolves the automatic ones.
void setSleepPolicies(Model& m);

// For these two, the data must be at qpos0.
void setDofLengths(Model& m, const WorldData& d);
void setStatistics(Model& m, const WorldData& d);

// Throws an Error if the search does not settle.
void setLengthRange(Model& m, WorldData& d, int actuator, const mjLROpt& options);

// |M^-1 moment| of one actuator output. `zeros` has nv entries, and is left zero.
double accelerationPerForce(const Model& m, const WorldData& d, int output, double* zeros);

}  // namespace supple
