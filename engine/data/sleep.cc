#include "engine/data/sleep.h"

#include <numeric>
#include <span>

#include "engine/data/flex_material.h"
#include "engine/data/tree_sets.h"
#include "engine/data/workspace.h"
#include "generated/api.h"

namespace supple {
namespace {

bool isResting(const Model& m, const WorldData& d, int tree) {
  const int policy = m.tree_sleep_policy[tree];
  if (policy == mjSLEEP_NEVER || policy == mjSLEEP_AUTO_NEVER) return false;
  for (int i : run(m.tree_dofadr[tree], m.tree_dofnum[tree])) {
    if (!(abs(d.qvel[i]) * m.dof_length[i] <= m.opt.sleep_tolerance)) return false;
  }
  return !isPushed(m, d, tree);
}

bool sleepIfReady(const Model& m, WorldData& d, std::span<const int> trees) {
  if (!std::ranges::all_of(trees, [&](int t) { return d.tree_asleep[t] == kReadyToSleep; })) {
    return false;
  }
  for (size_t i = 0; i < trees.size(); i++) {
    d.tree_asleep[trees[i]] = trees[(i + 1) % trees.size()];
    std::fill_n(d.qvel + m.tree_dofadr[trees[i]], m.tree_dofnum[trees[i]], 0.0);
  }
  return true;
}

// Elasticity joins the trees of a flex, though no row does. Gives true if any fell asleep.
bool sleepWithFlexes(const Model& m, WorldData& d) {
  Scratch scratch(d);
  TreeSets sets(scratch.filled<int>(m.ntree, -1));
  for (int t : upTo(m.ntree)) {
    if (d.nisland > 0 && d.tree_island[t] >= 0)
      sets.join(t, d.map_itree2tree[d.island_itreeadr[d.tree_island[t]]]);
  }
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    if (!mesh.bends() && !mesh.stretches()) continue;
    int last = -1;
    const auto join = [&](int tree) {
      if (tree >= 0 && last >= 0) sets.join(tree, last);
      if (tree >= 0) last = tree;
    };
    for (int body : mesh.bodies) join(m.body_treeid[body]);
    for (int e : upTo(isRod(mesh) ? mesh.element_count : 0)) {
      if (const int dof = twistDof(m, mesh, e); dof >= 0) join(m.dof_treeid[dof]);
    }
  }
  int *const trees = scratch.array<int>(m.ntree), *const end = trees + m.ntree;
  std::iota(trees, end, 0);
  std::ranges::sort(trees, end, {}, [&](int t) { return std::pair(sets.find(t), t); });
  bool any_fell = false;
  for (int *first = trees, *stop = trees; first < end; first = stop) {
    stop = std::find_if(first, end, [&](int t) { return sets.find(t) != *first; });
    any_fell |= sleepIfReady(m, d, {first, stop});
  }
  return any_fell;
}

// The user can write tree_asleep, so a ring may be broken.
int nextInRing(const Model& m, const WorldData& d, int tree) {
  return d.tree_asleep[tree] < m.ntree ? d.tree_asleep[tree] : -1;
}

}  // namespace

bool sleepTogether(const Model& m, const WorldData& d, int tree1, int tree2) {
  int tree = tree1;
  for (int steps = 0; tree >= 0 && tree != tree2 && steps < m.ntree; steps++) {
    if (tree = nextInRing(m, d, tree); tree == tree1) break;
  }
  return tree == tree2;
}

bool isPushed(const Model& m, const WorldData& d, int tree) {
  return anyBitSet(d.qfrc_applied + m.tree_dofadr[tree], m.tree_dofnum[tree]) ||
         anyBitSet(d.xfrc_applied[m.tree_bodyadr[tree]].data(), 6 * m.tree_bodynum[tree]);
}

bool wakeRing(const Model& m, WorldData& d, int tree, int count) {
  const bool was_asleep = d.tree_asleep[tree] >= 0;
  while (tree >= 0 && d.tree_asleep[tree] >= 0) {
    d.tree_asleep[std::exchange(tree, nextInRing(m, d, tree))] = count;
  }
  return was_asleep;
}

bool putRestingIslandsToSleep(const Model& m, WorldData& d) {
  if (d.nefc > 0 && d.nisland == 0) return false;  // without islands, nothing says who may
  for (int t : upTo(m.ntree)) {
    int& count = d.tree_asleep[t];
    if (count < 0) count = isResting(m, d, t) ? std::min(count + 1, kReadyToSleep) : kWideAwake;
  }
  if (m.nflex > 0) return sleepWithFlexes(m, d);
  bool any_fell = false;
  for (int i : upTo(d.nisland)) {
    const int* trees = d.map_itree2tree + d.island_itreeadr[i];
    any_fell |= sleepIfReady(m, d, {trees, trees + d.island_ntree[i]});
  }
  for (int t : upTo(m.ntree)) {
    if (d.nisland == 0 || d.tree_island[t] < 0) any_fell |= sleepIfReady(m, d, {&t, 1});
  }
  return any_fell;
}

// The user can move a mocap body at any time, so it counts as awake.
void updateSleepArrays(const Model& m, WorldData& d) {
  d.ntree_awake = d.nbody_awake = d.nparent_awake = d.nv_awake = 0;
  for (int t : upTo(m.ntree)) d.ntree_awake += d.tree_awake[t] = d.tree_asleep[t] < 0;
  for (int b : upTo(m.nbody)) {
    const int tree = m.body_treeid[b];
    d.body_awake[b] = tree >= 0                    ? (d.tree_awake[tree] ? mjS_AWAKE : mjS_ASLEEP)
                      : m.body_weldid[b] == kWorld ? mjS_STATIC
                                                   : mjS_AWAKE;
    if (!bodyAsleep(d, b)) d.body_awake_ind[d.nbody_awake++] = b;
    if (b != kWorld && !bodyAsleep(d, m.body_parentid[b]))
      d.parent_awake_ind[d.nparent_awake++] = b;
  }
  for (int i : upTo(m.nv)) {
    if (d.tree_awake[m.dof_treeid[i]]) d.dof_awake_ind[d.nv_awake++] = i;
  }
}

void wakeAll(const Model& m, WorldData& d) {
  std::fill_n(d.tree_asleep, m.ntree, kWideAwake);
  updateSleepArrays(m, d);
}

void startAsleep(const Model& m, WorldData& d) {
  const std::span policies(m.tree_sleep_policy, m.ntree);
  if (!enabled(m, mjENBL_SLEEP) || std::ranges::count(policies, mjSLEEP_INIT) == 0) return;
  api::mj_forward(raw(m), raw(d));
  for (int t : upTo(m.ntree)) {
    if (policies[t] == mjSLEEP_INIT) d.tree_asleep[t] = kReadyToSleep;
  }
  putRestingIslandsToSleep(m, d);
  updateSleepArrays(m, d);
  zeroSleepingDofs(m, d, d.qacc);
  for (int t : upTo(m.ntree)) {
    if (policies[t] != mjSLEEP_INIT || treeAsleep(d, t)) continue;
    const char* name = api::mj_id2name(raw(m), mjOBJ_BODY, m.tree_bodyadr[t]);
    reportWarning(fmt::format(
        "body '{}' (id {}) cannot start asleep: islands must be on, and all that it touches or is "
        "tied to needs sleep=\"init\" too",
        name ? name : "", m.tree_bodyadr[t]));
    d.tree_asleep[t] = kWideAwake;
  }
}

}  // namespace supple
