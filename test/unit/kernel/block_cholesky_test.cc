#include <gtest/gtest.h>

#include "test/block_system.h"

namespace supple {
namespace {

TEST(BlockCholesky, SolvesAsCholmodDoes) {
  for (const auto [side, reach] : {std::array{1, 1}, {5, 0}, {9, 1}, {14, 2}}) {
    BlockSystem system(side, reach);
    Arena arena(1 << 16);
    const int count = system.pattern.size();
    Quad* x = arena.array<Quad>(count);
    cholmod_dense* right = cholmod_zeros(3L * count, 1, CHOLMOD_REAL, &system.common);
    for (int i : upTo(count)) x[i] = Quad{};
    for (int i : upTo(3L * count)) static_cast<double*>(right->x)[i] = x[i / 3][i % 3] = cos(i);

    factorBlocks(system.pattern, system.matrix.data(), arena);
    solveBlocks(system.pattern, system.matrix.data(), x);

    ASSERT_TRUE(cholmod_factorize(system.their_matrix, system.their_factor, &system.common));
    cholmod_dense* expected = cholmod_solve(CHOLMOD_A, system.their_factor, right, &system.common);
    for (int i : upTo(3L * count)) {
      EXPECT_NEAR(x[i / 3][i % 3], static_cast<double*>(expected->x)[i], 1e-14);
    }
    cholmod_free_dense(&right, &system.common);
    cholmod_free_dense(&expected, &system.common);
  }
}

TEST(BlockCholesky, KeepsAnIndefinitePivotPositive) {
  Block3 pivot = Block3::diagonal(Quad{2, -4, 8, 0});
  const Block3 inverse = invertPivot(pivot);
  EXPECT_NEAR(inverse.at(1, 1), 0.25, 1e-12);
}

}  // namespace
}  // namespace supple
