// L D L' of a sparse, symmetric, positive definite matrix of 3x3 blocks.
#pragma once

#include <span>
#include <vector>

#include "engine/base/arena.h"
#include "engine/flex/elimination.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {

// The lower triangle of the factor, by columns. Each starts with its diagonal.
struct FactorPattern {
  // The nodes are eliminated in the order of their numbers.
  explicit FactorPattern(const Graph& graph);

  int size() const { return static_cast<int>(starts.size()) - 1; }
  // The place of an entry with row >= column, or -1.
  int find(int row, int column) const;

  std::vector<int> starts, rows;
  // The entries to the left of each diagonal.
  struct Entry {
    int column, place;
  };
  std::vector<int> row_starts;
  std::vector<Entry> row_entries;
};

// Overwrites the matrix with L, and its diagonal with the inverse of D.
void factorBlocks(const FactorPattern& pattern, Block3* blocks, Arena& scratch);

void solveBlocks(const FactorPattern& pattern, const Block3* factor, Quad* x);

// Of a symmetric block. One that is not positive definite is replaced by the size of its diagonal.
Block3 invertPivot(Block3& pivot);

}  // namespace supple
