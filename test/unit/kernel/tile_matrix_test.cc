#include <gtest/gtest.h>

#include <Eigen/Dense>

#include "engine/math/linear/tile_factor.h"
#include "engine/math/linear/tile_iteration.h"

namespace supple {
namespace {

// The sizes cover the full pattern, bit masks, lists, and lists without the lookup table.
class Tiles : public testing::TestWithParam<int> {
 protected:
  TileMatrix randomMatrix(bool for_factor) {
    TilePattern::Builder pattern(size, for_factor, arena);
    for (long column = 0; column < size; column++) {
      for (long row :
           {column, std::min<long>(column + 3, size - 1), std::max(column, column * 7 % size)}) {
        pattern.couple(static_cast<int>(column), static_cast<int>(row));
        dense.block<4, 4>(4 * row, 4 * column) += 0.3 * Eigen::Matrix4d::Random();
      }
    }
    dense = dense.selfadjointView<Eigen::Lower>();

    TileMatrix matrix(pattern.finish(), arena);
    for (int column = 0; column < size; column++) {
      for (int k = matrix.pattern.starts[column]; k < matrix.pattern.starts[column + 1]; k++) {
        const int row = matrix.pattern.rows[k];
        EXPECT_EQ(&matrix.at(row, column), matrix.tiles + k);
        Eigen::Matrix4d::Map(numbers(matrix.tiles[k].columns)) =
            dense.block<4, 4>(4L * row, 4L * column);
      }
    }
    given.setRandom();
    matrix.multiply(x, y);
    return matrix;
  }

  const int size = GetParam();
  Arena arena{1024};
  Eigen::MatrixXd dense = 20 * Eigen::MatrixXd::Identity(4L * size, 4L * size);
  Quad *x = arena.array<Quad>(size), *y = arena.array<Quad>(size);
  Eigen::Map<Eigen::VectorXd> given{numbers(x), 4L * size}, result{numbers(y), 4L * size};
};
INSTANTIATE_TEST_SUITE_P(Sizes, Tiles, testing::Values(1, 3, 20, 64, 65, 260));

TEST_P(Tiles, MultiplyAndSolveAsADenseMatrixDoes) {
  const TileMatrix matrix = randomMatrix(true);
  EXPECT_LT((result - dense.lazyProduct(given)).norm(), 1e-11);
  TileFactor factor(matrix.pattern, arena);
  factor.update(matrix);
  factor.solve(y);
  EXPECT_LT((result - given).norm(), 1e-12);
}

TEST_P(Tiles, AFactorFollowsAChange) {
  TileMatrix matrix = randomMatrix(true);
  TileFactor factor(matrix.pattern, arena);
  factor.update(matrix);
  matrix.at(size / 2, size / 2).addOuter(Quad{1, 2, 3, 4}, Quad{1, 2, 3, 4});
  factor.markChanged(size / 2);
  factor.update(matrix);
  matrix.multiply(x, y);
  factor.solve(y);
  EXPECT_LT((result - given).norm(), 1e-12);
}

TEST_P(Tiles, IterationSolvesWithinItsCredit) {
  const TileMatrix matrix = randomMatrix(false);
  TileIteration iteration(matrix.pattern, arena);
  iteration.scaleDiagonal(matrix, upTo(matrix.pattern.size));
  iteration.scaleColumns(matrix, upTo(matrix.pattern.size));
  long credit = 0;
  EXPECT_FALSE(iteration.iterate(y, 1e-24, 0, credit));
  credit = 20;
  EXPECT_TRUE(iteration.iterate(y, 1e-24, 0, credit));
  iteration.getSolution(y);
  EXPECT_LT((result - given).norm(), 1e-9);
}

TEST(Arena, GrowsWithoutMovingAndThenReusesItsMemory) {
  Arena arena(64);
  std::vector<int*> first_round;
  for (int i = 1; i < 50; i++) first_round.push_back(arena.filled<int>(100L * i, i));
  for (int i = 1; i < 50; i++) EXPECT_EQ(first_round[i - 1][100 * i - 1], i);
  arena.clear();
  for (int i = 1; i < 50; i++) EXPECT_EQ(arena.array<int>(100L * i), first_round[i - 1]);
}

}  // namespace
}  // namespace supple
