// Reading the constraint rows. They come in blocks that share their columns: efc_J_rowsuper counts
// the rows left in a block. The column lists are kept even when the values are stored dense.
#pragma once

#include "engine/data/extensions.h"

namespace supple {

constexpr int kLeastRows = 256;  // for a thread

// Whether the rows are likely to be in memory or in another core's cache. Loops over them then
// fetch this far ahead.
inline bool rowsAreFar(const WorldData& d) { return d.nefc > 3000 || d.threadlock; }
constexpr int64_t kRowsAhead = 48, kEntriesAhead = 256;

inline bool isSparse(const Model& m) {
  return m.opt.jacobian == mjJAC_SPARSE || (m.opt.jacobian == mjJAC_AUTO && m.nv >= 60);
}

inline bool isPyramidal(const Model& m) {
  return m.opt.cone == mjCONE_PYRAMIDAL && !needs(m, kEllipticCones);
}

// PGS has no law for the bends of tendons, so a model with those is solved by Newton's method.
inline bool usesPgs(const Model& m) { return m.opt.solver == mjSOL_PGS && m.ncap == 0; }

// Noslip by whole solves, as solver/noslip.h describes. The dual sweeps need M for the metric.
inline bool usesPrimalNoslip(const Model& m) {
  const bool asked = enabled(m, mjENBL_PRIMALNOSLIP) && m.opt.solver != mjSOL_PGS;
  return m.opt.noslip_iterations > 0 && (asked || needs(m, kImplicitStiffness));
}

inline bool usesDualNoslip(const Model& m) {
  return m.opt.noslip_iterations > 0 && !usesPrimalNoslip(m);
}

inline bool isDual(const Model& m) { return m.opt.solver == mjSOL_PGS || usesDualNoslip(m); }

struct JacobianRow {
  JacobianRow(const Model& m, const WorldData& d, int row)
      : columns(d.efc_J_colind + d.efc_J_rowadr[row]),
        size(d.efc_J_rownnz[row]),
        values_(d.efc_J + d.efc_J_rowadr[row]),
        // Decided by what was built, since the option may have changed since.
        dense_(d.nJ == d.nefc * m.nv) {}

  // Where the value of the kth column is, from the row's address.
  int offset(int k) const { return dense_ ? columns[k] : k; }
  double operator[](int k) const { return values_[offset(k)]; }

  const int* columns;
  int size;

 private:
  const double* values_;
  bool dense_;
};

inline int blockSize(const WorldData& d, int first_row) { return d.efc_J_rowsuper[first_row] + 1; }

// The first row at or after this one that starts a block, or nefc.
inline int nextBlock(const WorldData& d, int row) {
  return row == 0 ? 0 : row + d.efc_J_rowsuper[row - 1];
}

// result = J x, for a run of whole blocks.
inline void multiplyJacobian(const Model& m, const WorldData& d, const double* x, double* result,
                             int first, int end) {
  for (int r = first; r < end;) {
    const JacobianRow row(m, d, r);
    const double* values = d.efc_J + d.efc_J_rowadr[r];
    if (d.efc_J_rowsuper[r] < 3) {
      double sum = 0;
      for (int k : upTo(row.size)) sum += values[row.offset(k)] * x[row.columns[k]];
      result[r++] = sum;
      continue;
    }
    const int64_t stride = d.efc_J_rowadr[r + 1] - d.efc_J_rowadr[r];
    double sums[4] = {};
    for (int k : upTo(row.size)) {
      for (int i = 0; i < 4; i++) sums[i] += values[i * stride + row.offset(k)] * x[row.columns[k]];
    }
    for (double sum : sums) result[r++] = sum;
  }
}

inline void multiplyJacobian(const Model& m, const WorldData& d, const double* x, double* result) {
  multiplyJacobian(m, d, x, result, 0, d.nefc);
}

// result = J' force
inline void multiplyJacobianTransposed(const Model& m, const WorldData& d, const double* force,
                                       double* result) {
  std::fill_n(result, m.nv, 0.0);
  for (int r : upTo(d.nefc)) {
    if (force[r] == 0) continue;
    const JacobianRow row(m, d, r);
    for (int k : upTo(row.size)) result[row.columns[k]] += row[k] * force[r];
  }
}

}  // namespace supple
