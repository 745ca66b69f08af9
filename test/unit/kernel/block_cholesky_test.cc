#include <gtest/gtest.h>

#include "engine/math/spatial/lattice.h"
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

TEST(BlockCholesky, AnUpdateGivesTheFactorOfTheChangedMatrix) {
  const BlockSystem system(9, 2);
  const FactorPattern& pattern = system.pattern;
  Arena arena(1 << 16);
  const int first = 3, second = pattern.parent(first);
  const Quad head{1, -2, 3, 0}, tail{0.5, 4, -1, 0};
  const auto factorWith = [&](double weight) {
    std::vector<Block3> blocks = system.matrix;
    blocks[pattern.find(first, first)].addOuter(head * weight, head);
    blocks[pattern.find(second, first)].addOuter(tail * weight, head);
    blocks[pattern.find(second, second)].addOuter(tail * weight, tail);
    factorBlocks(pattern, blocks.data(), arena);
    return blocks;
  };
  std::vector<Block3> factor = factorWith(0);
  Quad* w = arena.array<Quad>(pattern.size());
  std::fill_n(w, pattern.size(), Quad{});
  const auto update = [&](double weight) {
    w[first] = head;
    w[second] = tail;
    return updateBlocks(pattern, factor.data(), w, first, weight);
  };

  for (double total = 0; const double change : {50.0, -30.0}) {
    ASSERT_TRUE(update(change));
    const std::vector<Block3> expected = factorWith(total += change);
    for (int k : upTo(9 * std::ssize(factor)))
      EXPECT_NEAR(factor[k / 9].at(k % 3, k / 3 % 3), expected[k / 9].at(k % 3, k / 3 % 3), 1e-12);
  }
  EXPECT_FALSE(update(-1e3));  // it would not be positive
}

TEST(BlockCholesky, DissectsASolidWithFewerProductsThanMinimumDegree) {
  const Index3 counts{10, 10, 10};
  Graph graph;
  std::vector<Vec3d> positions;
  forEachIndex(counts, [&](const Index3& at) {
    positions.push_back(Vec3d::load(at.data()));
    std::vector<int>& neighbors = graph.emplace_back();
    forEachIndex({3, 3, 3}, [&](const Index3& step) {
      const Index3 other{at[0] + step[0] - 1, at[1] + step[1] - 1, at[2] + step[2] - 1};
      if (std::ranges::all_of(other, [](int i) { return i >= 0 && i < 10; }))
        neighbors.push_back(flatIndex(counts, other));
    });
  });
  Elimination plan = planElimination(graph, positions);
  EXPECT_LT(plan.products, 0.8 * planElimination(graph).products);
  std::ranges::sort(plan.order);
  for (int i : upTo(product(counts))) EXPECT_EQ(plan.order[i], i);
}

TEST(BlockCholesky, KeepsAnIndefinitePivotPositive) {
  Block3 pivot = Block3::diagonal(Quad{2, -4, 8, 0});
  const Block3 inverse = invertPivot(pivot);
  EXPECT_NEAR(inverse.at(1, 1), 0.25, 1e-12);
}

}  // namespace
}  // namespace supple
