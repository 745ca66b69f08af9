// Writing the constraint rows. Each kind of constraint says how much room it may need, then adds.
#pragma once

#include <span>

#include "engine/constraint/rows.h"
#include "engine/constraint/softness.h"
#include "engine/data/workspace.h"

namespace supple {

struct RowBudget {
  size_t rows = 0, entries = 0;

  void add(size_t row_count, size_t columns) {
    rows += row_count;
    entries += row_count * columns;
  }
};

// How many dofs move a body.
inline int chainLength(const Model& m, int body) {
  const int last = lastDof(m, body);
  return last < 0 ? 0 : m.D_diag[last] + 1;
}

class RowWriter {
 public:
  struct Block {
    int first_row;
    double* values;
    long stride;
    const int* places;  // where each listed column is stored in a row

    double& at(int row, int k) const { return values[row * stride + places[k]]; }
  };

  RowWriter(const Model& m, State& d, const RowBudget& budget, Scratch& scratch);

  // The caller must set every listed entry, and describe every row.
  Block add(mjtConstraint type, int id, int rows, std::span<const int> columns) {
    return fill(claim(rows, static_cast<int>(columns.size())), type, id, rows, columns);
  }

  // The same in two parts, so that threads can fill what one of them has claimed. A claim gives the
  // first row.
  int claim(int rows, int columns) {
    const int first = d_.nefc;
    d_.efc_J_rowadr[first] = d_.nJ;
    d_.nefc += rows, d_.nJ += rows * strideFor(columns);
    return first;
  }
  Block fill(int first_row, mjtConstraint type, int id, int rows, std::span<const int> columns);

  // A block of one row for each of `sizes`, whose columns and values follow each other. Gives the
  // first row.
  int addEach(mjtConstraint type, int id, std::span<const int> sizes, const int* columns,
              const double* values);

  void describe(int row, double position, double margin, double inverse_inertia,
                const Softness& softness) {
    d_.efc_pos[row] = position;
    d_.efc_margin[row] = margin;
    d_.efc_frictionloss[row] = 0;
    d_.efc_diagA[row] = inverse_inertia;
    d_.efc_KBIP[row] = {softness.stiffness, softness.damping, softness.impedance,
                        softness.impedance_slope};
  }

  // Room for one list of columns, to be filled from the back: trees are walked from the leaves.
  int* columnsEnd() const { return columns_end_; }

 private:
  static constexpr size_t kFetchedAhead = 256;

  int strideFor(int columns) const { return sparse_ ? columns : static_cast<int>(m_.nv); }

  const Model& m_;
  State& d_;
  bool sparse_;
  size_t room_;  // for entries
  int *counting_, *columns_end_;
};

struct ConstraintKind {
  int disabled_by;
  void (*budget)(const Model& m, const State& d, RowBudget& budget);
  void (*add)(const Model& m, State& d, RowWriter& writer);
};

extern const ConstraintKind kEqualities, kDryFriction, kLimits, kContacts;

}  // namespace supple
