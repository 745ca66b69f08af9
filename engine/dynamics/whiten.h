// Y = J L^-1 D^-1/2 for one sparse row J, so that J M^-1 J' = Y Y'. It costs only the row's own
// ancestors, whatever the size of the model.
#pragma once

#include <functional>

#include "engine/data/workspace.h"
#include "engine/dynamics/jacobian.h"

namespace supple {

class Whitener {
 public:
  Whitener(const Model& m, const State& d, Scratch& scratch)
      : m_(m),
        d_(d),
        dense_(scratch.filled<double>(m.nv)),
        listed_(scratch.filled<bool>(m.nv)),
        columns_(scratch.array<int>(m.nv)),
        values_(scratch.array<double>(m.nv)) {}

  void add(int dof, double value) {
    dense_[dof] += value;
    if (listed_[dof]) return;
    for (int k : run(m_.M_rowadr[dof], m_.M_rownnz[dof])) {
      if (!std::exchange(listed_[m_.M_colind[k]], true)) columns_[size_++] = m_.M_colind[k];
    }
  }

  // Whitens what was added. The result lasts until the next add.
  SparseRow<double> finish() {
    std::sort(columns_, columns_ + size_);
    for (int position : downFrom(size_)) {
      const int dof = columns_[position];
      const double value = std::exchange(dense_[dof], 0);
      listed_[dof] = false;
      for (int k : run(m_.M_rowadr[dof], m_.M_rownnz[dof] - 1)) {
        dense_[m_.M_colind[k]] -= d_.qLD[k] * value;
      }
      values_[position] = value * sqrt(d_.qLDiagInv[dof]);
    }
    return {columns_, values_, std::exchange(size_, 0)};
  }

  // J M^-1 J' of what was added.
  double inverseInertia() {
    const SparseRow<double> row = finish();
    double sum = 0;
    for (int k : upTo(row.size)) sum += square(row.values[k]);
    return sum;
  }

 private:
  const Model& m_;
  const State& d_;
  double* dense_;
  bool* listed_;
  int* columns_;
  double* values_;
  int size_ = 0;
};

}  // namespace supple
