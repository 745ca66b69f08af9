// The grid of nodes from which an interpolated flex takes its shape, as Lagrange finite elements.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>

#include "engine/base/range.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

using Index3 = std::array<int, 3>;

// Visits every index of a grid, the last axis fastest.
template <class Visit>
void forEachIndex(const Index3& counts, Visit visit) {
  for (int x : upTo(counts[0])) {
    for (int y : upTo(counts[1])) {
      for (int z : upTo(counts[2])) visit(Index3{x, y, z});
    }
  }
}

inline int flatIndex(const Index3& counts, const Index3& index) {
  return (index[0] * counts[1] + index[1]) * counts[2] + index[2];
}

inline int product(const Index3& counts) { return counts[0] * counts[1] * counts[2]; }

// The polynomials on [0, 1] that are 1 at one of `count` evenly spaced nodes and 0 at the others.
struct LagrangeBasis {
  double value[3], slope[3];

  static LagrangeBasis at(int count, double s) {
    if (count == 1) return {{1}, {0}};
    if (count == 2) return {{1 - s, s}, {-1, 1}};
    return {{(1 - s) * (1 - 2 * s), 4 * s * (1 - s), s * (2 * s - 1)},
            {4 * s - 3, 4 - 8 * s, 4 * s - 1}};
  }
};

// One finite element: a cell of a solid, or a face of a shell.
struct Patch {
  static constexpr int kMostNodes = 27;

  int size() const { return product(counts); }

  // Calls visit(k, gradient) for the shape function of each node, at a point of the unit cube.
  template <class Visit>
  void forEachGradient(const Vec3d& local, Visit visit) const {
    const auto x = LagrangeBasis::at(counts[0], local.x), y = LagrangeBasis::at(counts[1], local.y),
               z = LagrangeBasis::at(counts[2], local.z);
    int k = 0;
    forEachIndex(counts, [&](const Index3& i) {
      visit(k++, Vec3d{x.slope[i[0]] * y.value[i[1]] * z.value[i[2]],
                       x.value[i[0]] * y.slope[i[1]] * z.value[i[2]],
                       x.value[i[0]] * y.value[i[1]] * z.slope[i[2]]});
    });
  }

  // Row a is the derivative of position along axis a. Across a face, it is the area vector.
  // `positions` holds all the lattice's nodes.
  Mat3d tangents(const Vec3d* positions, const Vec3d& local) const {
    Mat3d rows{};
    forEachGradient(local, [&](int k, const Vec3d& gradient) {
      for (int a : upTo(3)) rows[a] += positions[nodes[k]] * gradient[a];
    });
    if (across >= 0) rows[across] = cross(rows[(across + 1) % 3], rows[(across + 2) % 3]);
    return rows;
  }

  int across;     // the axis normal to a face, or -1
  Index3 corner;  // its lowest node
  Index3 counts;  // of nodes along each axis
  int nodes[kMostNodes];
};

class Lattice {
 public:
  // `interpolation` is the order, negated for a shell, as in mjModel.flex_interp.
  Lattice(int interpolation, const Index3& cell_counts)
      : order(std::abs(interpolation)),
        is_shell(interpolation < 0),
        cells(cell_counts),
        counts{cells[0] * order + 1, cells[1] * order + 1, cells[2] * order + 1} {}

  int nodeCount() const { return product(counts); }
  int nodeAt(const Index3& index) const { return flatIndex(counts, index); }
  Index3 indexOf(int node) const {
    return {node / (counts[1] * counts[2]), node / counts[2] % counts[1], node % counts[2]};
  }
  Vec3d unitPosition(const Index3& index) const {
    return {index[0] / (counts[0] - 1.0), index[1] / (counts[1] - 1.0),
            index[2] / (counts[2] - 1.0)};
  }

  // The inner nodes of a shell have no motion of their own.
  bool follows(int node) const {
    if (!is_shell) return false;
    const Index3 index = indexOf(node);
    for (int a : upTo(3)) {
      if (index[a] == 0 || index[a] == counts[a] - 1) return false;
    }
    return true;
  }

  int patchCount() const {
    return is_shell ? 2 * (facesAcross(0) + facesAcross(1) + facesAcross(2)) : product(cells);
  }
  int patchSize() const { return (order + 1) * (order + 1) * (is_shell ? 1 : order + 1); }

  // Faces come side by side in the order -x, +x, -y, +y, -z, +z.
  Patch patch(int id) const {
    assert(id >= 0 && id < patchCount());
    Patch found{-1, {}, {order + 1, order + 1, order + 1}, {}};
    Index3 cell{id / (cells[1] * cells[2]), id / cells[2] % cells[1], id % cells[2]};
    if (is_shell) {
      int side = 0;
      for (; id >= facesAcross(side / 2); side++) id -= facesAcross(side / 2);
      const int across = side / 2, fast = (across + 2) % 3;
      found.across = across;
      cell[across] = side % 2 * cells[across];
      cell[(across + 1) % 3] = id / cells[fast];
      cell[fast] = id % cells[fast];
      found.counts[across] = 1;
    }
    found.corner = {cell[0] * order, cell[1] * order, cell[2] * order};
    int k = 0;
    forEachIndex(found.counts, [&](const Index3& step) {
      found.nodes[k++] = nodeAt(found.corner) + nodeAt(step);
    });
    return found;
  }

  // The patch that a strain equality names: a cell by three indices, or a face by the first.
  int patchNamed(const double* data) const {
    const Index3 index{static_cast<int>(data[0]), static_cast<int>(data[1]),
                       static_cast<int>(data[2])};
    return is_shell ? index[0] : flatIndex(cells, index);
  }

  // The cell that holds a point of the unit cube.
  Index3 cellAt(const Vec3d& unit) const {
    const auto along = [&](double x, int count) {
      return static_cast<int>(clamp(x * count, 0, count - 1));
    };
    return {along(unit.x, cells[0]), along(unit.y, cells[1]), along(unit.z, cells[2])};
  }

  // Calls visit(node, weight) for the nodes that place a point of the unit cube.
  template <class Visit>
  void forEachWeight(const Vec3d& unit, Visit visit) const {
    assert(order == 1 || order == 2);
    if (order == 1) {
      weigh<1>(unit, visit);
    } else {
      weigh<2>(unit, visit);
    }
  }

  // The same for a node that follows the surface: faces, less edges, plus corners (Gordon and Hall
  // 1973). Each term moves the node to either end of some of the axes.
  template <class Visit>
  void forEachLeader(int node, Visit visit) const {
    const Index3 index = indexOf(node);
    const Vec3d unit = unitPosition(index);
    forEachIndex({3, 3, 3}, [&](const Index3& moves) {
      Index3 leader = index;
      double weight = -1;
      for (int a : upTo(3)) {
        if (moves[a] == 0) continue;
        leader[a] = moves[a] == 1 ? 0 : counts[a] - 1;
        weight *= moves[a] == 1 ? unit[a] - 1 : -unit[a];
      }
      if (leader != index) visit(nodeAt(leader), weight);
    });
  }

  const int order;
  const bool is_shell;
  const Index3 cells, counts;

 private:
  int facesAcross(int axis) const { return product(cells) / cells[axis]; }

  template <int kOrder, class Visit>
  void weigh(const Vec3d& unit, Visit visit) const {
    constexpr int kCount = kOrder + 1;
    const Index3 cell = cellAt(unit);
    const auto x = LagrangeBasis::at(kCount, unit.x * cells[0] - cell[0]),
               y = LagrangeBasis::at(kCount, unit.y * cells[1] - cell[1]),
               z = LagrangeBasis::at(kCount, unit.z * cells[2] - cell[2]);
    const int first = kOrder * nodeAt(cell);
    for (int i = 0; i < kCount; i++) {
      for (int j = 0; j < kCount; j++) {
        for (int k = 0; k < kCount; k++) {
          visit(first + nodeAt({i, j, k}), x.value[i] * y.value[j] * z.value[k]);
        }
      }
    }
  }
};

}  // namespace supple
