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

// As solveTree, and faster where rows are long.
void solveDeepTrees(const Model& m, const double* factor, const double* inverse_diagonal, double* x,
                    int first_dof, int dof_count);

// Whether the rows of some dofs are as long, on average, as those of the shortest deep chain.
inline bool areDeep(const Model& m, int first_dof, int dof_count) {
  return dof_count >= kLeastDeepDofs &&
         diagonalOf(m, first_dof + dof_count - 1) - m.M_rowadr[first_dof] >=
             dof_count * (kLeastDeepDofs / 2);
}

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
