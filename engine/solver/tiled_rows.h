// Rows of the constraint Jacobian, with their columns renumbered and laid out in quads.
#pragma once

#include <span>

#include "engine/data/workspace.h"
#include "engine/math/quad.h"

namespace supple {

class TiledRows {
 public:
  // Rows that share their columns. Only the quads that hold a nonzero are stored.
  struct Block {
    int first_row, rows, width;
    const int* quads;
    const Quad* values;  // rows x width

    const Quad* row(long i) const { return values + i * width; }
  };

  struct Layout {
    const int* place;  // of each dof in a vector
    int quads;         // in a vector
    bool ascending;    // whether a block must list each of its quads once, in order
  };

  TiledRows(const Model& m, const State& d, std::span<const int> rows, const Layout& layout,
            Arena& arena);

  std::span<const Block> blocks() const { return blocks_; }

  // rows = J x
  void multiply(const Quad* x, double* rows) const;
  // result = J' rows
  void multiplyTransposed(const double* rows, Quad* result) const;

 private:
  Block loadBlock(const Model& m, const State& d, int row, int first_row, Arena& arena) const;

  Layout layout_;
  ArenaList<Block> blocks_;
};

}  // namespace supple
