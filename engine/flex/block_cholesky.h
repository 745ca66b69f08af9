// L D L' of a sparse, symmetric, positive definite matrix of 3x3 blocks.
#pragma once

#include <span>

#include "engine/base/arena.h"
#include "engine/flex/elimination.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {

// The lower triangle of the factor, by columns. Each starts with its diagonal.
struct FactorPattern {
  // The nodes are eliminated in the order of their numbers. A link may go either way, or repeat.
  FactorPattern(int count, std::span<const Link> links, Arena& arena);

  int size() const { return static_cast<int>(starts.size()) - 1; }
  // The place of an entry with row >= column, or -1.
  int find(int row, int column) const;

  // The next column that a change in this one reaches, or -1.
  int parent(int column) const {
    return starts[column] + 1 < starts[column + 1] ? rows[starts[column] + 1] : -1;
  }

  std::span<int> starts, rows;
  // The entries to the left of each diagonal.
  struct Entry {
    int column, place;
  };
  std::span<int> row_starts;
  std::span<Entry> row_entries;
  double products = 0;  // of blocks, in the factorization
};

// Overwrites the matrix with L, and its diagonal with the inverse of D.
void factorBlocks(const FactorPattern& pattern, Block3* blocks, Arena& scratch);

void solveBlocks(const FactorPattern& pattern, const Block3* factor, Quad* x);

// Makes it the factor of the matrix plus weight w w'. The vector w must be zero but at `first` and
// the rows of its column, and is left all zero. Gives false, with the factor spoilt, if too many
// digits would be lost.
bool updateBlocks(const FactorPattern& pattern, Block3* factor, Quad* w, int first, double weight);

// Of a symmetric block. One that is not positive definite is replaced by the size of its diagonal.
Block3 invertPivot(Block3& pivot);

}  // namespace supple
