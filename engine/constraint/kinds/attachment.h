// Connects and welds: two frames that are to coincide. With p1, p2 their origins, q1, q2 their
// orientations and w1, w2 their angular velocities,
//   C = p1 - p2                     J v = (velocity of p1) - (velocity of p2)
// and a weld, whose `length` turns an angle into a distance, has three more rows:
//   C = length vec(q2^-1 q1)        J v = length vec(q2^-1 (w1 - w2) q1) / 2
#pragma once

#include "engine/data/parameters.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {

inline bool isAttachment(int equality_type) {
  return equality_type == mjEQ_CONNECT || equality_type == mjEQ_WELD;
}

inline int attachedBody(const Model& m, int equality, int side) {
  const int id = (side ? m.eq_obj2id : m.eq_obj1id)[equality];
  return m.eq_objtype[equality] == mjOBJ_SITE ? m.site_bodyid[id] : id;
}

template <Scalar T>
struct AttachmentOf {
  // eq_data holds a connect's anchor in the first body, then in the second. A weld has them the
  // other way round, then the second body's orientation in the first, then the length.
  AttachmentOf(const Model& m, const Data<T>& d, int equality)
      : weld(m.eq_type[equality] == mjEQ_WELD), length(parameters(m, d).eq_data[equality][10]) {
    const T* data = parameters(m, d).eq_data[equality].data();
    for (int side : upTo(2)) {
      const int body = attachedBody(m, equality, side);
      bodies[side] = body;
      if (m.eq_objtype[equality] == mjOBJ_SITE) {
        const int site = (side ? m.eq_obj2id : m.eq_obj1id)[equality];
        points[side] = d.site_xpos[site];
        quats[side] = d.xquat[body] * parameters(m, d).site_quat[site];
      } else {
        points[side] =
            d.xpos[body] + d.xmat[body] * Vec3<T>::load(data + (weld == (side == 0) ? 3 : 0));
        quats[side] = weld && side == 0 ? d.xquat[body] * Quat<T>::load(data + 6) : d.xquat[body];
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
    while (std::max(next[0], next[1]) >= 0) {
      const int dof = std::max(next[0], next[1]);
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

  int rowCount() const { return weld ? 6 : 3; }

  // The rows are the linear part, and then the angular.
  static T row(const Motion<T>& motion, int i) { return motion[(i + 3) % 6]; }

  // What the forces of the rows do to one of the bodies.
  Force<T> forceOn(const Model& m, const Data<T>& d, int side, const T* row_forces) const {
    const Vec3<T> twist = weld ? Vec3<T>::load(row_forces + 3) : Vec3<T>{};
    const Vec3<T> moment = hasQuirk(m.opt, quirk::kRawWeldTorque) ? twist : torque(twist);
    return forceAt(m, d, bodies[side], points[side], Vec3<T>::load(row_forces), moment) *
           T(side ? -1.0 : 1.0);
  }

  Vec3<T> sandwich(const Quat<T>& q) const {
    return (quats[1].inverse() * q * quats[0]).vector() * (0.5 * length);
  }

  bool weld;
  T length;
  int bodies[2];
  Vec3<T> points[2];
  Quat<T> quats[2];
};

using Attachment = AttachmentOf<double>;

}  // namespace supple
