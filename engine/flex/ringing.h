// A flex that is stable at rest stiffens as it is stretched. Its highest modes then diverge, by
// accelerations that flip at each step. The flexes then take stiff steps for a while. To switch at
// every step would pump energy in.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// A copy of the model that integrates the elasticity of its flexes, whatever its settings.
Model withImplicitElasticity(const Model& m, Arena& arena);

// How long that will last. The world has no contacts of its own, so this is in its row.
inline double& calmingTime(const WorldData& d) { return d.body_carry[kWorld][0]; }
inline bool watchesForRinging(const Model& m) {
  return m.nflex > 0 && guardsStiffness(m) && !needs(m, kRigidRows);
}
inline bool isCalming(const Model& m, const WorldData& d) {
  return watchesForRinging(m) && calmingTime(d) > 0;
}

// Once a step is solved, and before qacc_carry is renewed.
void watchForRinging(const Model& m, WorldData& d);

}  // namespace supple
