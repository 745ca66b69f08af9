// Conjugate gradients on a TileMatrix, for when its factor would fill in too much.
//
// The matrix is scaled to I + L + L' and preconditioned by a symmetric Gauss-Seidel sweep. The
// sweeps then give the product with the matrix too, at no cost (Eisenstat 1981).
#pragma once

#include "engine/math/linear/tile_matrix.h"

namespace supple {

class TileIteration {
 public:
  TileIteration(const TilePattern& pattern, Arena& arena);

  void update(const TileMatrix& matrix);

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
