// About the most force that a row of an island could need, to bear what is applied to the island
// and to accelerate it. Rows that push much harder are pushing against each other.
#pragma once

#include "engine/data/parameters.h"
#include "engine/data/workspace.h"

namespace supple {

// Radians in a step. A body that tumbles faster is more than the step can follow.
constexpr double kFastTurn = 0.25;

template <Scalar T>
struct IslandLoad {
  // A torque counts as the force at its dof's radius of gyration.
  [[gnu::noinline]] static IslandLoad ofTree(const Model& m, const Data<T>& d, int tree) {
    const auto& own = parameters(m, d);
    IslandLoad load;
    for (int i : run(m.tree_dofadr[tree], m.tree_dofnum[tree])) {
      const T mobility = max(own.dof_invweight0[i], kTiny);
      const T per_radius = sqrt(max(mobility * own.body_subtreemass[m.dof_bodyid[i]], 1.0));
      load.applied += per_radius * abs(d.qfrc_smooth[i]);
      load.inertial = max(load.inertial, per_radius * abs(d.qacc[i]) / mobility);
      const int j = m.dof_jntid[i];
      if (m.jnt_type[j] == mjJNT_BALL || i >= m.jnt_dofadr[j] + 3)
        load.spin = max(load.spin, abs(d.qvel[i]));
    }
    return load;
  }

  void add(const IslandLoad& other, MaskOf<T> lanes) {
    applied += select(lanes, other.applied, T(0.0));
    inertial = max(inertial, select(lanes, other.inertial, T(0.0)));
    spin = max(spin, select(lanes, other.spin, T(0.0)));
  }
  T mostForce() const { return 3.0 * applied + 2.0 * inertial; }
  // There is no steady load while a body tumbles fast.
  T mostSteadyForce(T h) const { return select(h * spin > kFastTurn, T(0.0), mostForce()); }

  T applied = 0.0;               // a sum
  T inertial = 0.0, spin = 0.0;  // the greatest
};

// `islands` has each tree's, and is null if all count as one. The work is done when first asked
// for.
template <Scalar T, class Island = std::conditional_t<kOneWorld<T>, int, T>>
class IslandLoads {
 public:
  IslandLoads(const Model& m, const Data<T>& d, const Island* islands, Arena& arena)
      : m_(m), d_(d), islands_(islands), loads_(arena.array<IslandLoad<T>>(m.ntree + 1)) {}

  T of(int tree) {
    if (!std::exchange(is_measured_, true)) measure();
    if constexpr (kOneWorld<T>) {
      return loads_[placeOf(tree)].mostSteadyForce(timestep(m_, d_));
    } else {
      IslandLoad<T> load;
      for (int t : upTo(m_.ntree)) load.add(loads_[t], !(islands_[t] != islands_[tree]));
      return load.mostSteadyForce(timestep(m_, d_));
    }
  }

 private:
  // In one world that of its island, and in lanes its own.
  int placeOf(int tree) const {
    if constexpr (kOneWorld<T>) return islands_ ? islands_[tree] + 1 : 0;
    return tree;
  }

  void measure() {
    std::fill_n(loads_, m_.ntree + 1, IslandLoad<T>{});
    for (int t : upTo(m_.ntree))
      loads_[placeOf(t)].add(IslandLoad<T>::ofTree(m_, d_, t), everywhere<T>(true));
  }

  const Model& m_;
  const Data<T>& d_;
  const Island* const islands_;
  IslandLoad<T>* const loads_;
  bool is_measured_ = false;
};

}  // namespace supple
