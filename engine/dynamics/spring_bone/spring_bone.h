// Secondary motion: trees of jointless bodies that trail behind their parent. See
// docs/springbone.md.
#pragma once

#include "engine/data/spring_state.h"
#include "engine/data/view.h"

namespace supple {

// Turns the rigid poses that `kinematics` has just given into the bent ones.
void bendSpringBones(const Model& m, WorldData& d);

// Moves the nodes on by one timestep, after the joints have been.
void advanceSpringBones(const Model& m, WorldData& d);

// Whether each child of a tree's first body is the root of a spring bone.
inline bool carriesOnlySpringBones(const Model& m, int tree) {
  const int host = m.tree_bodyadr[tree];
  if (m.nspringbone == 0 || m.tree_dofnum[tree] != m.body_dofnum[host]) return false;
  for (int b : run(host + 1, m.tree_bodynum[tree] - 1)) {
    if (m.body_parentid[b] == host &&
        !std::count(m.springbone_bodyid, m.springbone_bodyid + m.nspringbone, b))
      return false;
  }
  return true;
}

inline SpringRootState& rootState(const Model& m, const WorldData& d, int bone) {
  return *reinterpret_cast<SpringRootState*>(d.history + m.springbone_historyadr[bone]);
}

inline SpringNodeState& nodeState(const Model& m, const WorldData& d, int bone, int node) {
  auto* first = reinterpret_cast<SpringNodeState*>(&rootState(m, d, bone) + 1);
  return first[node - m.springbone_nodeadr[bone]];
}

// While the bodies have their rigid poses.
inline Vec3d rigidPosition(const Model& m, const WorldData& d, int node) {
  const int body = m.springnode_bodyid[node];
  return d.xpos[body] + d.xmat[body] * m.springnode_pos[node];
}

}  // namespace supple
