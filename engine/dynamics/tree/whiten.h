// Y = J L^-1 D^-1/2 for one sparse row J, so that J M^-1 J' = Y Y'. It costs only the row's own
// ancestors, whatever the size of the model. A Value can be a Quad, for four rows with the same
// columns.
#pragma once

#include <functional>

#include "engine/data/workspace.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {

template <class Value, Scalar T = double>
class WhitenerOf {
 public:
  struct Row {
    const int* columns;
    const Value* values;
    int size;
  };

  WhitenerOf(const Model& m, const Data<T>& d, Scratch& scratch)
      : m_(m),
        d_(d),
        dense_(scratch.filled<Value>(m.nv, Value{})),
        listed_(scratch.filled<bool>(m.nv)),
        columns_(scratch.array<int>(m.nv)),
        values_(scratch.array<Value>(m.nv)) {}

  void add(int dof, const Value& value) {
    dense_[dof] += value;
    if (listed_[dof]) return;
    for (int k : run(m_.M_rowadr[dof], m_.M_rownnz[dof])) {
      if (!std::exchange(listed_[m_.M_colind[k]], true)) columns_[size_++] = m_.M_colind[k];
    }
  }

  // Whitens what was added. The result lasts until the next add.
  Row finish() {
    if (!std::is_sorted(columns_, columns_ + size_)) std::sort(columns_, columns_ + size_);
    for (int position : downFrom(size_)) {
      const int dof = columns_[position];
      const Value value = std::exchange(dense_[dof], Value{});
      listed_[dof] = false;
      for (int k : run(m_.M_rowadr[dof], m_.M_rownnz[dof] - 1)) {
        dense_[m_.M_colind[k]] -= d_.qLD[k] * value;
      }
      values_[position] = value * sqrt(d_.qLDiagInv[dof]);
    }
    return {columns_, values_, std::exchange(size_, 0)};
  }

  // J M^-1 J' of what was added.
  T inverseInertia() {
    const Row row = finish();
    T sum = 0.0;
    for (int k : upTo(row.size)) sum += square(row.values[k]);
    return sum;
  }

 private:
  const Model& m_;
  const Data<T>& d_;
  Value* dense_;
  bool* listed_;
  int* columns_;
  Value* values_;
  int size_ = 0;
};

using Whitener = WhitenerOf<double>;

}  // namespace supple
