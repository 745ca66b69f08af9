// Runs of bodies that share no ancestor but the world, so that a thread can work on each alone.
#pragma once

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
      const int root = m.body_rootid[m.dof_bodyid[m.nv * k / parts]];
      return {root, std::lower_bound(m.dof_bodyid, m.dof_bodyid + m.nv, root) - m.dof_bodyid};
    };
    const auto [first, first_dof] = start(index);
    const auto [end, end_dof] = start(index + 1);
    return {first, end, first_dof, end_dof};
  }

  Counter<1> rootToLeaves() const { return {first, end}; }
  Counter<-1> leavesToRoot() const { return {end - 1, first - 1}; }
  Counter<1> dofs() const { return {first_dof, end_dof}; }

  // Of joints, geoms or the like, which are in the order of their `bodies`. Those of the world go
  // with the first run.
  Counter<1> owned(const Model& m, const int* bodies, long count) const {
    const auto startOf = [&](int body) {
      return body == m.nbody ? count : std::lower_bound(bodies, bodies + count, body) - bodies;
    };
    return {first == kWorld + 1 ? 0 : startOf(first), startOf(end)};
  }

  int first, end, first_dof, end_dof;
};

// Calls work(run) for runs that cover all bodies but the world.
template <Scalar T, class Work>
void forEachBodyRun(const Model& m, const Data<T>& d, const Work& work) {
  if constexpr (kOneWorld<T>) {
    constexpr int kLeastDofs = 48;
    const int parts = d.threadpool ? std::min<int>(threadCount(d), m.nv / kLeastDofs) : 1;
    if (parts > 1) [[unlikely]] {
      // The loop only marks the data as being in use by threads.
      return forEachInParallel(const_cast<State&>(d), parts, [&](int index) {
        if (const BodyRun run = BodyRun::part(m, index, parts); run.first < run.end) work(run);
      });
    }
  }
  work(BodyRun::all(m));
}

// Calls visit(first dof, count) for runs of trees that are awake, perhaps from several threads.
template <Scalar T, class Visit>
void shareAwakeRuns(const Model& m, const Data<T>& d, const Visit& visit) {
  forEachBodyRun(m, d, [&](const BodyRun& bodies) {
    forEachAwakeRun(m, d, [&](int first, int count) {
      const int from = std::max(first, bodies.first_dof);
      const int to = std::min(first + count, bodies.end_dof);
      if (from < to) visit(from, to - from);
    });
  });
}

// A body on the ground with no joints but slides along its own axes, such as a point of a flex.
inline bool isParticle(const Model& m, int body) { return m.body_simple[body] == 2; }

}  // namespace supple
