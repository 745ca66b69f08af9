#include "engine/solver/optimum.h"

#include "engine/constraint/rows.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/math/linear/factored_solve.h"
#include "engine/solver/systems/block_state.h"

namespace supple {
namespace {

int64_t startOf(int64_t row) { return row * (row + 1) / 2; }

// Adds J' H J of each block to the lower triangle of a matrix.
class RowHessians {
 public:
  RowHessians(const Model& m, const Data<Pack>& d, Pack* matrix, Scratch& scratch)
      : m_(m),
        d_(d),
        matrix_(matrix),
        dofs_(scratch.array<int>(m.nv)),
        columns_(scratch.array<Pack>(m.nv * kMostBlockRows)) {}

  void operator()(CapstanBlock<Pack>& /*block*/) {}  // which are never differentiated

  template <class Packed>
  void operator()(Packed& block) {
    constexpr int N = Packed::kRows;
    const int count = listColumns(block);
    BlockState<Packed> state;
    state.begin(block, everywhere<Pack>(true));
    for (int r : upTo(N)) {
      state.excess[r] = -block.reference[r];
      for (int k : upTo(count)) state.excess[r] += columns_[k * N + r] * d_.qacc[dofs_[k]];
    }
    state.respond(isPyramidal(m_));
    if (!any(state.hessian(0, 0) > 0.0)) return;
    for (int a : upTo(count)) {
      Pack weighted[N];
      unrolled<N>([&](int r) {
        weighted[r] = 0.0;
        unrolled<N>([&](int c) { weighted[r] += state.hessian(r, c) * columns_[a * N + c]; });
      });
      Pack* row = matrix_ + startOf(dofs_[a]);
      for (int b : upTo(a + 1)) {
        Pack sum = row[dofs_[b]];
        unrolled<N>([&](int r) { sum += weighted[r] * columns_[b * N + r]; });
        row[dofs_[b]] = sum;
      }
    }
  }

 private:
  // Each gives the number of dofs that the block moves.
  int listColumns(const DofBlock<Pack>& block) {
    dofs_[0] = block.dof;
    columns_[0] = block.sign;
    return 1;
  }
  template <int N>
  int listColumns(const BodyBlock<Pack, N>& block) {
    int count = 0;
    for (int dof : chainOf(m_, block.body)) {
      for (int r : upTo(N)) columns_[count * N + r] = dot(d_.cdof[dof], block.directions[r]);
      dofs_[count++] = dof;
    }
    return count;
  }
  template <int N>
  int listColumns(const CoupledBlock<Pack, N>& block) {
    int count = 0;
    for (int dof : upTo(m_.nv)) {
      if (!(block.dofs >> dof % kMostDofsInSet & 1)) continue;
      for (int r : upTo(N)) columns_[count * N + r] = block.jacobian[r * m_.nv + dof];
      dofs_[count++] = dof;
    }
    return count;
  }

  const Model& m_;
  const Data<Pack>& d_;
  Pack* matrix_;
  int* dofs_;
  Pack* columns_;
};

}  // namespace

void Optimum::take(const Model& m, Data<Pack>& d, PackedRows<Pack>& rows,
                   const AddedInertia<Pack>& added) {
  acceleration_.assign(d.qacc, d.qacc + m.nv);
  Scratch scratch(d);
  Pack* matrix = scratch.filled<Pack>(startOf(m.nv), 0.0);
  compositeInertia(m, d);
  for (int i : upTo(m.nv)) {
    for (int k : run(m.M_rowadr[i], m.M_rownnz[i])) matrix[startOf(i) + m.M_colind[k]] = d.M[k];
    if (!added.empty()) matrix[startOf(i) + i] += added.diagonal(i);
  }
  addTendonInertia(m, d);  // which `added` has too
  added.forEachCoupling(upTo(m.nv),
                        [&](int i, int j, Pack entry) { matrix[startOf(i) + j] += entry; });
  rows.forEachBlock(RowHessians(m, d, matrix, scratch));
  factor(matrix, static_cast<int>(m.nv));
}

// From the last dof, so that the trees make no fill.
void Optimum::factor(Pack* matrix, int size) {
  inverse_pivots_.resize(size);
  row_ends_.assign(size + 1, 0);
  entries_.resize(startOf(size));
  columns_.resize(startOf(size) + 1);
  int end = 0;
  for (int i : downFrom(size)) {
    const Pack* row = matrix + startOf(i);
    const Pack inverse = inverse_pivots_[i] = 1.0 / row[i];
    const int first = end;
    int* const listed = columns_.data();
    for (int j : upTo(i)) {
      listed[end] = j;
      end += any(row[j] != 0.0);
    }
    row_ends_[i] = end;
    const int count = end - first;
    const int* const columns = listed + first;
    Pack* const entries = entries_.data() + first;
    for (int a : upTo(count)) {
      const Pack entry = row[columns[a]];
      Pack* const target = matrix + startOf(columns[a]);
      entries[a] = entry * inverse;
      for (int b : upTo(a + 1)) target[columns[b]] -= entry * entries[b];
    }
  }
}

void Optimum::apply(Pack* rows, int width) const {
  const auto rowOf = [ends = row_ends_.data(), columns = columns_.data(),
                      entries = entries_.data()](int i) {
    return FactorRow{columns + ends[i + 1], entries + ends[i + 1], ends[i] - ends[i + 1]};
  };
  solveFactored(0, static_cast<int>(inverse_pivots_.size()), rowOf, inverse_pivots_.data(), rows,
                width);
}

}  // namespace supple
