// The factor of a deep tree's inertia, in a time that is linear in its entries.
#pragma once

#include "engine/data/workspace.h"
#include "engine/dynamics/tree/inertia.h"

namespace supple {

// Of fewer dofs, no tree is deep.
constexpr int kLeastDeepDofs = 64;

int factorDeepTrees(const Model& m, const WorldData& d, double scale, const double* matrix,
                    double* factor, double* inverse_diagonal, int first_dof, int dof_count,
                    double least_pivot);

// As factorTree, for a matrix that is likely to differ from `scale` M only on its diagonal.
template <Scalar T>
int factorLikeInertia(const Model& m, const Data<T>& d, double scale, const T* matrix, T* factor,
                      T* inverse_diagonal, int first_dof, int dof_count, double least_pivot) {
  if constexpr (kOneWorld<T>) {
    if (dof_count >= kLeastDeepDofs) {
      return factorDeepTrees(m, d, scale, matrix, factor, inverse_diagonal, first_dof, dof_count,
                             least_pivot);
    }
  }
  return factorTree<T>(m, matrix, factor, inverse_diagonal, first_dof, dof_count, least_pivot,
                       scratchArena(d));
}

}  // namespace supple
