// The joint-space inertia matrix M. Row i stores the ancestors of dof i in ascending order, then
// the diagonal. The row of an ancestor is thus a prefix of its descendant's.
#pragma once

#include "engine/base/arena.h"
#include "engine/data/view.h"

namespace supple {

struct BodyRun;

// crb, and M without the tendons' armature.
template <Scalar T>
void compositeInertia(const Model& m, Data<T>& d);
template <Scalar T>
void composeRun(const Model& m, Data<T>& d, const BodyRun& bodies);

template <Scalar T>
void addTendonInertia(const Model& m, Data<T>& d);

// qLD and qLDiagInv.
void factorInertia(const Model& m, WorldData& d);

// All three, in one visit to each tree if no tendon has armature.
void makeFactoredInertia(const Model& m, WorldData& d);

// Factors a matrix with M's pattern as L'DL, over the dofs of whole trees. `factor` may be the
// matrix itself. A pivot below `least_pivot` is raised to it. Gives a dof where one was, or -1.
template <Scalar T>
int factorTree(const Model& m, const T* matrix, T* factor, T* inverse_diagonal, int first_dof,
               int dof_count, double least_pivot, Arena& arena);

// Overwrites x with (L'DL)^-1 x, over the dofs of whole trees.
template <Scalar T>
void solveTree(const Model& m, const T* factor, const T* inverse_diagonal, T* x, int first_dof,
               int dof_count);

template <Scalar T>
void solveInertia(const Model& m, const Data<T>& d, T* x) {
  solveTree(m, d.qLD, d.qLDiagInv, x, 0, static_cast<int>(m.nv));
}

// result = matrix x, for a symmetric matrix with M's pattern.
template <Scalar T>
void multiplyTrees(const Model& m, const T* matrix, const T* x, T* result, Counter<1> dofs);
template <Scalar T>
void multiplyTree(const Model& m, const T* matrix, const T* x, T* result) {
  multiplyTrees(m, matrix, x, result, upTo(m.nv));
}

inline int diagonalOf(const Model& m, int dof) { return m.M_rowadr[dof] + m.M_rownnz[dof] - 1; }

}  // namespace supple
