// The limits of joints and tendons. For a hinge, a slide or a tendon at x, each end of the range
// has
//   C = x - low  or  high - x >= margin      J = dx/dq  or  -dx/dq
// A ball joint that has turned by the angle a about the unit axis u has
//   C = high - a >= margin                   J = -u
#pragma once

#include "engine/constraint/block.h"
#include "engine/data/extensions.h"
#include "engine/data/parameters.h"
#include "engine/data/quirks.h"
#include "engine/data/sleep.h"

namespace supple {

struct Limits {
  static constexpr int kDisabledBy = mjDSBL_LIMIT;

  static void budget(const Model& m, const WorldData& /*d*/, RowBudget& room) {
    room.add(2 * m.njnt, 2);
    room.rows += 2 * m.ntendon;
    room.entries += 2 * m.nJten;
  }

  template <Scalar T>
  static void emit(const Model& m, const Data<T>& d, auto& sink) {
    for (int j : upTo(m.njnt)) {
      if (!m.jnt_limited[j] || bodyAsleep(d, m.jnt_bodyid[j])) continue;
      if (m.jnt_type[j] == mjJNT_BALL) {
        emitBall(m, d, j, sink);
      } else if (m.jnt_type[j] != mjJNT_FREE) {
        emitJoint(m, d, j, sink);
      }
    }
    for (int t : upTo(m.ntendon)) {
      if (m.tendon_limited[t] && m.ten_J_rownnz[t] > 0 && !tendonAsleep(m, d, t))
        emitTendon(m, d, t, sink);
    }
  }

 private:
  // How far a coordinate may travel in a step. `speed` is called only if that is needed.
  template <Scalar T>
  static T lookahead(const Model& m, const Data<T>& d, auto speed) {
    constexpr double kAcceleration = 500;  // in rad/s^2 or m/s^2, which few joints exceed
    if (!needs(m, kLookahead)) return 0.0;
    return timestep(m, d) * (2.0 * speed() + kAcceleration * timestep(m, d));
  }

  // Calls visit(C, sign of J, where C is less than `reach`) for each end that is so near anywhere.
  // Lanes that are near opposite ends share one row, and the second is for those near both.
  template <Scalar T, class Visit>
  static void forEachEndNear(T x, const std::array<T, 2>& range, T reach, Visit visit) {
    const T to_low = x - range[0];
    const T to_high = range[1] - x;
    const MaskOf<T> low = to_low < reach;
    const MaskOf<T> high = to_high < reach;
    if (!any(low || high)) return;
    T distance = select(low, to_low, to_high);
    T sign = select(low, T(1.0), T(-1.0));
    MaskOf<T> near = low || high;
    for (int row = 0; row < 2 && any(near); row++) {
      visit(distance, sign, near);
      distance = to_high;
      sign = -1.0;
      near = low && high;
    }
  }

  template <Scalar T>
  [[gnu::always_inline]] static SoftnessOf<T> softnessOf(const Model& m, const auto& own,
                                                         const auto& solref, const auto& solimp,
                                                         T violation) {
    const SoftnessOf<T> asked(m, own, solref.data(), solimp.data(), violation);
    return asked.withoutRebound(m, own.opt.timestep, solref.data());
  }

  template <Scalar T>
  static Block<T> jointBlock(const Model& m, const Data<T>& d, int j, T distance, MaskOf<T> near) {
    const auto& own = parameters(m, d);
    const T margin = own.jnt_margin[j];
    return {.type = mjCNSTR_LIMIT_JOINT,
            .id = j,
            .present = near,
            .position = {distance},
            .margin = margin,
            .inverse_inertia = {own.dof_invweight0[m.jnt_dofadr[j]]},
            .softness = softnessOf(m, own, own.jnt_solref[j], own.jnt_solimp[j], distance - margin),
            .bounds = ForceBounds<T>::pushing()};
  }

  template <Scalar T>
  static void emitJoint(const Model& m, const Data<T>& d, int j, auto& sink) {
    const int dof = m.jnt_dofadr[j];
    const auto& own = parameters(m, d);
    const T reach = own.jnt_margin[j] + lookahead(m, d, [&] { return abs(d.qvel[dof]); });
    forEachEndNear(d.qpos[m.jnt_qposadr[j]], own.jnt_range[j], reach,
                   [&](T distance, T sign, MaskOf<T> near) {
                     sink.add(jointBlock(m, d, j, distance, near), DofJacobian<T>{dof, sign});
                   });
  }

  template <Scalar T>
  static void emitBall(const Model& m, const Data<T>& d, int j, auto& sink) {
    const int dof = m.jnt_dofadr[j];
    const auto& own = parameters(m, d);
    const T reach =
        own.jnt_margin[j] + lookahead(m, d, [&] { return norm(Vec3<T>::load(d.qvel + dof)); });
    const Vec3<T> turn = toRotationVector(normalized(Quat<T>::load(d.qpos + m.jnt_qposadr[j])));
    const T distance = max(own.jnt_range[j][0], own.jnt_range[j][1]) - norm(turn);
    if (!any(distance < reach)) return;
    const int dofs[3] = {dof, dof + 1, dof + 2};
    T axis[3];
    normalized(turn).store(axis);
    sink.add(jointBlock(m, d, j, distance, distance < reach), SparseJacobian<T>{dofs, axis, -1.0});
  }

  // Under implicit stiffness, a rope that is slack by a hair must still hold, so the nearer end
  // always has a row. With sleep it must be nearer, since a row keeps its trees in one island.
  template <Scalar T>
  static T slackReach(const Model& m, const Data<T>& d, int t) {
    constexpr double kShareOfRange = 0.5;
    constexpr double kShareWithSleep = 0.02;
    if (!needs(m, kImplicitStiffness)) return -INFINITY;
    if (hasQuirk(m.opt, quirk::kDiscreteSaturatesAtStart)) return -INFINITY;
    const auto [shortest, longest] = parameters(m, d).tendon_range[t];
    return (enabled(m, mjENBL_SLEEP) ? kShareWithSleep : kShareOfRange) * (longest - shortest);
  }

  template <Scalar T>
  static void emitTendon(const Model& m, const Data<T>& d, int t, auto& sink) {
    const SparseRow<T> gradient = tendonRow(m, d, t);
    const auto& own = parameters(m, d);
    const T margin = own.tendon_margin[t];
    const T reach = max(margin, slackReach(m, d, t)) +
                    lookahead(m, d, [&] { return abs(gradient.dot(d.qvel)); });
    forEachEndNear(
        d.ten_length[t], own.tendon_range[t], reach, [&](T distance, T sign, MaskOf<T> near) {
          const Block<T> block{.type = mjCNSTR_LIMIT_TENDON,
                               .id = t,
                               .present = near,
                               .position = {distance},
                               .margin = margin,
                               .inverse_inertia = {own.tendon_invweight0[t]},
                               .softness = softnessOf(m, own, own.tendon_solref_lim[t],
                                                      own.tendon_solimp_lim[t], distance - margin),
                               .bounds = ForceBounds<T>::pushing(),
                               .tendons = {t, -1}};
          sink.add(block, jacobianOf(gradient, sign));
        });
  }
};

}  // namespace supple
