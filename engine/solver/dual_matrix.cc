// A + R = Y Y' + R, with Y the whitened Jacobian.
#include <cstring>
#include <numeric>

#include "engine/constraint/rows.h"
#include "engine/data/stages.h"
#include "engine/dynamics/whiten.h"
#include "engine/math/quad.h"
#include "engine/solver/dual.h"

namespace supple {
namespace {

SparseRow<double> whitenedRow(const State& d, int row) {
  return {d.efc_Y_colind + d.efc_Y_rowadr[row], d.efc_Y + d.efc_Y_rowadr[row], d.efc_Y_rownnz[row]};
}

void whitenRows(const Model& m, State& d, Scratch& scratch) {
  Arena& arena = workspace(d).dual;
  d.efc_Y_rownnz = arena.array<int>(d.nefc);
  d.efc_Y_rowadr = arena.array<int>(d.nefc);
  ArenaList<int> columns(arena, d.nJ);
  ArenaList<double> values(arena, d.nJ);
  WhitenerOf<Quad> whitener(m, d, scratch);
  for (int r = 0; r < d.nefc;) {
    const JacobianRow row(m, d, r);
    const int count = std::min(blockSize(d, r), kQuad);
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
      const int start = d.efc_Y_rowadr[r] = d.nY;
      d.nY += d.efc_Y_rownnz[r++] = white.size;
      for (int k : upTo(white.size)) {
        columns[start + k] = white.columns[k];
        values[start + k] = numbers(white.values + k)[i];
      }
    }
  }
  d.efc_Y_colind = columns.begin();
  d.efc_Y = values.begin();
}

// Every entry is stored. Each row is a sum of rows of Y', which is laid out dense.
void multiplyFull(const Model& m, State& d, Scratch& scratch) {
  const long size = d.nefc, width = quadsFor(size) + 1;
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
    const int start = d.efc_AR_rowadr[r] = r * d.nefc;
    d.efc_AR_rownnz[r] = d.nefc;
    std::iota(d.efc_AR_colind + start, d.efc_AR_colind + start + size, 0);
    for (long q = 0; q < width - 1; q += 2) {
      Quad totals[2] = {};
      for (int k : upTo(row.size)) {
        addScaled(totals, transposed + row.columns[k] * width + q, row.values[k], 2);
      }
      std::memcpy(d.efc_AR + start + q * kQuad, totals, sizeof totals);
    }
    d.efc_AR[start + r] += d.efc_R[r];
  }
}

// Gustavson's product, over the rows that share a dof.
void multiplySparse(const Model& m, State& d, Scratch& scratch) {
  struct Entry {
    int row;
    double value;
  };
  int* starts = scratch.filled<int>(m.nv + 1);
  for (int k : upTo(d.nY)) starts[d.efc_Y_colind[k]]++;
  std::inclusive_scan(starts, starts + m.nv + 1, starts);
  auto* by_dof = scratch.array<Entry>(d.nY);
  for (int r : downFrom(d.nefc)) {
    const SparseRow<double> row = whitenedRow(d, r);
    for (int k : upTo(row.size)) by_dof[--starts[row.columns[k]]] = {r, row.values[k]};
  }

  Arena& arena = workspace(d).dual;
  ArenaList<int> columns(arena, d.nY);
  ArenaList<double> values(arena, d.nY);
  auto* totals = scratch.filled<double>(d.nefc);
  int* last_seen = scratch.filled<int>(d.nefc, -1);
  for (int r : upTo(d.nefc)) {
    const size_t start = columns.size();
    const SparseRow<double> row = whitenedRow(d, r);
    for (int k : upTo(row.size)) {
      for (const Entry& other :
           std::span(by_dof + starts[row.columns[k]], by_dof + starts[row.columns[k] + 1])) {
        totals[other.row] += row.values[k] * other.value;
        if (std::exchange(last_seen[other.row], r) != r) columns.push(other.row);
      }
    }
    totals[r] += d.efc_R[r];
    if (columns.size() > INT32_MAX) fail("the dual problem of {} rows is too large", d.nefc);
    std::sort(columns.begin() + start, columns.end());
    for (size_t k = start; k < columns.size(); k++)
      values.push(std::exchange(totals[columns[k]], 0));
    d.efc_AR_rowadr[r] = static_cast<int>(start);
    d.efc_AR_rownnz[r] = static_cast<int>(columns.size() - start);
  }
  d.nA = static_cast<int>(columns.size());
  d.efc_AR_colind = columns.begin();
  d.efc_AR = values.begin();
}

}  // namespace

void projectConstraints(const Model& m, State& d) {
  dropDual(d);
  if (d.nefc == 0 || !isDual(m)) return;
  Scratch scratch(d);
  whitenRows(m, d, scratch);
  d.efc_AR_rownnz = workspace(d).dual.array<int>(d.nefc);
  d.efc_AR_rowadr = workspace(d).dual.array<int>(d.nefc);
  constexpr int kMostFullRows = 256;
  (!isSparse(m) || d.nefc <= kMostFullRows ? multiplyFull : multiplySparse)(m, d, scratch);
}

}  // namespace supple
