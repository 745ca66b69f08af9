#include "engine/math/tile_matrix.h"

#include "engine/base/range.h"
#include "engine/math/scalar.h"

namespace supple {
namespace {

// Replaces a diagonal tile by the inverse of its unit triangular factor. Gives the inverse pivots.
Quad invertDiagonal(Tile& tile) {
  const Quad &a = tile.columns[0], &b = tile.columns[1], &c = tile.columns[2], &d = tile.columns[3];
  const double p0 = 1 / max(a[0], mjMINVAL);
  const double l10 = a[1] * p0, l20 = a[2] * p0, l30 = a[3] * p0;
  const double b2 = b[2] - l20 * a[1], b3 = b[3] - l30 * a[1];
  const double p1 = 1 / max(b[1] - l10 * a[1], mjMINVAL);
  const double l21 = b2 * p1, l31 = b3 * p1;
  const double c3 = c[3] - l30 * a[2] - l31 * b2;
  const double p2 = 1 / max(c[2] - l20 * a[2] - l21 * b2, mjMINVAL);
  const double l32 = c3 * p2;
  const double p3 = 1 / max(d[3] - l30 * a[3] - l31 * b3 - l32 * c3, mjMINVAL);

  const double m20 = l21 * l10 - l20;
  tile = Tile{{Quad{1, -l10, m20, l31 * l10 - l30 - l32 * m20}, Quad{0, 1, -l21, l32 * l21 - l31},
               Quad{0, 0, 1, -l32}, Quad{0, 0, 0, 1}}};
  return Quad{p0, p1, p2, p3};
}

}  // namespace

TilePattern::Builder::Builder(int size, Arena& arena)
    : size_(size), arena_(arena), heads_(arena.filled<int>(size, -1)), links_(arena, 8L * size) {}

void TilePattern::Builder::couple(int first, int other) {
  if (other == first || (heads_[first] >= 0 && links_[heads_[first]].tile == other)) return;
  links_.push({other, heads_[first]});
  heads_[first] = static_cast<int>(links_.size()) - 1;
}

// Eliminating a column couples all its rows, which passes them on to the lowest of them.
TilePattern TilePattern::Builder::finish() {
  int* starts = arena_.array<int>(size_ + 1);
  int* last_seen = arena_.filled<int>(size_, -1);
  ArenaList<int> rows(arena_, 8L * size_);
  for (int column : upTo(size_)) {
    const int start = starts[column] = static_cast<int>(rows.size());
    if (!needsCouplings()) {
      for (int row = column; row < size_; row++) rows.push(row);
      continue;
    }
    rows.push(column);
    for (int link = heads_[column]; link >= 0; link = links_[link].next) {
      if (std::exchange(last_seen[links_[link].tile], column) != column)
        rows.push(links_[link].tile);
    }
    std::sort(rows.begin() + start, rows.end());
    for (size_t k = start + 2; k < rows.size(); k++) couple(rows[start + 1], rows[k]);
  }
  starts[size_] = static_cast<int>(rows.size());

  constexpr int kLargestTable = 256;
  int* table =
      size_ <= kLargestTable ? arena_.array<int>(static_cast<size_t>(size_) * size_) : nullptr;
  for (int column : upTo(table ? size_ : 0)) {
    for (int k = starts[column]; k < starts[column + 1]; k++) table[column * size_ + rows[k]] = k;
  }
  TilePattern pattern;
  pattern.size = size_, pattern.starts = starts, pattern.rows = rows.begin(),
  pattern.table_ = table;
  return pattern;
}

void TileMatrix::assign(const TileMatrix& other) {
  if (other.pattern.tileCount() == pattern.tileCount()) {
    std::copy_n(other.tiles, pattern.tileCount(), tiles);
    return;
  }
  setZero();
  for (int column : upTo(pattern.size)) {
    for (int k = other.pattern.starts[column]; k < other.pattern.starts[column + 1]; k++) {
      at(other.pattern.rows[k], column) = other.tiles[k];
    }
  }
}

void TileMatrix::multiply(const Quad* x, Quad* result) const {
  for (int column : downFrom(pattern.size)) {
    const double* own = numbers(x + column);
    Tile mirrored{};
    for (int k = pattern.starts[column] + 1; k < pattern.starts[column + 1]; k++) {
      const int row = pattern.rows[k];
      result[row] += tiles[k].times(own);
      for (int c : upTo(kQuad)) mirrored.columns[c] += tiles[k].columns[c] * x[row];
    }
    const auto& [a, b, c, d] = mirrored.columns;
    result[column] = tiles[pattern.starts[column]].times(own) + sums(a, b, c, d);
  }
}

// Right-looking. Below the diagonal, tiles end as -L; the panel holds the same column of L D.
void TileMatrix::factor() {
  const int* rows = pattern.rows;
  for (int column : upTo(pattern.size)) {
    const int first = pattern.starts[column] + 1, count = pattern.starts[column + 1] - first;
    const Quad pivots = inverse_pivots_[column] = invertDiagonal(tiles[first - 1]);
    const auto& [m0, m1, m2, m3] = tiles[first - 1].columns;
    for (int i : upTo(count)) {
      auto& [a, b, c, d] = tiles[first + i].columns;
      const Tile scaled{
          {a, b + a * m0[1], c + a * m0[2] + b * m1[2], d + a * m0[3] + b * m1[3] + c * m2[3]}};
      panel_[i] = scaled;
      for (int k : upTo(kQuad)) tiles[first + i].columns[k] = scaled.columns[k] * -pivots[k];
    }
    for (int j : upTo(count)) {
      const Tile& right = tiles[first + j];
      int target = pattern.starts[rows[first + j]];
      for (int i = j; i < count; i++) {
        while (rows[target] != rows[first + i]) target++;
        Tile total = tiles[target];
        for (int k : upTo(kQuad)) total.addOuter(panel_[i].columns[k], right.columns[k]);
        tiles[target++] = total;
      }
    }
  }
}

// The tiles below the diagonal are stored negated, so both passes add.
void TileMatrix::solve(Quad* x) const {
  for (int column : upTo(pattern.size)) {
    const Quad solved = tiles[pattern.starts[column]].times(numbers(x + column));
    for (int k = pattern.starts[column] + 1; k < pattern.starts[column + 1]; k++) {
      x[pattern.rows[k]] += tiles[k].times(numbers(&solved));
    }
    x[column] = solved * inverse_pivots_[column];
  }
  for (int column : downFrom(pattern.size)) {
    Tile products{};
    for (int k = pattern.starts[column + 1] - 1; k > pattern.starts[column]; k--) {
      for (int c : upTo(kQuad)) products.columns[c] += tiles[k].columns[c] * x[pattern.rows[k]];
    }
    const auto& [a, b, c, d] = products.columns;
    x[column] = tiles[pattern.starts[column]].transposedTimes(x[column] + sums(a, b, c, d));
  }
}

}  // namespace supple
