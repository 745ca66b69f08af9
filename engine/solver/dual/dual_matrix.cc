// The matrix of the dual problem. With M = L' D L, the whitened Jacobian is Y = J L^-1 D^-1/2, and
//   A + R = J M^-1 J' + R = Y Y' + R.
#include <cstring>
#include <numeric>

#include "engine/constraint/rows.h"
#include "engine/data/stages.h"
#include "engine/dynamics/tree/whiten.h"
#include "engine/math/scalar/quad.h"
#include "engine/solver/dual/dual.h"

namespace supple {
namespace {

SparseRow<double> whitenedRow(const WorldData& d, int row) {
  return {d.efc_Y_colind + d.efc_Y_rowadr[row], d.efc_Y + d.efc_Y_rowadr[row], d.efc_Y_rownnz[row]};
}

// Rows are taken up to four at a time, if they have the same columns.
int bundleSize(const WorldData& d, int row) { return std::min(blockSize(d, row), kQuad); }

void whitenRows(const Model& m, WorldData& d, Scratch& scratch) {
  Arena& arena = workspace(d).dual;
  d.efc_Y_rownnz = arena.array<int>(d.nefc);
  d.efc_Y_rowadr = arena.array<int>(d.nefc);
  ArenaList<int> columns(arena, d.nJ);
  ArenaList<double> values(arena, d.nJ);
  WhitenerOf<Quad> whitener(m, d, scratch);
  for (int r = 0; r < d.nefc;) {
    const JacobianRow row(m, d, r);
    const int count = bundleSize(d, r);
    const auto source = [&](int i) { return d.efc_J + d.efc_J_rowadr[r + std::min(i, count - 1)]; };
    const double *a = source(0), *b = source(1), *c = source(2), *e = source(3);
    for (int k : downFrom(row.size)) {
      const int at = row.offset(k);
      whitener.add(row.columns[k], Quad{a[at], b[at], c[at], e[at]});
    }
    const auto white = whitener.finish();
    columns.resize(d.nY + count * white.size);
    values.resize(columns.size());
    for (int i : upTo(count)) {
      const int start = d.nY;
      d.efc_Y_rowadr[r + i] = start;
      d.efc_Y_rownnz[r + i] = white.size;
      d.nY += white.size;
      for (int k : upTo(white.size)) {
        columns[start + k] = white.columns[k];
        values[start + k] = numbers(white.values + k)[i];
      }
    }
    r += count;
  }
  d.efc_Y_colind = columns.begin();
  d.efc_Y = values.begin();
}

// Every entry is stored. Each row is a sum of rows of Y', which is laid out dense.
void multiplyFull(const Model& m, WorldData& d, Scratch& scratch) {
  const int64_t size = d.nefc, width = quadsFor(size) + 1;
  if (size * size > INT32_MAX) fail("a dense dual problem of {} rows is too large", size);
  Quad* transposed = scratch.array<Quad>(m.nv * width);
  std::fill_n(transposed, m.nv * width, Quad{});
  for (int r : upTo(size)) {
    const SparseRow<double> row = whitenedRow(d, r);
    for (int k : upTo(row.size)) numbers(transposed + row.columns[k] * width)[r] = row.values[k];
  }

  Arena& arena = workspace(d).dual;
  d.nA = static_cast<int>(size * size);
  d.efc_AR = arena.array<double>(d.nA + 2 * kQuad);  // each row spills into the next, then is fixed
  d.efc_AR_colind = arena.array<int>(d.nA);
  for (int r : upTo(size)) {
    const SparseRow<double> row = whitenedRow(d, r);
    const int start = r * d.nefc;
    d.efc_AR_rowadr[r] = start;
    d.efc_AR_rownnz[r] = d.nefc;
    std::iota(d.efc_AR_colind + start, d.efc_AR_colind + start + size, 0);
    for (int64_t q = 0; q < width - 1; q += 2) {
      Quad totals[2] = {};
      for (int k : upTo(row.size)) {
        addScaled(totals, transposed + row.columns[k] * width + q, row.values[k], 2);
      }
      std::memcpy(d.efc_AR + start + q * kQuad, totals, sizeof totals);
    }
    d.efc_AR[start + r] += d.efc_R[r];
  }
}

// One column of a bundle of Y. Past the bundle's end it repeats the last row.
Quad columnOf(const WorldData& d, int first_row, int rows, int k) {
  const auto at = [&](int i) {
    return whitenedRow(d, first_row + std::min(i, rows - 1)).values[k];
  };
  return Quad{at(0), at(1), at(2), at(3)};
}

// For each dof, the bundles of Y that have it.
class BundlesByDof {
 public:
  struct Entry {
    Quad values;
    int first_row;
  };

  BundlesByDof(const Model& m, const WorldData& d, Scratch& scratch)
      : starts_(scratch.filled<int>(m.nv + 2)) {
    for (int r = 0; r < d.nefc; r += bundleSize(d, r)) {
      const SparseRow<double> row = whitenedRow(d, r);
      for (int k : upTo(row.size)) starts_[row.columns[k] + 2]++;
    }
    std::inclusive_scan(starts_, starts_ + m.nv + 2, starts_);
    entries_ = scratch.array<Entry>(starts_[m.nv + 1]);
    for (int r = 0; r < d.nefc; r += bundleSize(d, r)) {
      const SparseRow<double> row = whitenedRow(d, r);
      for (int k : upTo(row.size))
        entries_[starts_[row.columns[k] + 1]++] = {columnOf(d, r, bundleSize(d, r), k), r};
    }
  }

  std::span<const Entry> operator[](int dof) const {
    return {entries_ + starts_[dof], entries_ + starts_[dof + 1]};
  }

 private:
  int* starts_;
  Entry* entries_;
};

// Gustavson's product, over the bundles that share a dof.
void multiplySparse(const Model& m, WorldData& d, Scratch& scratch) {
  const BundlesByDof by_dof(m, d, scratch);
  int *last_seen = scratch.filled<int>(d.nefc, -1), *const partners =
                                                        scratch.array<int>(d.nefc + 1);
  // The first rows of the bundles that share a dof with this one.
  const auto partnersOf = [&](int r, int mark) {
    int* end = partners;
    for (int dof : std::span(whitenedRow(d, r).columns, d.efc_Y_rownnz[r])) {
      if (m.M_rownnz[dof] > 1) continue;  // a row that has it has its ancestors
      for (const auto& other : by_dof[dof]) {
        *end = other.first_row;
        end += std::exchange(last_seen[other.first_row], mark) != mark;
      }
    }
    return std::span(partners, end);
  };

  int64_t total = 0;
  for (int r = 0; r < d.nefc; r += bundleSize(d, r)) {
    int width = 0;
    for (int other : partnersOf(r, r)) width += bundleSize(d, other);
    for (int i : run(r, bundleSize(d, r))) {
      d.efc_AR_rowadr[i] = static_cast<int>(total);
      d.efc_AR_rownnz[i] = width;
      total += width;
      if (total > INT32_MAX) fail("the dual problem of {} rows is too large", d.nefc);
    }
  }
  d.nA = static_cast<int>(total);
  d.efc_AR = workspace(d).dual.array<double>(total + kQuad);
  d.efc_AR_colind = workspace(d).dual.array<int>(total + kQuad);

  Tile* products = scratch.array<Tile>(d.nefc);  // by the first row of the other bundle
  for (int r = 0; r < d.nefc; r += bundleSize(d, r)) {
    const int rows = bundleSize(d, r);
    const std::span<int> others = partnersOf(r, d.nefc + r);
    if (!std::ranges::is_sorted(others)) std::ranges::sort(others);
    for (int other : others) products[other] = {};
    const SparseRow<double> row = whitenedRow(d, r);
    for (int k : upTo(row.size)) {
      const Quad own = columnOf(d, r, rows, k);
      for (const auto& other : by_dof[row.columns[k]])
        products[other.first_row].addOuter(other.values, own);
    }
    for (int i : upTo(rows)) {
      numbers(products[r].columns + i)[i] += d.efc_R[r + i];
      // Each bundle spills into the next, which is written later.
      for (int64_t at = d.efc_AR_rowadr[r + i]; int other : others) {
        storeQuad(d.efc_AR + at, products[other].columns[i]);
        for (int k = 0; k < kQuad; k++) d.efc_AR_colind[at + k] = other + k;
        at += bundleSize(d, other);
      }
    }
  }
}

}  // namespace

void projectConstraints(const Model& m, WorldData& d) {
  dropDual(d);
  if (d.nefc == 0 || !isDual(m)) return;
  Scratch scratch(d);
  whitenRows(m, d, scratch);
  d.efc_AR_rownnz = workspace(d).dual.array<int>(d.nefc);
  d.efc_AR_rowadr = workspace(d).dual.array<int>(d.nefc);
  constexpr int kMostFullRows = 256;
  if (isSparse(m) && d.nefc > kMostFullRows) {
    multiplySparse(m, d, scratch);
  } else {
    multiplyFull(m, d, scratch);
  }
}

}  // namespace supple
