// Equalities of joints or of tendons. The travel y of one from its reference is to follow a
// polynomial P of the travel x of another:
//   C = y - P(x)      J = dy/dq - P'(x) dx/dq
#pragma once

#include <span>

#include "engine/data/parameters.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/dual.h"

namespace supple {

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

template <Scalar T>
struct Coupling {
  Coupling(const Model& m, const Data<T>& d, int equality)
      : follower(m, d, equality, m.eq_obj1id[equality]),
        leader(m, d, equality, m.eq_obj2id[equality]) {
    for (int power : downFrom(5))
      target = target * Dual<T>(leader.travel, 1.0) + parameters(m, d).eq_data[equality][power];
  }

  T residual() const { return follower.travel - target.value; }

  Coordinate<T> follower, leader;
  Dual<T> target = 0.0;
};

template <Scalar T>
T couplingSlope(const Model& m, const Data<T>& d, int equality) {
  return Coupling(m, d, equality).target.slope;
}

}  // namespace supple
