// The inertia of tendons: M gains armature J'J, where its pattern has room.
#pragma once

#include "engine/data/sleep.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {

// Calls visit(row, index in M, what that entry gains).
template <Scalar T, class Visit>
void forEachTendonInertia(const Model& m, const Data<T>& d, Visit visit) {
  for (int t : upTo(m.ntendon)) {
    const T armature = tendonArmature(m, parameters(m, d), t);
    if (!any(armature != 0.0)) continue;
    const SparseRow<T> row = tendonRow(m, d, t);
    for (int a : upTo(row.size)) {
      const int i = row.columns[a];
      if (treeAsleep(d, m.dof_treeid[i])) continue;
      for (int b : upTo(a + 1)) {
        const int* stored = m.M_colind + m.M_rowadr[i];
        const int* found = std::lower_bound(stored, stored + m.M_rownnz[i], row.columns[b]);
        if (*found != row.columns[b]) continue;
        visit(i, static_cast<int>(found - m.M_colind), armature * row.values[a] * row.values[b]);
      }
    }
  }
}

}  // namespace supple
