// The geometry of equalities between bodies, joints and tendons.
#pragma once

#include <span>

#include "engine/data/parameters.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/dual.h"

namespace supple {

inline bool isAttachment(int equality_type) {
  return equality_type == mjEQ_CONNECT || equality_type == mjEQ_WELD;
}

inline int attachedBody(const Model& m, int equality, int side) {
  const int id = (side ? m.eq_obj2id : m.eq_obj1id)[equality];
  return m.eq_objtype[equality] == mjOBJ_SITE ? m.site_bodyid[id] : id;
}

// Two frames that are to coincide. The residual is the first's position less the second's, then,
// for a weld, the vector part of second^-1 first, scaled by a length.
template <Scalar T>
struct AttachmentOf {
  // eq_data holds a connect's anchor in the first body, then in the second. A weld has them the
  // other way round, then the second body's orientation in the first, then the length.
  AttachmentOf(const Model& m, const Data<T>& d, int equality)
      : weld(m.eq_type[equality] == mjEQ_WELD), length(m.eq_data[equality][10]) {
    const double* data = m.eq_data[equality].data();
    for (int side : upTo(2)) {
      const int body = bodies[side] = attachedBody(m, equality, side);
      if (m.eq_objtype[equality] == mjOBJ_SITE) {
        const int site = (side ? m.eq_obj2id : m.eq_obj1id)[equality];
        points[side] = d.site_xpos[site];
        quats[side] = d.xquat[body] * m.site_quat[site];
      } else {
        points[side] =
            d.xpos[body] + d.xmat[body] * Vec3d::load(data + (weld == (side == 0) ? 3 : 0));
        quats[side] = weld && side == 0 ? d.xquat[body] * Quatd::load(data + 6) : d.xquat[body];
      }
    }
  }

  Motion<T> residual() const {
    return {weld ? (quats[1].inverse() * quats[0]).vector() * length : Vec3<T>{},
            points[0] - points[1]};
  }

  // Calls visit(dof, the residual's rate) for each dof that moves either body, in descending order.
  template <class Visit>
  void forEachColumn(const Model& m, const Data<T>& d, Visit visit) const {
    int next[2] = {lastDof(m, bodies[0]), lastDof(m, bodies[1])};
    for (int dof; (dof = std::max(next[0], next[1])) >= 0;) {
      Motion<T> relative{};
      for (int side : upTo(2)) {
        if (next[side] != dof) continue;
        next[side] = m.dof_parentid[dof];
        const Vec3<T> velocity = d.cdof[dof].at(offsetIn(m, d, bodies[side], points[side]));
        relative += Motion<T>{d.cdof[dof].angular, velocity} * T(side ? -1.0 : 1.0);
      }
      if (weld) relative.angular = twistRate(relative.angular);
      visit(dof, relative);
    }
  }

  // The rate of the rotational residual, for an angular velocity of the first against the second.
  Vec3<T> twistRate(const Vec3<T>& spin) const { return sandwich(Quat<T>::of(0.0, spin)); }

  // The torque on the first body from the forces of the rotational rows: twistRate transposed.
  Vec3<T> torque(const Vec3<T>& row_forces) const {
    return (quats[1] * Quat<T>::of(0.0, row_forces) * quats[0].inverse()).vector() * (0.5 * length);
  }

  // The second derivative of the residual when qacc is zero. For the rotation, differentiate
  // second^-1 (w1 - w2) first / 2, where first' = w1 first / 2 and likewise second.
  Motion<T> bias(const Model& m, const Data<T>& d) const {
    const Motion<T> a = biasAcceleration(m, d, bodies[0]), b = biasAcceleration(m, d, bodies[1]);
    const Vec3<T> linear = pointAcceleration(m, d, bodies[0], points[0], a) -
                           pointAcceleration(m, d, bodies[1], points[1], b);
    if (!weld) return Motion<T>::translation(linear);
    const auto spinOf = [&](int side) { return Quat<T>::of(0.0, d.cvel[bodies[side]].angular); };
    const auto relative = Quat<T>::of(0.0, spinOf(0).vector() - spinOf(1).vector());
    return {twistRate(a.angular - b.angular) +
                (sandwich(relative * spinOf(0)) - sandwich(spinOf(1) * relative)) * 0.5,
            linear};
  }

  Vec3<T> sandwich(const Quat<T>& q) const {
    return (quats[1].inverse() * q * quats[0]).vector() * (0.5 * length);
  }

  bool weld;
  double length;
  int bodies[2];
  Vec3<T> points[2];
  Quat<T> quats[2];
};

using Attachment = AttachmentOf<double>;

// A joint or a tendon in a coupling. One that is absent stays at its reference.
template <Scalar T>
struct Coordinate {
  Coordinate(const Model& m, const Data<T>& d, int equality, int id) {
    static const T kOne = 1.0;
    if (id < 0) return;
    const auto& own = parameters(m, d);
    if (m.eq_type[equality] == mjEQ_JOINT) {
      travel = d.qpos[m.jnt_qposadr[id]] - own.qpos0[m.jnt_qposadr[id]];
      inverse_inertia = own.dof_invweight0[m.jnt_dofadr[id]];
      gradient = {m.jnt_dofadr + id, &kOne, 1};
    } else {
      travel = d.ten_length[id] - own.tendon_length0[id];
      inverse_inertia = own.tendon_invweight0[id];
      gradient = tendonRow(m, d, id);
    }
  }

  std::span<const int> columns() const {
    return {gradient.columns, gradient.columns + gradient.size};
  }

  T travel = 0.0, inverse_inertia = 0.0;
  SparseRow<T> gradient{nullptr, nullptr, 0};
};

// One coordinate that is to follow a polynomial of another.
template <Scalar T>
struct Coupling {
  Coupling(const Model& m, const Data<T>& d, int equality)
      : led(m, d, equality, m.eq_obj1id[equality]), leader(m, d, equality, m.eq_obj2id[equality]) {
    for (int power : downFrom(5))
      target = target * Dual<T>(leader.travel, 1.0) + m.eq_data[equality][power];
  }

  T residual() const { return led.travel - target.value; }

  Coordinate<T> led, leader;
  Dual<T> target = 0.0;
};

inline double couplingSlope(const Model& m, const WorldData& d, int equality) {
  return Coupling(m, d, equality).target.slope;
}

}  // namespace supple
