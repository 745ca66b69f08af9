// A matrix shaped like a cloth's, for our block factorization and for CHOLMOD's.
#pragma once

#include <cholmod.h>

#include <random>

#include "engine/base/range.h"
#include "engine/flex/block_cholesky.h"

namespace supple {

class BlockSystem {
 public:
  // Each node of a square grid is coupled to those up to `reach` steps away.
  BlockSystem(int side, int reach)
      : graph_(orderedGrid(side, reach)), pattern(side * side, linksOf(graph_, arena_), arena_) {
    cholmod_start(&common);
    std::mt19937 random(side);
    std::uniform_real_distribution<double> entry(-1, 1);
    matrix.resize(pattern.rows.size());
    const size_t size = 3 * graph_.size();
    cholmod_triplet* entries =
        cholmod_allocate_triplet(size, size, 9 * matrix.size(), -1, CHOLMOD_REAL, &common);
    for (int column : upTo(pattern.size())) {
      for (int row : graph_[column]) {
        if (row < column) continue;
        for (int k : upTo(9)) {
          const int i = k / 3, j = k % 3;
          if (row == column && i < j) continue;
          const bool diagonal = row == column && i == j;
          const double value = diagonal ? 3.0 * square(2 * reach + 1) : entry(random);
          Block3& block = matrix[pattern.find(row, column)];
          block.columns[j][i] = value;
          if (row == column) block.columns[i][j] = value;
          static_cast<int*>(entries->i)[entries->nnz] = 3 * row + i;
          static_cast<int*>(entries->j)[entries->nnz] = 3 * column + j;
          static_cast<double*>(entries->x)[entries->nnz++] = value;
        }
      }
    }
    their_matrix = cholmod_triplet_to_sparse(entries, 0, &common);
    cholmod_free_triplet(&entries, &common);
    their_factor = cholmod_analyze(their_matrix, &common);
  }
  BlockSystem(const BlockSystem&) = delete;
  BlockSystem& operator=(const BlockSystem&) = delete;
  ~BlockSystem() {
    cholmod_free_factor(&their_factor, &common);
    cholmod_free_sparse(&their_matrix, &common);
    cholmod_finish(&common);
  }

 private:
  static Graph orderedGrid(int side, int reach) {
    Graph graph(square<size_t>(side));
    for (int a : upTo(std::ssize(graph))) {
      for (int b : upTo(std::ssize(graph))) {
        const int x = a / side - b / side, y = a % side - b % side;
        if (std::max({abs(x), abs(y), abs(x - y)}) <= reach) graph[a].push_back(b);
      }
    }
    const std::vector<int> order = planElimination(graph).order;
    std::vector<int> place(order.size());
    for (int i : upTo(std::ssize(order))) place[order[i]] = i;
    Graph ordered;
    for (int node : order) {
      for (int& neighbor : ordered.emplace_back(graph[node])) neighbor = place[neighbor];
    }
    return ordered;
  }

  Graph graph_;
  Arena arena_{1 << 16};

 public:
  FactorPattern pattern;
  std::vector<Block3> matrix;
  cholmod_common common{};
  cholmod_sparse* their_matrix;
  cholmod_factor* their_factor;
};

}  // namespace supple
