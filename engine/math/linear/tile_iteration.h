// Conjugate gradients on a TileMatrix, for when its factor would fill in too much.
//
// The matrix is scaled to I + L + L' and preconditioned by a symmetric Gauss-Seidel sweep. The
// sweeps then give the product with the matrix too, at no cost (Eisenstat 1981).
#pragma once

#include "engine/base/range.h"
#include "engine/math/linear/tile_matrix.h"

namespace supple {

class TileIteration {
 public:
  TileIteration(const TilePattern& pattern, Arena& arena);

  // A new matrix takes the first of these for all its columns, in any order, and then the second.
  void scaleDiagonal(const TileMatrix& matrix, Counter<1> columns);
  void scaleColumns(const TileMatrix& matrix, Counter<1> columns);

  // Stops when the squared, preconditioned residual has fallen by the factor `shrink` or is below
  // `floor`. Each iteration takes one from `credit`. Gives false if that runs out first.
  bool iterate(const Quad* right_side, double shrink, double floor, int64_t& credit);
  void getSolution(Quad* x) const;

 private:
  void sweepUp(Quad* x) const;
  void sweepDown(Quad* x) const;

  const TilePattern& pattern_;
  Tile* tiles_;  // -L below the diagonal, and the scaling on it
  Quad *residual_, *direction_, *swept_, *product_, *solution_;
};

}  // namespace supple
