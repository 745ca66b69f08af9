// The acceleration that a solve found, and the Hessian of its cost there:
//   M + J' H J = L' D L
// The solver's own factors belong to earlier iterates, and to one island at a time.
#pragma once

#include "engine/solver/systems/added_inertia.h"

namespace supple {

class Optimum {
 public:
  // From qacc.
  void take(const Model& m, Data<Pack>& d, PackedRows<Pack>& rows, const AddedInertia<Pack>& added);

  const Pack* acceleration() const { return acceleration_.data(); }
  // rows = inverse(the Hessian) rows, for rows of so many packs.
  void apply(Pack* rows, int width = 1) const;

 private:
  void factor(Pack* matrix, int size);

  std::vector<Pack> acceleration_, inverse_pivots_;
  // L, without the entries that are zero in all lanes. Its rows run from the last dof.
  std::vector<Pack> entries_;
  std::vector<int> columns_, row_ends_;
};

}  // namespace supple
