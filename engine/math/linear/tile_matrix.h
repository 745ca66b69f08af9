// Symmetric matrices stored as the 4x4 tiles of their lower triangle. Only the tiles that can be
// nonzero are kept, so one code serves a robot at dense speed and a pile of boxes at sparse cost.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <span>

#include "engine/base/arena.h"
#include "engine/math/scalar/quad.h"

namespace supple {

// Which tiles are stored, column by column, with the diagonal first.
class TilePattern {
 public:
  class Builder {
   public:
    // `for_factor` adds the tiles that elimination fills in.
    Builder(int size, bool for_factor, Arena& arena);

    bool needsCouplings() const { return size_ > kAlwaysFull; }
    void couple(int first, int other) {
      assert(0 <= first && first <= other && other < size_);
      if (size_ <= kMostMasks) {
        masks_[first] |= uint64_t{1} << other;
      } else {
        link(first, other);
      }
    }
    // Each with each. They ascend.
    void couple(std::span<const int> tiles);
    TilePattern finish();

   private:
    static constexpr int kAlwaysFull = 3, kMostMasks = 64;
    struct Link {
      int tile, next;
    };

    void link(int first, int other);
    const int* listMasked(int* starts);
    const int* listLinked(int* starts);

    int size_;
    bool for_factor_;
    Arena& arena_;
    // The rows of each column are bits in a small matrix, and a linked list in a large one.
    uint64_t masks_[kMostMasks];
    int* heads_ = nullptr;
    ArenaList<Link> links_;
  };

  // Where a stored tile is.
  int find(int row, int column) const {
    assert(std::binary_search(rows + starts[column], rows + starts[column + 1], row));
    if (table_) [[likely]]
      return table_[column * size + row];
    int found = starts[column];
    for (int left = starts[column + 1] - found; left > 1; left -= left / 2) {
      found += rows[found + left / 2] <= row ? left / 2 : 0;
    }
    return found;
  }
  int tileCount() const { return starts[size]; }

  int size;
  const int *starts, *rows;

 private:
  const int* table_;
};

// A diagonal tile as L D L', with L unit lower triangular.
struct TilePivots {
  // A pivot that is not positive is raised to a tiny one. Each second pivot is a ratio of
  // determinants, so that its division need not wait for the first's.
  explicit TilePivots(const Tile& tile) {
    const double* t = numbers(tile.columns);
    const double a = max(t[0], mjMINVAL);
    const double p0 = 1 / a, p1 = a / max(a * t[5] - t[1] * t[1], mjMINVAL * a);
    l10 = t[1] * p0;
    l20 = t[2] * p0;
    l30 = t[3] * p0;
    const double b2 = t[6] - l20 * t[1], b3 = t[7] - l30 * t[1];
    l21 = b2 * p1;
    l31 = b3 * p1;
    const double c = max(t[10] - l20 * t[2] - b2 * b2 * p1, mjMINVAL);
    const double c3 = t[11] - l30 * t[2] - b2 * b3 * p1, d = t[15] - l30 * t[3] - b3 * b3 * p1;
    const double p2 = 1 / c, p3 = c / max(c * d - c3 * c3, mjMINVAL * c);
    l32 = c3 * p2;
    inverse = Quad{p0, p1, p2, p3};
  }

  // tile L^-T
  Tile eliminate(const Tile& tile) const {
    const Quad a = tile.columns[0], b = tile.columns[1] - a * l10;
    const Quad c = tile.columns[2] - a * l20 - b * l21;
    return {{a, b, c, tile.columns[3] - a * l30 - b * l31 - c * l32}};
  }

  // L^-1
  Tile inverseTriangle() const {
    const Quad d{0, 0, 0, 1}, c = Quad{0, 0, 1, 0} - d * l32;
    const Quad b = Quad{0, 1, 0, 0} - d * l31 - c * l21;
    return {{Quad{1, 0, 0, 0} - d * l30 - c * l20 - b * l10, b, c, d}};
  }

  double l10, l20, l30, l21, l31, l32;
  Quad inverse;  // of D
};

class TileMatrix {
 public:
  // The entries are uninitialized.
  TileMatrix(const TilePattern& pattern, Arena& arena)
      : pattern(pattern), tiles(arena.array<Tile>(pattern.tileCount())) {}

  Tile& at(int row, int column) { return tiles[pattern.find(row, column)]; }

  void setZero() { std::fill_n(tiles, pattern.tileCount(), Tile{}); }
  // The pattern of `other` must lie within this one.
  void assign(const TileMatrix& other);

  // Tiles on the diagonal must be whole, with both triangles.
  void multiply(const Quad* x, Quad* result) const;

  const TilePattern pattern;
  Tile* const tiles;
};

}  // namespace supple
