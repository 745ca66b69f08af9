// The equality rows of a flexible island. With D = 1 / R and the excess e = J a - aref, they have
//   cost = e' D e / 2,     force = -D e,     Hessian = J' D J.
// That is quadratic everywhere, so they need no place in a line search, and join the metric.
// Most are edges, C = |x_1 - x_0| - rest length, whose J = [-u, u] along the edge fills two quads.
#pragma once

#include "engine/solver/systems/tiled_rows.h"

namespace supple {

class EqualityRows {
 public:
  // Moves the rows of edges to the front of `rows`.
  EqualityRows(const Model& m, const WorldData& d, std::span<int> rows, const int* place,
               int dof_quads, Arena& arena);

  // result += J'DJ x
  void addProduct(const Quad* x, Quad* result) const;

  // Adds J x to each row's excess, which starts as -aref. Then result += J'D excess.
  void move(const Quad* x, Quad* result);

  // Calls visit(row of mjData, its excess) for each row.
  template <class Visit>
  void forEachExcess(Visit visit) const {
    for (int64_t i : upTo(edge_count_)) visit(rows_[i], numbers(edge_excess_)[slots_[i]]);
    for (int64_t i : upTo(std::ssize(rows_) - edge_count_))
      visit(rows_[edge_count_ + i], excess_[i]);
  }

  // Calls visit(its quads, their values, D) for each row.
  template <class Visit>
  void forEach(Visit visit) const {
    for (int64_t i : upTo(edge_count_)) {
      const Edges& group = edges_[slots_[i] / kQuad];
      const int64_t k = slots_[i] % kQuad;
      visit(std::span<const int>(group.quads[k]), group.values[k], group.stiffness[k]);
    }
    for (const TiledRows::Band& band : others_.bands()) {
      for (int64_t i : upTo(band.rows)) {
        visit(std::span<const int>(band.quads, band.width), band.row(i),
              stiffness_[band.first_row + i]);
      }
    }
  }

  int count() const { return static_cast<int>(rows_.size()); }
  // Of the quads in all rows.
  size_t size() const { return int64_t{2} * edge_count_ + quadsIn(others_); }
  static size_t quadsIn(const TiledRows& rows);

 private:
  // Four edges from distant parts of the list, whose sums thus need not wait for each other.
  struct Edges {
    Quad values[kQuad][2];
    Quad stiffness;
    int quads[kQuad][2];
  };

  int sortEdgesFirst(const Model& m, const WorldData& d, const int* place, Arena& arena);
  void loadEdges(const Model& m, const WorldData& d, const int* place);
  template <bool kMoves>
  void apply(const Quad* x, Quad* result) const;

  std::span<int> rows_;
  const int edge_count_;
  std::span<Edges> edges_;
  int* slots_;  // of each edge, counting four to a group
  Quad* edge_excess_;
  TiledRows others_;
  double *stiffness_, *excess_;  // of the others
};

}  // namespace supple
