#include "engine/step/waking.h"

#include <cstring>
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
  return std::memcmp(std::as_bytes(std::span(a, count)).data(),
                     std::as_bytes(std::span(b, count)).data(), count * sizeof(Numbers)) != 0;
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

  // Of the trees from `first` to `last`, and any fixed bodies between them. As in isPushed, even a
  // force of -0.0 counts.
  const auto areDisturbed = [&](int first, int last) {
    const int body = m.tree_bodyadr[first],
              bodies = m.tree_bodyadr[last] + m.tree_bodynum[last] - body;
    const int dof = m.tree_dofadr[first], dofs = m.tree_dofadr[last] + m.tree_dofnum[last] - dof;
    return !enabled(m, mjENBL_SLEEP) || anyBitSet(d.qvel + dof, dofs) ||
           anyBitSet(d.qfrc_applied + dof, dofs) ||
           anyBitSet(d.xfrc_applied[body].data(), 6 * bodies) ||
           bitsDiffer(d.xpos + body, positions + body, bodies) ||
           bitsDiffer(d.xquat + body, orientations + body, bodies);
  };
  bool changed = false;
  for (int first = 0, end = 0; first < m.ntree; first = end + 1) {
    end = first;
    while (end < m.ntree && treeAsleep(d, end)) end++;
    if (end > first && areDisturbed(first, end - 1)) {
      for (int t : run(first, end - first)) {
        if (areDisturbed(t, t)) wakeRing(m, d, t);
      }
    }
    for (int t : run(first, end - first)) changed |= d.tree_asleep[t] < 0;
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
