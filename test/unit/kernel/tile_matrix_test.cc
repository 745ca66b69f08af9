#include "engine/math/tile_matrix.h"

#include <gtest/gtest.h>

#include <Eigen/Dense>

namespace supple {
namespace {

// The sizes cover the full pattern, the sparse one, and the sparse one without its lookup table.
class Tiles : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Sizes, Tiles, testing::Values(1, 5, 20, 260));

TEST_P(Tiles, MultiplyAndSolveAsADenseMatrixDoes) {
  const int size = GetParam();
  Arena arena(1024);
  TilePattern::Builder pattern(size, arena);
  Eigen::MatrixXd dense = 20 * Eigen::MatrixXd::Identity(4L * size, 4L * size);
  for (long column = 0; column < size; column++) {
    for (long row :
         {column, std::min<long>(column + 3, size - 1), std::max(column, column * 7 % size)}) {
      pattern.couple(static_cast<int>(column), static_cast<int>(row));
      dense.block<4, 4>(4 * row, 4 * column) += 0.3 * Eigen::Matrix4d::Random();
    }
  }
  dense = dense.selfadjointView<Eigen::Lower>();

  TileMatrix matrix(pattern.finish(), arena);
  for (long column = 0; column < size; column++) {
    for (int k = matrix.pattern.starts[column]; k < matrix.pattern.starts[column + 1]; k++) {
      const long row = matrix.pattern.rows[k];
      ASSERT_EQ(&matrix.at(row, column), matrix.tiles + k);
      Eigen::Matrix4d::Map(numbers(matrix.tiles[k].columns)) =
          dense.block<4, 4>(4 * row, 4 * column);
    }
  }
  Quad *x = arena.array<Quad>(size), *y = arena.array<Quad>(size);
  auto given = Eigen::VectorXd::Map(numbers(x), 4L * size),
       result = Eigen::VectorXd::Map(numbers(y), 4L * size);
  given.setRandom();

  matrix.multiply(x, y);
  EXPECT_LT((result - dense.lazyProduct(given)).norm(), 1e-11);
  matrix.factor();
  matrix.solve(y);
  EXPECT_LT((result - given).norm(), 1e-12);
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
