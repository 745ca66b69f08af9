#pragma once

#include "engine/data/view.h"

namespace supple {

// The joint forces that give the bodies `acceleration` (null for none) against gravity.
template <Scalar T>
void newtonEuler(const Model& m, const Data<T>& d, const T* acceleration, T* force);

// cvel, cdof_dot and qfrc_bias: the gravity and velocity-product forces of bodies and of tendons
// with armature.
template <Scalar T>
void velocitiesAndBias(const Model& m, Data<T>& d);

// Subtracts the velocity derivative of the bodies' bias force from qDeriv, for one tree.
template <Scalar T>
void subtractBiasDerivative(const Model& m, Data<T>& d, int tree);

// qDeriv's row i stores the ancestors of dof i, the diagonal, then its descendants.
// These find the two entries that couple a dof with an ancestor, or with itself.
inline int entryBelow(const Model& m, int dof, int ancestor) {
  return m.D_rowadr[dof] + m.D_diag[ancestor];
}
inline int entryAbove(const Model& m, int dof, int ancestor) {
  return m.D_rowadr[ancestor] + m.D_diag[ancestor] + dof - ancestor;
}
inline bool descendsFrom(const Model& m, int dof, int ancestor) {
  return dof >= ancestor && dof - ancestor < m.D_rownnz[ancestor] - m.D_diag[ancestor];
}

}  // namespace supple
