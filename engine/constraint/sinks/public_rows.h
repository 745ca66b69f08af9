// The sink of one world. It writes the efc_ arrays of mjData, in the room that the kinds asked for.
#pragma once

#include <span>

#include "engine/constraint/block.h"
#include "engine/constraint/rows.h"
#include "engine/data/workspace.h"
#include "engine/math/scalar/quad.h"

namespace supple {

[[gnu::always_inline]] inline void fillRows(double* first, auto rows, double value) {
  for (int i = 0; i < rows; i++) first[i] = value;
}

// For a row that is described, and is not one of a contact's directions of friction.
inline double complianceOfRow(const WorldData& d, int row) {
  return softnessOfRow(d, row).compliance(d.efc_diagA[row]);
}

template <Scalar T>
struct BendsBlock;

class PublicRows {
 public:
  // Where the Jacobian of a block goes.
  struct Entries {
    int first_row;
    double* values;
    int64_t stride;
    const int* places;  // where each listed column is stored in a row

    double& at(int row, int k) const { return values[row * stride + places[k]]; }
  };
  // Where a block starts, in the rows and in efc_J.
  struct Place {
    int row, entry;
  };

  PublicRows(const Model& m, WorldData& d, const RowBudget& budget, Scratch& scratch);

  // For the kinds. Velocities are not known yet, so a bias waits for referenceAcceleration.
  void add(const Block<double>& block, const DofJacobian<double>& jacobian) {
    constexpr double kOne = 1;
    add(block, SparseJacobian<double>{{&jacobian.dof, 1}, &kOne, jacobian.sign});
  }
  template <int N, class WriteBias = NoBias>
  void add(const Block<double, N>& block, const SparseJacobian<double, N>& jacobian,
           WriteBias /*write_bias*/ = {}) {
    Place next = claim({N, N * jacobian.dofs.size()});
    const Entries entries = fill(next, block.type, block.id, Exactly<N>(), jacobian.dofs);
    for (int i : upTo(N)) {
      const int row = entries.first_row + i;
      for (int k : upTo(std::ssize(jacobian.dofs))) entries.at(i, k) = jacobian.at(i, k);
      describe(row, block.position[i], block.margin, block.inverse_inertia[i], block.softness);
      countRow(row, block.type, block.bounds);
    }
    for (int tendon : block.tendons) {
      if (tendon >= 0 && d_.tendon_efcadr[tendon] < 0) d_.tendon_efcadr[tendon] = entries.first_row;
    }
  }

  void add(const BendsBlock<double>& block);

  // The rest is for contacts and flexes, whose many rows are written in place. The caller must set
  // every listed entry, and describe every row.
  Entries add(mjtConstraint type, int id, int rows, std::span<const int> columns);

  // The same in two parts, so that threads can fill what one of them has claimed.
  Place claim(const RowBudget& exact) {
    const Place first{d_.nefc, d_.nJ};
    d_.nefc += static_cast<int>(exact.rows);
    d_.nJ += static_cast<int>(sparse_ ? exact.entries : exact.rows * m_.nv);
    return first;
  }
  // Moves `next` past the block. Its columns are those of two lists. `rows` may be a constant.
  [[gnu::always_inline]] Entries fill(Place& next, mjtConstraint type, int id, auto rows,
                                      std::span<const int> columns,
                                      std::span<const int> more = {}) {
    const auto [first, start] = next;
    const int count = static_cast<int>(columns.size() + more.size());
    const int stride = sparse_ ? count : static_cast<int>(m_.nv);
    next = {first + rows, start + rows * stride};
    const auto set = [&, first = first](auto* array, auto value) {
      for (int i = 0; i < rows; i++) array[int64_t{first} + i] = value(i);
    };
    set(d_.efc_type, [&](int) { return type; });
    set(d_.efc_id, [&](int) { return id; });
    set(d_.efc_J_rownnz, [&](int) { return count; });
    set(d_.efc_J_rowadr, [&, start = start](int i) { return start + i * stride; });
    set(d_.efc_J_rowsuper, [&](int i) { return rows - 1 - i; });
    set(d_.efc_force, [](int) { return 0.0; });
    set(d_.efc_state, [](int) { return mjCNSTRSTATE_SATISFIED; });
    int* listed = d_.efc_J_colind + start;
    repeat(columns, listed, rows, stride);
    repeat(more, listed + columns.size(), rows, stride);
    if (!sparse_) std::fill_n(d_.efc_J + start, rows * stride, 0.0);
    return {first, d_.efc_J + start, stride, sparse_ ? counting_ : listed};
  }

  // A block of one row for each of `sizes`, whose columns and values follow each other. Gives the
  // first row.
  int addEach(mjtConstraint type, int id, std::span<const int> sizes, const int* columns,
              const double* values);

  // For `rows` rows that are alike.
  template <class Count = Exactly<1>>
  [[gnu::always_inline]] void describe(int row, double position, double margin,
                                       double inverse_inertia, const Softness& softness,
                                       Count rows = {}) {
    fillRows(d_.efc_pos + row, rows, position);
    fillRows(d_.efc_margin + row, rows, margin);
    fillRows(d_.efc_frictionloss + row, rows, 0.0);
    fillRows(d_.efc_diagA + row, rows, inverse_inertia);
    const Quad spring{softness.stiffness, softness.damping, softness.impedance,
                      softness.impedance_slope};
    for (int i = 0; i < rows; i++) storeQuad(d_.efc_KBIP[row + i].data(), spring);
  }

  // The rows so far are all equalities.
  void countAsEqualities() { d_.ne = d_.nefc; }

 private:
  // Solvers tell a row's bounds by its place: equalities, then dry friction, then what only pushes.
  void countRow(int row, mjtConstraint type, const ForceBounds<double>& bounds) {
    if (type == mjCNSTR_EQUALITY) {
      assert(d_.nf + d_.nl == 0);
      d_.ne++;
    } else if (bounds.low < 0) {
      assert(d_.nl == 0);
      d_.efc_frictionloss[row] = bounds.high;
      d_.nf++;
    } else {
      d_.nl++;
    }
  }

  // Copies a list to each row, four at a time. The last four may overlap those before.
  [[gnu::always_inline]] static void repeat(std::span<const int> list, int* target, auto rows,
                                            int64_t stride) {
    const int64_t size = std::ssize(list);
    const auto copy = [&](int64_t k, auto count) {
      int part[decltype(count)::value];
      std::memcpy(part, list.data() + k, sizeof part);
      for (int i = 0; i < rows; i++) std::memcpy(target + i * stride + k, part, sizeof part);
    };
    for (int64_t k = 0; size >= 4 && k < size; k += 4) copy(std::min(k, size - 4), Exactly<4>());
    for (int64_t k = 0; size < 4 && k < size; k++) copy(k, Exactly<1>());
  }

  const Model& m_;
  WorldData& d_;
  bool sparse_;
  int* counting_;
};

}  // namespace supple
