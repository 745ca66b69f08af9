// Runs of bodies that share no ancestor but the world, so that a thread can work on each alone.
#pragma once

#include "engine/base/prefetch.h"
#include "engine/data/parallel.h"
#include "engine/data/sleep.h"

namespace supple {

struct BodyRun {
  static BodyRun all(const Model& m) {
    return {kWorld + 1, static_cast<int>(m.nbody), 0, static_cast<int>(m.nv)};
  }

  // Part `index` of `parts`, which have about as many dofs each.
  static BodyRun part(const Model& m, int index, int parts) {
    const auto start = [&](int k) -> std::pair<int, int> {
      if (k == 0) return {kWorld + 1, 0};
      if (k == parts) return {m.nbody, m.nv};
      const int tree = m.dof_treeid[m.nv * k / parts], root = m.body_rootid[m.tree_bodyadr[tree]];
      if (root == m.tree_bodyadr[tree]) return {root, m.tree_dofadr[tree]};
      return {root, std::lower_bound(m.dof_bodyid, m.dof_bodyid + m.nv, root) - m.dof_bodyid};
    };
    const auto [first, first_dof] = start(index);
    const auto [end, end_dof] = start(index + 1);
    return {first, end, first_dof, end_dof};
  }

  Counter<1> rootToLeaves() const { return {first, end}; }
  Counter<-1> leavesToRoot() const { return {end - 1, first - 1}; }
  Counter<1> dofs() const { return {first_dof, end_dof}; }
  int dofCount() const { return end_dof - first_dof; }
  bool hasDof(int dof) const { return dof >= first_dof && dof < end_dof; }
  Counter<1> trees(const Model& m) const { return byDof(m, m.dof_treeid, m.ntree); }
  Counter<1> joints(const Model& m) const { return byDof(m, m.dof_jntid, m.njnt); }
  // Those of the world go with the first run.
  Counter<1> geoms(const Model& m) const {
    return byBody(m, m.body_geomadr, m.geom_bodyid, m.ngeom);
  }
  Counter<1> sites(const Model& m) const { return byBody(m, nullptr, m.site_bodyid, m.nsite); }

  // Of items that are in the order of the dofs, such as the entries of M. `starts` has each dof's.
  Counter<1> byDof(const Model& m, const int* starts, int64_t total) const {
    const auto startOf = [&](int dof) { return dof == m.nv ? total : starts[dof]; };
    return {startOf(first_dof), startOf(end_dof)};
  }

  // Of items that are in the order of their `bodies`. `starts` may be null, or have -1 for a body.
  Counter<1> byBody(const Model& m, const int* starts, const int* bodies, int64_t total) const {
    const auto startOf = [&](int body) -> int64_t {
      if (body == m.nbody) return total;
      if (starts && starts[body] >= 0) return starts[body];
      return std::lower_bound(bodies, bodies + total, body) - bodies;
    };
    return {first == kWorld + 1 ? 0 : startOf(first), startOf(end)};
  }

  // Each pass calls this once for each body.
  void pace() const {
    if (ahead) [[unlikely]]
      ahead->turn();
  }

  int first, end, first_dof, end_dof;
  ReadAhead* ahead = nullptr;
};

// So many dofs, with their bodies, stay in a core's cache from one pass over them to the next.
constexpr int kCachedDofs = 512;

struct Passes {
  int count = 1;  // that keep pace
  // Adds the arrays that they use of a run.
  void (*list)(const Model& m, const WorldData& d, const BodyRun& bodies,
               ReadAhead& ahead) = nullptr;
  int64_t most_dofs = kCachedDofs;  // in a run, as far as the trees allow
};

// Calls work(run) for runs that cover all bodies but the world.
template <Scalar T, class Work>
void forEachBodyRun(const Model& m, const Data<T>& d, const Work& work, const Passes& passes = {}) {
  if constexpr (kOneWorld<T>) {
    constexpr int64_t kLeastDofs = 48;
    const bool large = d.nv_awake > 4 * passes.most_dofs;
    if (large || (d.threadpool && m.nv >= 2 * kLeastDofs)) [[unlikely]] {
      const int64_t threads = std::min<int64_t>(threadCount(d), m.nv / kLeastDofs);
      const int64_t each = large ? 1 + m.nv / (threads * passes.most_dofs) : 1;
      const int parts = static_cast<int>(threads * each);
      return forEachInParallel(d, parts, [&](int index) {
        BodyRun run = BodyRun::part(m, index, parts);
        if (run.first == run.end) return;
        ReadAhead ahead;
        if (passes.list && (index + 1) % each != 0) {
          run.ahead = &ahead;
          passes.list(m, d, BodyRun::part(m, index + 1, parts), ahead);
          ahead.spreadOver(int64_t{passes.count} * (run.end - run.first));
        }
        work(run);
      });
    }
  }
  work(BodyRun::all(m));
}

// Calls visit(run) for the stretches of a run that lie between sleeping trees, and have dofs. Their
// parents may lie outside them.
template <Scalar T, class Visit>
void forEachAwakeStretch(const Model& m, const Data<T>& d, BodyRun bodies, Visit visit) {
  if (anyAsleep(m, d)) {
    for (int tree : bodies.trees(m)) {
      if (!treeAsleep(d, tree)) continue;
      const int body = m.tree_bodyadr[tree], dof = m.tree_dofadr[tree];
      if (bodies.first_dof < dof) visit(BodyRun{bodies.first, body, bodies.first_dof, dof});
      bodies.first = body + m.tree_bodynum[tree];
      bodies.first_dof = dof + m.tree_dofnum[tree];
    }
  }
  if (bodies.first_dof < bodies.end_dof) visit(bodies);
}

// A free body with no children but spring bones, whose own frame is that of its inertia. Its M is
// diagonal.
inline bool spinsAboutItsAxes(const Model& m, int body) {
  return m.body_simple[body] == 1 && m.body_dofnum[body] == 6 && m.body_jntnum[body] == 1 &&
         isZero(m.body_ipos[body]) && isIdentity(m.body_iquat[body]);
}

// A body on the ground with no joints but slides along its own axes, such as a point of a flex.
inline bool isParticle(const Model& m, int body) { return m.body_simple[body] == 2; }

}  // namespace supple
