// About the most force that a row of an island could need, to bear what is applied to the island
// and to accelerate it. Rows that push much harder are pushing against each other.
#pragma once

#include "engine/data/parameters.h"
#include "engine/data/workspace.h"

namespace supple {

// `islands` has each tree's, and is null if all count as one. The work is done when first asked for.
template <Scalar T, class Island = std::conditional_t<kOneWorld<T>, int, T>>
class IslandLoads {
 public:
  IslandLoads(const Model& m, const Data<T>& d, const Island* islands, Arena& arena)
      : m_(m), d_(d), islands_(islands), arena_(arena) {}

  T of(int tree) {
    if (!loads_) measure();
    Load load;
    if constexpr (kOneWorld<T>) {
      load = loads_[placeOf(tree)];
    } else {
      for (int t : upTo(m_.ntree)) {
        const MaskOf<T> apart = islands_[t] != islands_[tree];
        load.applied += select(apart, T(0.0), loads_[t].applied);
        load.inertial = max(load.inertial, select(apart, T(0.0), loads_[t].inertial));
      }
    }
    return 3.0 * load.applied + 2.0 * load.inertial;
  }

 private:
  struct Load {
    T applied = 0.0, inertial = 0.0;  // a sum, and the greatest
  };

  // In one world that of its island, and in lanes its own.
  int placeOf(int tree) const {
    if constexpr (kOneWorld<T>) return islands_ ? islands_[tree] + 1 : 0;
    return tree;
  }

  // A torque counts as the force at its dof's radius of gyration.
  [[gnu::noinline]] void measure() {
    const auto& own = parameters(m_, d_);
    loads_ = arena_.array<Load>(m_.ntree + 1);
    std::fill_n(loads_, m_.ntree + 1, Load{});
    for (int i : upTo(m_.nv)) {
      const T mobility = max(own.dof_invweight0[i], kTiny);
      const T per_radius = sqrt(max(mobility * own.body_subtreemass[m_.dof_bodyid[i]], 1.0));
      Load& load = loads_[placeOf(m_.dof_treeid[i])];
      load.applied += per_radius * abs(d_.qfrc_smooth[i]);
      load.inertial = max(load.inertial, per_radius * abs(d_.qacc[i]) / mobility);
    }
  }

  const Model& m_;
  const Data<T>& d_;
  const Island* const islands_;
  Arena& arena_;
  Load* loads_ = nullptr;
};

}  // namespace supple
