// Equalities, in the order of their ids. attachment.h, coupling.h and flex_equality.h have their
// geometry.
#pragma once

#include "engine/constraint/block.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/constraint/kinds/coupling.h"
#include "engine/constraint/kinds/flex_equality.h"
#include "engine/constraint/rows.h"
#include "engine/data/sleep.h"
#include "engine/data/workspace.h"

namespace supple {

struct Equalities {
  static constexpr int kDisabledBy = mjDSBL_EQUALITY;

  static void budget(const Model& m, const WorldData& d, RowBudget& room) {
    for (int e : upTo(m.neq)) {
      if (isAttachment(m.eq_type[e])) {
        room.add(6, chainLength(m, attachedBody(m, e, 0)) + chainLength(m, attachedBody(m, e, 1)));
      } else if (isFlexEquality(m.eq_type[e])) {
        budgetFlexEquality(m, e, room);
      } else {
        room.add(1, Coordinate(m, d, e, m.eq_obj1id[e]).gradient.size +
                        Coordinate(m, d, e, m.eq_obj2id[e]).gradient.size);
      }
    }
  }

  template <Scalar T>
  static void emit(const Model& m, const Data<T>& d, auto& sink) {
    for (int e : upTo(m.neq)) {
      const MaskOf<T> active = isEqualityActive(d, e);
      if (!any(active)) continue;
      if (m.eq_type[e] == mjEQ_CONNECT) {
        emitAttachment<3>(m, d, e, active, sink);
      } else if (m.eq_type[e] == mjEQ_WELD) {
        emitAttachment<6>(m, d, e, active, sink);
      } else if (!isFlexEquality(m.eq_type[e])) {
        emitCoupling(m, d, e, active, sink);
      } else if constexpr (kOneWorld<T>) {
        addFlexEquality(m, d, e, sink);
      }
    }
  }

  // The public rows are made before the velocities are known. Once they are, this calls
  // visit(row, bias) for each row that emit gives one.
  template <class Visit>
  static void forEachBias(const Model& m, const WorldData& d, Visit visit) {
    for (int r = 0; r < d.ne; r += blockSize(d, r)) {
      if (!isAttachment(m.eq_type[d.efc_id[r]])) continue;
      const Motion<double> bias = Attachment(m, d, d.efc_id[r]).bias(m, d);
      for (int i : upTo(blockSize(d, r))) visit(r + i, Attachment::row(bias, i));
    }
  }

 private:
  template <Scalar T>
  static SoftnessOf<T> softnessOf(const Model& m, const Data<T>& d, int e, T violation) {
    const auto& own = parameters(m, d);
    return {m, own, own.eq_solref[e].data(), own.eq_solimp[e].data(), violation};
  }

  // An equality that was switched on between two rings of sleeping trees gets rows, and wakes them.
  template <Scalar T>
  static bool sleepsAsOne(const Model& m, const Data<T>& d, std::span<const int> dofs) {
    if constexpr (kOneWorld<T>) {
      return anyAsleep(m, d) && std::ranges::all_of(dofs, [&](int i) {
               const int tree = m.dof_treeid[i];
               return treeAsleep(d, tree) && sleepTogether(m, d, m.dof_treeid[dofs[0]], tree);
             });
    } else {
      return false;
    }
  }

  template <int N, Scalar T>
  static void emitAttachment(const Model& m, const Data<T>& d, int e, MaskOf<T> active,
                             auto& sink) {
    const AttachmentOf<T> link(m, d, e);
    const auto [a, b] = link.bodies;
    Scratch scratch(d);
    const int most = chainLength(m, a) + chainLength(m, b);
    int* dofs = scratch.array<int>(most);
    T* values = scratch.array<T>(most * N);
    int first = most;
    link.forEachColumn(m, d, [&](int dof, const Motion<T>& rate) {
      first--;
      dofs[first] = dof;
      unrolled<N>([&](int i) { values[first * N + i] = link.row(rate, i); });
    });
    const SparseJacobian<T, N> jacobian{{dofs + first, dofs + most}, values + first * N};
    if (jacobian.dofs.empty()) return;
    if constexpr (kOneWorld<T>) {
      if (pairAsleep(d, a, b) && sleepsAsOne(m, d, jacobian.dofs)) return;
    }

    const Motion<T> residual = link.residual();
    const T distance = sqrt(squaredNorm(residual.linear) + squaredNorm(residual.angular));
    Block<T, N> block{.type = mjCNSTR_EQUALITY,
                      .id = e,
                      .present = active,
                      .softness = softnessOf(m, d, e, distance),
                      .bounds = ForceBounds<T>::none()};
    const auto& weights = parameters(m, d).body_invweight0;
    unrolled<N>([&](int i) {
      block.position[i] = link.row(residual, i);
      block.inverse_inertia[i] = weights[a][i / 3] + weights[b][i / 3];
    });
    sink.add(block, jacobian, [&](T* rows) {
      const Motion<T> bias = link.bias(m, d);
      unrolled<N>([&](int i) { rows[i] = link.row(bias, i); });
    });
  }

  template <Scalar T>
  static void emitCoupling(const Model& m, const Data<T>& d, int e, MaskOf<T> active, auto& sink) {
    const Coupling<T> coupling(m, d, e);
    const auto& [follower, leader, target] = coupling;
    Scratch scratch(d);
    const int most = follower.gradient.size + leader.gradient.size;
    int* merged = scratch.array<int>(most);
    const std::span<const int> dofs(
        merged, std::ranges::set_union(follower.columns(), leader.columns(), merged).out);
    if (dofs.empty() || sleepsAsOne(m, d, dofs)) return;

    T* values = scratch.array<T>(most);
    for (int k = 0, a = 0, b = 0; k < std::ssize(dofs); k++) {
      values[k] = 0.0;
      if (a < follower.gradient.size && follower.columns()[a] == dofs[k])
        values[k] = follower.gradient.values[a++];
      if (b < leader.gradient.size && leader.columns()[b] == dofs[k])
        values[k] -= target.slope * leader.gradient.values[b++];
    }
    const T error = coupling.residual();
    Block<T> block{.type = mjCNSTR_EQUALITY,
                   .id = e,
                   .present = active,
                   .position = {error},
                   .inverse_inertia = {follower.inverse_inertia + leader.inverse_inertia},
                   .softness = softnessOf(m, d, e, error),
                   .bounds = ForceBounds<T>::none()};
    if (m.eq_type[e] == mjEQ_TENDON) {
      block.tendons[0] = m.eq_obj1id[e];
      block.tendons[1] = m.eq_obj2id[e];
    }
    sink.add(block, SparseJacobian<T>{dofs, values});
  }
};

}  // namespace supple
