// The surface of a height field, in its geom's frame.
#pragma once

#include <algorithm>
#include <optional>

#include "engine/collision/shape/triangle.h"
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
        per_dx((columns - 1) / (2 * half_width)),
        per_dy((rows - 1) / (2 * half_length)),
        samples_(m.hfield_data + m.hfield_adr[id]) {}

  bool has(Node n) const {
    return n.column >= 0 && n.column < columns && n.row >= 0 && n.row < rows;
  }

  Vec3d point(Node n) const {
    return {n.column * dx - half_width, n.row * dy - half_length,
            height * samples_[n.row * columns + n.column]};
  }

  TriangleCorners cornersOf(const Triangle& nodes) const {
    return {point(nodes[0]), point(nodes[1]), point(nodes[2])};
  }

  bool isOver(const Vec3d& p) const { return abs(p.x) <= half_width && abs(p.y) <= half_length; }

  // The signed distance to the plane of the triangle that is under or over a point.
  double heightAbove(const Vec3d& p) const;

  // The shortest move from a point inside to the top or a side, if it is shorter than `limit`.
  std::optional<Vec3d> exitWithin(const Vec3d& p, double limit) const;

  // Whether the terrain ends at a node, or falls away there from the plane of a face.
  bool isConvexAt(Node node, const Vec3d& on_face, const Vec3d& face_normal) const {
    constexpr double kLeastDrop = 1e-6;  // in cells; less is the rounding of the samples
    return std::any_of(std::begin(kNeighbors), std::end(kNeighbors), [&](Node step) {
      return !has(node + step) || dot(point(node + step) - on_face, face_normal) < -kLeastDrop * dx;
    });
  }

  // Whether no terrain around a point of the surface rises toward `normal` by more than `angle`.
  bool isOutwardAt(const Vec3d& p, const Vec3d& normal, double angle) const;

  // The lower corner of the cell that is nearest to being under a point.
  Node cellUnder(const Vec3d& p) const {
    return {static_cast<int>(clamp((p.x + half_width) * per_dx, 0, columns - 2)),
            static_cast<int>(clamp((p.y + half_length) * per_dy, 0, rows - 2))};
  }

  // Of the cells under a box.
  double highestUnder(const Vec3d& low, const Vec3d& high) const {
    const Node first = cellUnder(low), last = cellUnder(high);
    return height * highestSample(samples_ + int64_t{first.row} * columns + first.column, columns,
                                  last.column - first.column, last.row - first.row);
  }

  // Of the cell at `samples`, and so many more columns and rows of cells.
  static float highestSample(const float* samples, int stride, int more_columns, int more_rows) {
    float highest = -INFINITY;
    if (more_columns <= 2 && more_rows <= 2) {  // most are, and this has no branch to miss
      unrolled<4>([&](int row) {
        const float* own = samples + int64_t{std::min(row, more_rows + 1)} * stride;
        const float first = std::max(own[0], own[1]);
        highest =
            std::max(highest, std::max(first, std::max(own[more_columns], own[more_columns + 1])));
      });
      return highest;
    }
    for (int row = 0; row < more_rows + 2; row++, samples += stride) {
      for (int column = 0; column < more_columns + 2; column++)
        highest = std::max(highest, samples[column]);
    }
    return highest;
  }

  const float* samples() const { return samples_; }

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
  const double dx, dy, per_dx, per_dy;

 private:
  const float* samples_;
};

}  // namespace supple
