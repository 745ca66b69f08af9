// The Jacobian of a flexible island. Most of its rows are edges, which touch only two quads.
#pragma once

#include "engine/solver/tiled_rows.h"

namespace supple {

class FlexRows {
 public:
  // Moves the rows of edges to the front of `rows`.
  FlexRows(const Model& m, const State& d, std::span<int> rows, const int* place, int dof_quads,
           Arena& arena);

  // As those of TiledRows.
  void multiply(const Quad* x, double* rows) const;
  void multiplyTransposed(const double* rows, Quad* result) const;

  // Calls visit(row, its quads, their values) for each row.
  template <class Visit>
  void forEach(Visit visit) const {
    for (long i : upTo(edge_count_))
      visit(i, std::span<const int>(edge_quads_ + 2 * i, 2), edge_values_ + 2 * i);
    for (const TiledRows::Block& block : others_.blocks()) {
      for (long i : upTo(block.rows)) {
        visit(edge_count_ + block.first_row + i, std::span<const int>(block.quads, block.width),
              block.row(i));
      }
    }
  }

  // Of the quads in all rows.
  size_t size() const;

 private:
  std::span<const int> takeEdges(const Model& m, const State& d, std::span<int> rows,
                                 const int* place, Arena& arena);

  int edge_count_ = 0;
  int* edge_quads_;
  Quad* edge_values_;
  TiledRows others_;
};

}  // namespace supple
