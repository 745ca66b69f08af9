#include "engine/math/linear/tile_matrix.h"

#include <bit>
#include <cassert>

#include "engine/base/range.h"

namespace supple {

TilePattern::Builder::Builder(int size, bool for_factor, Arena& arena)
    : size_(size),
      for_factor_(for_factor),
      arena_(arena),
      links_(arena, size > kMostMasks ? int64_t{16} * size : 0) {
  if (size > kMostMasks) {
    heads_ = arena.filled<int>(size, -1);
    return;
  }
  const uint64_t full = needsCouplings() ? 0 : (uint64_t{1} << size) - 1;
  for (int column : upTo(size)) masks_[column] = (full >> column | 1) << column;
}

void TilePattern::Builder::link(int first, int other) {
  if (other == first || (heads_[first] >= 0 && links_[heads_[first]].tile == other)) return;
  links_.push({other, heads_[first]});
  heads_[first] = static_cast<int>(links_.size()) - 1;
}

// Eliminating a column couples all its rows, which passes them on to the lowest of them.
void TilePattern::Builder::couple(std::span<const int> tiles) {
  const size_t columns = for_factor_ ? 1 : tiles.size();
  for (size_t first = 0; first < columns; first++) {
    for (int other : tiles.subspan(first + 1)) couple(tiles[first], other);
  }
}

const int* TilePattern::Builder::listMasked(int* starts) {
  int* rows = arena_.array<int>(size_ * (size_ + 1) / 2);
  int count = 0;
  for (int column : upTo(size_)) {
    starts[column] = count;
    const uint64_t all = masks_[column], below = all & (all - 1);
    if (for_factor_ && below) masks_[std::countr_zero(below)] |= below;
    forEachBit(all, [&](int row) { rows[count++] = row; });
  }
  starts[size_] = count;
  return rows;
}

const int* TilePattern::Builder::listLinked(int* starts) {
  int* last_seen = arena_.filled<int>(size_, -1);
  ArenaList<int> rows(arena_, int64_t{16} * size_);
  for (int column : upTo(size_)) {
    const int start = static_cast<int>(rows.size());
    starts[column] = start;
    rows.push(column);
    for (int link = heads_[column]; link >= 0; link = links_[link].next) {
      if (std::exchange(last_seen[links_[link].tile], column) != column)
        rows.push(links_[link].tile);
    }
    std::sort(rows.begin() + start, rows.end());
    if (!for_factor_) continue;
    for (size_t k = rows.size() - 1; k >= start + 2U; k--) link(rows[start + 1], rows[k]);
  }
  starts[size_] = static_cast<int>(rows.size());
  return rows.begin();
}

TilePattern TilePattern::Builder::finish() {
  TilePattern pattern;
  int* starts = arena_.array<int>(size_ + 1);
  const int* rows = size_ <= kMostMasks ? listMasked(starts) : listLinked(starts);

  constexpr int kLargestTable = 256;
  int* table = nullptr;
  if (size_ <= kLargestTable) {
    table = arena_.array<int>(static_cast<size_t>(size_) * size_);
    for (int column : upTo(size_)) {
      for (int k : Counter<1>(starts[column], starts[column + 1]))
        table[column * size_ + rows[k]] = k;
    }
  }
  pattern.size = size_;
  pattern.starts = starts;
  pattern.rows = rows;
  pattern.table_ = table;
  return pattern;
}

void TileMatrix::assign(const TileMatrix& other) {
  assert(other.pattern.size == pattern.size);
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
    const double own[] = {x[column][0], x[column][1], x[column][2], x[column][3]};
    const int first = pattern.starts[column], end = pattern.starts[column + 1];
    Quad total = tiles[first].times(own);
    if (end > first + 1) {
      Tile mirrored{};
      for (int k = first + 1; k < end; k++) {
        const int row = pattern.rows[k];
        const Tile& tile = tiles[k];
        for (int c = 0; c < kQuad; c++) mirrored.columns[c] += tile.columns[c] * x[row];
        result[row] += tile.times(own);
      }
      const auto& [a, b, c, d] = mirrored.columns;
      total += sums(a, b, c, d);
    }
    result[column] = total;
  }
}

}  // namespace supple
