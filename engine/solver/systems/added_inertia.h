// What lanes add to the inertia of the rigid bodies, for the solver's metric: the armature of
// tendons, and the damping and stiffness that a step takes implicitly. It is symmetric.
//
// The diagonal costs the solver nothing. A lane that has any other entry needs a JointFactor.
#pragma once

#include "engine/constraint/sinks/packed_rows.h"
#include "engine/dynamics/tendon/armature.h"
#include "engine/math/scalar/vanishing.h"

namespace supple {

template <class T>
class AddedInertia {
 public:
  AddedInertia(const Model& m, PackedRows<T>& rows)
      : m_(m), rows_(rows), fits_(m.nv <= kMostDofsInSet) {
    diagonal_.reserve(m.nv);
    if (!fits_) return;
    columns_.reserve(m.nv);
    below_.reserve(indexOf(static_cast<int>(m.nv), 0));
  }

  // With the armature of the tendons alone, at the data's pose.
  AddedInertia& restart(const Data<T>& d) {
    empty_ = true;
    couples_ = everywhere<T>(false);
    forEachTendonInertia(m_, d, [&](int dof, int k, T value) { add(dof, m_.M_colind[k], value); });
    return *this;
  }

  // To the entry of two dofs, and to its mirror image. It joins their islands.
  void add(int i, int j, T value) {
    if (empty_) [[unlikely]]
      start();
    if (i == j) {
      diagonal_[i] += value;
      return;
    }
    if (vanishes(value)) return;
    const MaskOf<T> lanes = kSloped<T> ? everywhere<T>(true) : value != 0.0;
    couples_ = couples_ || lanes;
    if (!fits_) return;
    const int dofs[] = {std::min(i, j), std::max(i, j)};
    if (m_.dof_treeid[i] != m_.dof_treeid[j]) rows_.joinTrees(lanes, dofs);
    T& entry = below_[indexOf(dofs[1], dofs[0])];
    const DofSet column = DofSet{1} << dofs[0];
    entry = columns_[dofs[1]] & column ? entry + value : value;
    columns_[dofs[1]] |= column;
  }

  bool empty() const { return empty_; }
  // The rest is only for one that is not.
  T diagonal(int dof) const { return diagonal_[dof]; }
  // The lanes that have entries off the diagonal, and those of them that must take this step alone.
  MaskOf<T> couples() const { return couples_ && everywhere<T>(fits_); }
  MaskOf<T> unfit() const { return couples_ && everywhere<T>(!fits_); }

  // Of the entries left of the diagonal, those whose dofs are both among `dofs`.
  DofSet columnsOf(int row, Counter<1> dofs) const {
    return columns_[row] >> *dofs.begin() << *dofs.begin();
  }
  // Calls visit(row, column, entry) for them.
  template <class Visit>
  void forEachCoupling(Counter<1> dofs, Visit visit) const {
    if (!any(couples())) return;
    for (int i : dofs)
      forEachBit(columnsOf(i, dofs), [&](int j) { visit(i, j, below_[indexOf(i, j)]); });
  }

  // total += those entries times x
  void addCouplings(Counter<1> dofs, const T* x, T* total) const {
    forEachCoupling(dofs, [&](int i, int j, T entry) {
      total[i] += entry * x[j];
      total[j] += entry * x[i];
    });
  }

 private:
  static int indexOf(int row, int column) { return row * (row - 1) / 2 + column; }

  [[gnu::noinline]] void start() {
    empty_ = false;
    diagonal_.assign(m_.nv, T(0.0));
    if (!fits_) return;
    columns_.assign(m_.nv, 0);
    below_.resize(indexOf(static_cast<int>(m_.nv), 0));
  }

  const Model& m_;
  PackedRows<T>& rows_;
  const bool fits_;
  bool empty_ = true;
  MaskOf<T> couples_ = everywhere<T>(false);
  std::vector<T> diagonal_, below_;
  std::vector<DofSet> columns_;
};

}  // namespace supple
