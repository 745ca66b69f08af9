#include "engine/constraint/sinks/public_rows.h"

#include <numeric>

#include "engine/constraint/kinds/capstan.h"

namespace supple {

PublicRows::PublicRows(const Model& m, WorldData& d, const RowBudget& budget, Scratch& scratch)
    : m_(m), d_(d), sparse_(isSparse(m)), counting_(scratch.array<int>(m.nv)) {
  if (sparse_) std::iota(counting_, counting_ + m.nv, 0);
  Arena& arena = workspace(d).rows;
  for (int** array : {&d.efc_type, &d.efc_id, &d.efc_J_rownnz, &d.efc_J_rowadr, &d.efc_J_rowsuper,
                      &d.efc_state}) {
    *array = arena.array<int>(budget.rows);
  }
  for (double** array : {&d.efc_pos, &d.efc_margin, &d.efc_frictionloss, &d.efc_diagA, &d.efc_D,
                         &d.efc_R, &d.efc_vel, &d.efc_aref, &d.efc_b, &d.efc_force}) {
    *array = arena.array<double>(budget.rows);
  }
  d.efc_KBIP = arena.array<std::array<double, 4>>(budget.rows);
  d.tendon_efcadr = arena.filled<int>(m.ntendon, -1);

  const size_t entries = sparse_ ? budget.entries : budget.rows * m.nv;
  if (entries > INT32_MAX) fail("the constraint Jacobian is too large: {} entries", entries);
  d.efc_J = arena.array<double>(entries);
  d.efc_J_colind = arena.array<int>(entries);
}

PublicRows::Entries PublicRows::add(mjtConstraint type, int id, int rows,
                                    std::span<const int> columns) {
  Place next = claim({static_cast<size_t>(rows), rows * columns.size()});
  return rows == 1 ? fill(next, type, id, Exactly<1>(), columns)
                   : fill(next, type, id, rows, columns);
}

// Its rows count as dry friction, with no frictionloss: their law is the block's own.
void PublicRows::add(const BendsBlock<double>& block) {
  assert(d_.nl == 0);
  const Entries entries = add(mjCNSTR_FRICTION_CAPSTAN, 0, block.count, block.dofs);
  for (int i : upTo(block.count)) {
    const int row = entries.first_row + i;
    d_.efc_id[row] = block.bends[i];
    for (int k : upTo(std::ssize(block.dofs))) entries.at(i, k) = block.jacobians[i][k];
    describe(row, 0, 0, block.inverse_inertia[i], block.softness);
  }
  d_.nf += block.count;
  if (d_.tendon_efcadr[block.tendon] < 0) d_.tendon_efcadr[block.tendon] = entries.first_row;
}

int PublicRows::addEach(mjtConstraint type, int id, std::span<const int> sizes, const int* columns,
                        const double* values) {
  const int first = d_.nefc, count = static_cast<int>(sizes.size());
  if (!sparse_) {
    for (int size : sizes) {
      const Entries entries = add(type, id, 1, {columns, columns + size});
      for (int k : upTo(size)) entries.at(0, k) = *values++;
      columns += size;
    }
    return first;
  }
  std::fill_n(d_.efc_type + first, count, type);
  std::fill_n(d_.efc_id + first, count, id);
  std::ranges::copy(sizes, d_.efc_J_rownnz + first);
  std::exclusive_scan(sizes.begin(), sizes.end(), d_.efc_J_rowadr + first, d_.nJ);
  std::fill_n(d_.efc_J_rowsuper + first, count, 0);
  std::fill_n(d_.efc_force + first, count, 0.0);
  std::fill_n(d_.efc_state + first, count, mjCNSTRSTATE_SATISFIED);
  const int entries = std::reduce(sizes.begin(), sizes.end());
  std::copy_n(columns, entries, d_.efc_J_colind + d_.nJ);
  std::copy_n(values, entries, d_.efc_J + d_.nJ);
  d_.nefc += count;
  d_.nJ += entries;
  return first;
}

}  // namespace supple
