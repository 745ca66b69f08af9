#include "engine/step/waking.h"

#include <bit>
#include <span>

#include "engine/constraint/rows.h"
#include "engine/data/fixed_poses.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/spring_bone/spring_bone.h"
#include "engine/dynamics/tree/kinematics.h"

namespace supple {
namespace {

// Unlike ==, it tells -0.0 from 0.0.
template <class Numbers>
bool bitsDiffer(const Numbers* a, const Numbers* b, int64_t count) {
  uint64_t differences = 0;
  for (int i : upTo(count)) {
    using Words = std::array<uint64_t, sizeof(Numbers) / sizeof(uint64_t)>;
    const auto x = std::bit_cast<Words>(a[i]), y = std::bit_cast<Words>(b[i]);
    for (size_t k = 0; k < x.size(); k++) differences |= x[k] ^ y[k];
  }
  return differences != 0;
}

void rigidKinematicsAndWaking(const Model& m, WorldData& d) {
  if (!anyAsleep(m, d)) return kinematics(m, d, keepsFixedPoses(m, d));
  Scratch scratch(d);
  Vec3d* positions = scratch.copy(d.xpos, m.nbody);
  Quatd* orientations = scratch.copy(d.xquat, m.nbody);
  kinematics(m, d, m.nspringbone == 0);
  for (int b : std::span(m.springnode_bodyid, m.nspringnode))  // these swing and wake nothing
  {
    positions[b] = d.xpos[b];
    orientations[b] = d.xquat[b];
  }

  bool changed = false;
  for (int t : upTo(m.ntree)) {
    if (!treeAsleep(d, t)) continue;
    const int body = m.tree_bodyadr[t], bodies = m.tree_bodynum[t];
    if (!enabled(m, mjENBL_SLEEP) || isPushed(m, d, t) ||
        anyBitSet(d.qvel + m.tree_dofadr[t], m.tree_dofnum[t]) ||
        bitsDiffer(d.xpos + body, positions + body, bodies) ||
        bitsDiffer(d.xquat + body, orientations + body, bodies)) {
      wakeRing(m, d, t);
    }
    changed |= d.tree_asleep[t] < 0;
  }
  if (changed) {
    updateSleepArrays(m, d);
    kinematics(m, d);
  }
}

}  // namespace

void kinematicsAndWaking(const Model& m, WorldData& d) {
  rigidKinematicsAndWaking(m, d);
  if (m.nspringbone > 0) bendSpringBones(m, d);
}

// A tree that is woken takes over the count of its waker, so that both can sleep again together.
bool wakeConstrained(const Model& m, WorldData& d) {
  if (!anyAsleep(m, d)) return false;
  bool woke = false;
  for (int r = 0; r < d.nefc; r += blockSize(d, r)) {
    const JacobianRow row(m, d, r);
    const std::span<const int> dofs(row.columns, row.size);
    int count = 0;
    for (int i : dofs) count = std::min(count, d.tree_asleep[m.dof_treeid[i]]);
    for (int i : dofs) {
      const int tree = m.dof_treeid[i];
      if (treeAsleep(d, tree)) woke |= wakeRing(m, d, tree, count < 0 ? count : kWideAwake);
    }
  }
  if (woke) updateSleepArrays(m, d);
  return woke;
}

}  // namespace supple
