#include "engine/math/linear/tile_iteration.h"

namespace supple {

TileIteration::TileIteration(const TilePattern& pattern, Arena& arena)
    : pattern_(pattern), tiles_(arena.array<Tile>(pattern.tileCount())) {
  for (Quad** vector : {&residual_, &direction_, &swept_, &product_, &solution_}) {
    *vector = arena.array<Quad>(pattern.size);
  }
}

// With a diagonal tile L D L', its scaling is  S = D^(-1/2) L^-1.
void TileIteration::scaleDiagonal(const TileMatrix& matrix, Counter<1> columns) {
  for (int column : columns) {
    const int first = pattern_.starts[column];
    const TilePivots pivots(matrix.tiles[first]);
    const Quad roots = sqrt(pivots.inverse);
    tiles_[first] = pivots.inverseTriangle();
    for (Quad& scaling : tiles_[first].columns) scaling *= roots;
  }
}

// The tile A in row r and column c becomes  -S_r A S_c'.
void TileIteration::scaleColumns(const TileMatrix& matrix, Counter<1> columns) {
  for (int column : columns) {
    const int first = pattern_.starts[column];
    const Tile own = tiles_[first];
    for (int k = first + 1; k < pattern_.starts[column + 1]; k++) {
      const Tile& left = tiles_[pattern_.starts[pattern_.rows[k]]];
      const Quad* entries = matrix.tiles[k].columns;
      Quad scaled[kQuad];
      unrolled<kQuad>([&](int c) { scaled[c] = left.times(numbers(entries + c)); });
      unrolled<kQuad>([&](int c) {
        Quad total = scaled[0] * -own.columns[0][c];
        for (int j = 1; j <= c; j++) total -= scaled[j] * own.columns[j][c];
        tiles_[k].columns[c] = total;
      });
    }
  }
}

// x = (I + L')^-1 x
void TileIteration::sweepUp(Quad* x) const {
  const int *starts = pattern_.starts, *rows = pattern_.rows;
  for (int column : downFrom(pattern_.size)) {
    Tile products{};
    for (int k = starts[column + 1] - 1; k > starts[column]; k--) {
      for (int c = 0; c < kQuad; c++) products.columns[c] += tiles_[k].columns[c] * x[rows[k]];
    }
    const auto& [a, b, c, d] = products.columns;
    x[column] += sums(a, b, c, d);
  }
}

// x = (I + L)^-1 x
void TileIteration::sweepDown(Quad* x) const {
  const int *starts = pattern_.starts, *rows = pattern_.rows;
  for (int column : upTo(pattern_.size)) {
    const double own[] = {x[column][0], x[column][1], x[column][2], x[column][3]};
    for (int k = starts[column] + 1; k < starts[column + 1]; k++)
      x[rows[k]] += tiles_[k].times(own);
  }
}

bool TileIteration::iterate(const Quad* right_side, double shrink, double floor, int64_t& credit) {
  const int size = pattern_.size;
  for (int q : upTo(size)) {
    residual_[q] = tiles_[pattern_.starts[q]].times(numbers(right_side + q));
    solution_[q] = direction_[q] = Quad{};
  }
  sweepDown(residual_);
  double error = dot(residual_, residual_, size), beta = 0;
  for (const double goal = max(shrink * error, floor); error > goal;) {
    if (--credit < 0) return false;
    for (int q : upTo(size)) {
      const Quad direction = residual_[q] + direction_[q] * beta;
      direction_[q] = direction;
      swept_[q] = direction;
    }
    sweepUp(swept_);
    for (int q : upTo(size)) product_[q] = direction_[q] - swept_[q];
    sweepDown(product_);
    Quad curvatures{}, squares{};
    for (int q : upTo(size)) {
      product_[q] += swept_[q];
      curvatures += product_[q] * direction_[q];
    }
    if (!(sum(curvatures) > 0)) return false;

    const double length = error / sum(curvatures);
    for (int q : upTo(size)) {
      solution_[q] += swept_[q] * length;
      residual_[q] -= product_[q] * length;
      squares += residual_[q] * residual_[q];
    }
    beta = sum(squares) / error;
    error = sum(squares);
  }
  return true;
}

void TileIteration::getSolution(Quad* x) const {
  for (int q : upTo(pattern_.size)) x[q] = tiles_[pattern_.starts[q]].transposedTimes(solution_[q]);
}

}  // namespace supple
