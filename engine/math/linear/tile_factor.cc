#include "engine/math/linear/tile_factor.h"

#include <cassert>

#include "engine/base/range.h"

namespace supple {
namespace {

// Each target += its left tile times right'. Taking two halves the loads of `right`.
template <int kCount>
[[gnu::always_inline]] inline void addProducts(const std::array<Tile*, kCount>& targets,
                                               const Tile* left, const Tile& right) {
  Quad totals[kCount][kQuad];
  for (int i = 0; i < kCount; i++) {
    for (int c = 0; c < kQuad; c++) totals[i][c] = targets[i]->columns[c];
  }
#pragma GCC unroll 4
  for (int k = 0; k < kQuad; k++) {
    for (int c = 0; c < kQuad; c++) {
      const double factor = numbers(right.columns + k)[c];
      for (int i = 0; i < kCount; i++) totals[i][c] += left[i].columns[k] * factor;
    }
  }
  for (int i = 0; i < kCount; i++) {
    for (int c = 0; c < kQuad; c++) targets[i]->columns[c] = totals[i][c];
  }
}

Quad times(const Tile& tile, const Quad& x) {
  const auto& [a, b, c, d] = tile.columns;
  return (a * x[0] + b * x[1]) + (c * x[2] + d * x[3]);
}

}  // namespace

TileFactor::TileFactor(const TilePattern& pattern, Arena& arena)
    : pattern_(pattern),
      lower_(arena.array<Tile>(pattern.tileCount())),
      scaled_(arena.array<Tile>(pattern.tileCount())),
      inverse_pivots_(arena.array<Quad>(pattern.size)),
      first_source_(arena.array<int>(pattern.size)),
      sources_(arena.array<Source>(pattern.tileCount())),
      targets_(arena.array<Tile*>(pattern.size)),
      stale_(arena.array<bool>(pattern.size)) {
  for (int column : downFrom(pattern.size)) {
    stale_[column] = true;
    first_source_[column] = -1;
    const int end = pattern.starts[column + 1];
    for (int k = pattern.starts[column] + 1; k < end; k++) {
      sources_[k] = {end, std::exchange(first_source_[pattern.rows[k]], k)};
    }
  }
}

inline void TileFactor::subtractColumn(int tile) const {
  const int* rows = pattern_.rows;
  const Tile& right = scaled_[tile];
  const int end = sources_[tile].end;
  int k = tile;
  for (; k + 1 < end; k += 2) {
    addProducts<2>({targets_[rows[k]], targets_[rows[k + 1]]}, lower_ + k, right);
  }
  if (k < end) addProducts<1>({targets_[rows[k]]}, lower_ + k, right);
}

// Left-looking: a column is made from the matrix and the finished columns, and changes no other.
void TileFactor::update(const TileMatrix& matrix) {
  assert(matrix.pattern.tileCount() == pattern_.tileCount());
  for (int column : upTo(pattern_.size)) {
    if (!std::exchange(stale_[column], false)) continue;
    const int first = pattern_.starts[column], end = pattern_.starts[column + 1];
    for (int k = first; k < end; k++) {
      Tile* target = lower_ + k;
      targets_[pattern_.rows[k]] = target;
      for (int c = 0; c < kQuad; c++) target->columns[c] = matrix.tiles[k].columns[c];
    }
    for (int c = 0; c < kQuad; c++) {
      lower_[first].columns[c] *= 1 + masked(Quad{} + kDiagonalRaise, QuadBits{0, 1, 2, 3} == c);
    }
    for (int k = first_source_[column]; k >= 0; k = sources_[k].next) subtractColumn(k);

    const TilePivots pivots(lower_[first]);
    for (int k = first + 1; k < end; k++) {
      const Tile scaled = pivots.eliminate(lower_[k]);
      for (int c = 0; c < kQuad; c++) {
        scaled_[k].columns[c] = scaled.columns[c];
        lower_[k].columns[c] = scaled.columns[c] * -pivots.inverse[c];
      }
    }
    const Tile inverse = pivots.inverseTriangle();
    for (int c = 0; c < kQuad; c++) lower_[first].columns[c] = inverse.columns[c];
    inverse_pivots_[column] = pivots.inverse;
    if (end > first + 1) stale_[pattern_.rows[first + 1]] = true;
  }
}

// The tiles below the diagonal are stored negated, so both passes add.
void TileFactor::solve(Quad* x) const {
  const int *starts = pattern_.starts, *rows = pattern_.rows;
  for (int column : upTo(pattern_.size)) {
    const Quad solved = times(lower_[starts[column]], x[column]);
    for (int k = starts[column] + 1; k < starts[column + 1]; k++) {
      x[rows[k]] += times(lower_[k], solved);
    }
    x[column] = solved * inverse_pivots_[column];
  }
  for (int column : downFrom(pattern_.size)) {
    Quad total = x[column];
    if (starts[column + 1] > starts[column] + 1) {
      Tile products{};
      for (int k = starts[column + 1] - 1; k > starts[column]; k--) {
        for (int c = 0; c < kQuad; c++) products.columns[c] += lower_[k].columns[c] * x[rows[k]];
      }
      const auto& [a, b, c, d] = products.columns;
      total += sums(a, b, c, d);
    }
    x[column] = lower_[starts[column]].transposedTimes(total);
  }
}

}  // namespace supple
