// The surface of a height field, in its geom's frame.
#pragma once

#include <algorithm>

#include "engine/data/view.h"

namespace supple {

class Terrain {
 public:
  struct Node {
    int column, row;
    Node operator+(Node b) const { return {column + b.column, row + b.row}; }
  };
  using Triangle = std::array<Node, 3>;  // counterclockwise from above

  // The nodes that share an edge with a node, counterclockwise.
  static constexpr Node kNeighbors[6] = {{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}};

  Terrain(const Model& m, int id)
      : half_width(m.hfield_size[id][0]),
        half_length(m.hfield_size[id][1]),
        height(m.hfield_size[id][2]),
        base(m.hfield_size[id][3]),
        columns(m.hfield_ncol[id]),
        rows(m.hfield_nrow[id]),
        dx(2 * half_width / (columns - 1)),
        dy(2 * half_length / (rows - 1)),
        samples_(m.hfield_data + m.hfield_adr[id]) {}

  bool has(Node n) const {
    return n.column >= 0 && n.column < columns && n.row >= 0 && n.row < rows;
  }

  Vec3d point(Node n) const {
    return {n.column * dx - half_width, n.row * dy - half_length,
            height * samples_[n.row * columns + n.column]};
  }

  // The lower corner of the cell that is nearest to being under a point.
  Node cellUnder(const Vec3d& p) const {
    return {static_cast<int>(clamp((p.x + half_width) / dx, 0, columns - 2)),
            static_cast<int>(clamp((p.y + half_length) / dy, 0, rows - 2))};
  }

  // Of the cells under a box.
  double highestUnder(const Vec3d& low, const Vec3d& high) const {
    const Node first = cellUnder(low), last = cellUnder(high) + Node{1, 1};
    double highest = -INFINITY;
    for (int row = first.row; row <= last.row; row++) {
      for (int column = first.column; column <= last.column; column++) {
        highest = max(height * samples_[row * columns + column], highest);
      }
    }
    return highest;
  }

  static std::array<Triangle, 2> trianglesOf(Node cell) {
    const Node far = cell + Node{1, 1};
    return {{{cell, cell + Node{1, 0}, far}, {cell, far, cell + Node{0, 1}}}};
  }

  // Calls visit(triangle) for both halves of each cell under a box.
  template <class Visit>
  void forEachTriangle(const Vec3d& low, const Vec3d& high, Visit visit) const {
    const Node first = cellUnder(low), last = cellUnder(high);
    for (int row = first.row; row <= last.row; row++) {
      for (int column = first.column; column <= last.column; column++) {
        for (const Triangle& triangle : trianglesOf({column, row})) visit(triangle);
      }
    }
  }

  const double half_width, half_length, height, base;
  const int columns, rows;
  const double dx, dy;

 private:
  const float* samples_;
};

}  // namespace supple
