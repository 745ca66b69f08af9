// Dry friction in a dof or a tendon. It resists the velocity J qvel, with J the unit row of the dof
// or the gradient of the tendon's length, by a force of at most `frictionloss`. It has no C.
#pragma once

#include "engine/constraint/block.h"
#include "engine/data/parameters.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {

struct DryFriction {
  static constexpr int kDisabledBy = mjDSBL_FRICTIONLOSS;

  static void budget(const Model& m, const WorldData& /*d*/, RowBudget& room) {
    room.add(m.nv, 1);
    room.rows += m.ntendon;
    room.entries += m.nJten;
  }

  template <Scalar T>
  static void emit(const Model& m, const Data<T>& d, auto& sink) {
    const auto& own = parameters(m, d);
    const auto blockOf = [&](mjtConstraint type, int id, T loss, T inverse_inertia,
                             const auto& solref, const auto& solimp) {
      return Block<T>{.type = type,
                      .id = id,
                      .present = loss > 0.0,
                      .position = {0.0},
                      .inverse_inertia = {inverse_inertia},
                      .softness = SoftnessOf<T>::ofFriction(m, own, solref.data(), solimp.data()),
                      .bounds = ForceBounds<T>::within(loss)};
    };
    for (int i : upTo(m.nv)) {
      const T loss = own.dof_frictionloss[i];
      if (!any(loss > 0.0) || treeAsleep(d, m.dof_treeid[i])) continue;
      sink.add(blockOf(mjCNSTR_FRICTION_DOF, i, loss, own.dof_invweight0[i], own.dof_solref[i],
                       own.dof_solimp[i]),
               DofJacobian<T>{i, 1.0});
    }
    for (int t : upTo(m.ntendon)) {
      const T loss = own.tendon_frictionloss[t];
      if (!any(loss > 0.0) || m.ten_J_rownnz[t] == 0 || tendonAsleep(m, d, t)) continue;
      Block<T> block = blockOf(mjCNSTR_FRICTION_TENDON, t, loss, own.tendon_invweight0[t],
                               own.tendon_solref_fri[t], own.tendon_solimp_fri[t]);
      block.tendons[0] = t;
      sink.add(block, jacobianOf(tendonRow(m, d, t)));
    }
  }
};

}  // namespace supple
