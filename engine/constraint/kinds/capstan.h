// Friction at the bends of a tendon. A bend resists the slip S qvel of the tendon over it, with the
// S of dynamics/tendon/bends.h, and has no C. The bends of one tendon bound each other's forces, so
// they are one block, with the law of capstan_law.h.
#pragma once

#include "engine/constraint/block.h"
#include "engine/constraint/capstan_law.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/tendon/bends.h"

namespace supple {

// The bends that turn the tendon in any world.
template <Scalar T>
struct BendsBlock {
  int tendon;
  SoftnessOf<T> softness;
  std::span<const int> dofs;
  int count = 0;
  int bends[kMostBends];
  const T* jacobians[kMostBends];
  T inverse_inertia[kMostBends];
};

struct Capstans {
  static constexpr int kDisabledBy = mjDSBL_FRICTIONLOSS;

  static void budget(const Model& m, const WorldData& /*d*/, RowBudget& room) {
    room.rows += m.ncap;
    room.entries += m.nJtenslip;
  }

  template <Scalar T>
  static void emit(const Model& m, const Data<T>& d, auto& sink) {
    if (m.ncap == 0) return;
    for (int t : upTo(m.ntendon)) {
      if (m.tendon_capnum[t] == 0 || m.ten_J_rownnz[t] == 0 || tendonAsleep(m, d, t)) continue;
      if (const BendsBlock<T> block = blockOf(m, d, t); block.count > 0) sink.add(block);
    }
  }

 private:
  template <Scalar T>
  [[gnu::noinline]] static BendsBlock<T> blockOf(const Model& m, const Data<T>& d, int t) {
    const auto& own = parameters(m, d);
    const int* dofs = m.ten_J_colind + m.ten_J_rowadr[t];
    BendsBlock<T> block{t,
                        SoftnessOf<T>::ofFriction(m, own, own.tendon_solref_fri[t].data(),
                                                  own.tendon_solimp_fri[t].data()),
                        {dofs, dofs + m.ten_J_rownnz[t]}};
    for (int bend : run(m.tendon_capadr[t], m.tendon_capnum[t])) {
      if (!any(d.cap_beta[bend] > 0.0)) continue;
      const T* slip = slipValues(m, d, t, bend);
      T inverse_inertia = 0.0;
      for (int k : upTo(m.ten_J_rownnz[t]))
        inverse_inertia += square(slip[k]) * own.dof_invweight0[dofs[k]];
      block.bends[block.count] = bend;
      block.jacobians[block.count] = slip;
      block.inverse_inertia[block.count++] = inverse_inertia;
    }
    return block;
  }
};

}  // namespace supple
