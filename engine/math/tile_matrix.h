// Symmetric matrices stored as the 4x4 tiles of their lower triangle, and their LDL' factors.
// A small matrix has every tile and a large one only those that can be nonzero, so one code serves
// a robot at dense speed and a pile of boxes at sparse cost.
#pragma once

#include <algorithm>
#include <span>

#include "engine/base/arena.h"
#include "engine/math/quad.h"

namespace supple {

// Which tiles are stored, column by column, with the diagonal first. It is closed under fill-in.
class TilePattern {
 public:
  // Collects the sets of tile indices that are coupled to each other.
  class Builder {
   public:
    Builder(int size, Arena& arena);
    bool needsCouplings() const { return size_ > kAlwaysFull; }
    // `first` is the lowest index of a set, and `other` any of its members.
    void couple(int first, int other);
    TilePattern finish();

   private:
    static constexpr int kAlwaysFull = 8;
    struct Link {
      int tile, next;
    };

    int size_;
    Arena& arena_;
    int* heads_;
    ArenaList<Link> links_;
  };

  // Where a stored tile is. row >= column.
  int find(int row, int column) const {
    if (table_) [[likely]]
      return table_[column * size + row];
    return static_cast<int>(
        std::lower_bound(rows + starts[column], rows + starts[column + 1], row) - rows);
  }
  int tileCount() const { return starts[size]; }

  int size;
  const int *starts, *rows;

 private:
  const int* table_;
};

class TileMatrix {
 public:
  // The entries are uninitialized.
  TileMatrix(const TilePattern& pattern, Arena& arena)
      : pattern(pattern),
        tiles(arena.array<Tile>(pattern.tileCount())),
        inverse_pivots_(arena.array<Quad>(pattern.size)),
        panel_(arena.array<Tile>(pattern.size)) {}

  Tile& at(int row, int column) { return tiles[pattern.find(row, column)]; }

  void setZero() { std::fill_n(tiles, pattern.tileCount(), Tile{}); }
  // The pattern of `other` must lie within this one.
  void assign(const TileMatrix& other);

  // Tiles on the diagonal must be whole, with both triangles.
  void multiply(const Quad* x, Quad* result) const;

  // In place. A pivot that is not positive is raised to a tiny one.
  void factor();
  // Overwrites x with the solution. Needs factor().
  void solve(Quad* x) const;

  const TilePattern pattern;
  Tile* const tiles;

 private:
  Quad* inverse_pivots_;
  Tile* panel_;
};

}  // namespace supple
