// Jacobians are not stored: these walk from a body to the root and combine rows of cdof.
#pragma once

#include <algorithm>
#include <span>

#include "engine/dynamics/tree/kinematics.h"

namespace supple {

// How many dofs move a body.
inline int chainLength(const Model& m, int body) {
  const int last = lastDof(m, body);
  return last < 0 ? 0 : m.D_diag[last] + 1;
}

// Those dofs, ascending.
inline std::span<const int> chainOf(const Model& m, int body) {
  const int last = lastDof(m, body);
  if (last < 0) return {};
  return {m.D_colind + m.D_rowadr[last], static_cast<size_t>(m.D_diag[last] + 1)};
}

// Calls visit(dof) for each dof that moves a body, deepest first.
template <class Visit>
void forEachDofMoving(const Model& m, int body, Visit visit) {
  for (int i = lastDof(m, body); i >= 0; i = m.dof_parentid[i]) visit(i);
}

// Calls visit(dof, side) for each dof that moves one body and not the other, in descending order.
// `side` is 0 for the first body and 1 for the second. Gives the deepest shared dof, or -1.
template <class Visit>
int forEachDofBetween(const Model& m, int body1, int body2, Visit visit) {
  int a = lastDof(m, body1), b = lastDof(m, body2);
  while (a != b) {
    if (a > b) {
      visit(a, 0);
      a = m.dof_parentid[a];
    } else {
      visit(b, 1);
      b = m.dof_parentid[b];
    }
  }
  return a;
}

// Calls visit(dof) for each dof that moves either body, in descending order.
template <class Visit>
void forEachDofMovingEither(const Model& m, int body1, int body2, Visit visit) {
  const int shared = forEachDofBetween(m, body1, body2, [&](int i, int) { visit(i); });
  for (int i = shared; i >= 0; i = m.dof_parentid[i]) visit(i);
}

// Adds the joint forces of a spatial force on a body.
template <Scalar T>
void applyToBody(const Model& m, const Data<T>& d, int body, const Force<T>& force, T* qfrc) {
  forEachDofMoving(m, body, [&](int i) { qfrc[i] += dot(d.cdof[i], force); });
}

// Adds the joint forces of one spatial force per body, which it overwrites with subtree sums.
template <Scalar T>
void applyToBodies(const Model& m, const Data<T>& d, Force<T>* forces, T* qfrc) {
  for (int b : leavesToRoot(m)) {
    const Force<T> force = forces[b];
    for (int i : dofsOf(m, b)) qfrc[i] += dot(d.cdof[i], force);
    forces[m.body_parentid[b]] += force;
  }
}

// The spatial form of a force and a torque that act on a body at a world point.
template <Scalar T>
Force<T> forceAt(const Model& m, const Data<T>& d, int body, const Vec3<T>& point,
                 const Vec3<T>& force, const Vec3<T>& torque = {}) {
  return Force<T>::acting(offsetIn(m, d, body, point), force, torque);
}

// xfrc_applied of one body.
template <Scalar T>
Force<T> userForce(const Model& m, const Data<T>& d, int body) {
  const T* wrench = d.xfrc_applied[body].data();
  return forceAt(m, d, body, d.xipos[body], Vec3<T>::load(wrench), Vec3<T>::load(wrench + 3));
}

// A sparse row over the dofs, with ascending columns.
template <Scalar T>
struct SparseRow {
  const int* columns;
  const T* values;
  int size;

  T dot(const T* dense) const {
    T sum = 0.0;
    for (int k : upTo(size)) sum += values[k] * dense[columns[k]];
    return sum;
  }
  void addTo(T* dense, T factor) const {
    for (int k : upTo(size)) dense[columns[k]] += values[k] * factor;
  }
};

template <Scalar T>
SparseRow<T> tendonRow(const Model& m, const Data<T>& d, int tendon) {
  const int start = m.ten_J_rowadr[tendon];
  return {m.ten_J_colind + start, d.ten_J + start, m.ten_J_rownnz[tendon]};
}

template <Scalar T>
SparseRow<T> momentRow(const Data<T>& d, int output) {
  const int start = d.moment_rowadr[output];
  return {d.moment_colind + start, d.actuator_moment + start, d.moment_rownnz[output]};
}

}  // namespace supple
