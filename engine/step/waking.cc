#include "engine/step/waking.h"

#include <cstring>
#include <span>

#include "engine/constraint/rows.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/kinematics.h"
#include "engine/dynamics/spring_bone.h"

namespace supple {
namespace {

void rigidKinematicsAndWaking(const Model& m, State& d) {
  if (!anyAsleep(m, d)) return kinematics(m, d);
  Scratch scratch(d);
  Vec3d* positions = scratch.copy(d.xpos, m.nbody);
  Quatd* orientations = scratch.copy(d.xquat, m.nbody);
  const double* rest = scratch.filled<double>(m.nv);
  kinematics(m, d);
  for (int b : std::span(m.springnode_bodyid, m.nspringnode))  // these swing and wake nothing
    positions[b] = d.xpos[b], orientations[b] = d.xquat[b];

  const auto differ = [](const auto* a, const auto* b, int first, int count) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): -0.0 is to differ from 0.0
    return std::memcmp(a + first, b + first, count * sizeof *a) != 0;
  };
  bool changed = false;
  for (int t : upTo(m.ntree)) {
    if (!treeAsleep(d, t)) continue;
    const int body = m.tree_bodyadr[t], bodies = m.tree_bodynum[t];
    if (!enabled(m, mjENBL_SLEEP) || isPushed(m, d, t) ||
        differ(d.qvel, rest, m.tree_dofadr[t], m.tree_dofnum[t]) ||
        differ(d.xpos, positions, body, bodies) || differ(d.xquat, orientations, body, bodies)) {
      wakeRing(m, d, t);
    }
    changed |= d.tree_asleep[t] < 0;
  }
  if (changed) updateSleepArrays(m, d);
}

}  // namespace

void kinematicsAndWaking(const Model& m, State& d) {
  rigidKinematicsAndWaking(m, d);
  if (m.nspringbone > 0) bendSpringBones(m, d);
}

// A tree that is woken takes over the count of its waker, so that both can sleep again together.
bool wakeConstrained(const Model& m, State& d) {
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

SleepersHeld::SleepersHeld(const Model& m, State& d)
    : m_(m),
      d_(d),
      scratch_(d),
      positions_(anyAsleep(m, d) ? scratch_.copy(d.qpos, m.nq) : nullptr) {}

SleepersHeld::~SleepersHeld() {
  if (!positions_) return;
  for (int j : upTo(m_.njnt)) {
    if (!bodyAsleep(d_, m_.jnt_bodyid[j])) continue;
    const int first = m_.jnt_qposadr[j];
    std::copy_n(positions_ + first, positionCount(m_.jnt_type[j]), d_.qpos + first);
  }
  zeroSleepingDofs(m_, d_, d_.qvel);
}

}  // namespace supple
