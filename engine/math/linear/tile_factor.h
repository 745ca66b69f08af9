// The LDL' factor of a TileMatrix, which can follow changes to the matrix at a part of the cost.
#pragma once

#include <limits>

#include "engine/math/linear/tile_matrix.h"

namespace supple {

// Raised by its own rounding, a diagonal that stiff rows have swamped still gives sound pivots.
constexpr double kDiagonalRaise = 8 * std::numeric_limits<double>::epsilon();

class TileFactor {
 public:
  // The pattern must have been built for a factor.
  TileFactor(const TilePattern& pattern, Arena& arena);

  // The matrix will have changed in this column, and perhaps in those that it is coupled with.
  void markChanged(int column) { stale_[column] = true; }
  // Computes the columns that are marked, as all are at first, and those that depend on them.
  void update(const TileMatrix& matrix);

  // Overwrites x with the solution.
  void solve(Quad* x) const;

 private:
  // For a tile left of the diagonal: where its column ends, and the next tile in its row.
  struct Source {
    int end, next;
  };

  void subtractColumn(int tile) const;

  const TilePattern& pattern_;
  Tile* lower_;   // -L below the diagonal, and the inverse of L's own tile on it
  Tile* scaled_;  // L D
  Quad* inverse_pivots_;
  int* first_source_;  // of each row
  Source* sources_;
  Tile** targets_;  // of the column at hand, by row
  bool* stale_;
};

}  // namespace supple
