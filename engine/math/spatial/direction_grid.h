// All directions, divided as the six faces of a cube are by a square grid.
#pragma once

#include <algorithm>
#include <bit>

#include "engine/math/spatial/vec3.h"

namespace supple {

struct DirectionGrid {
  static constexpr int kFinest = 48;

  // With a few cells for each vertex, or none at all if there are few vertices.
  static DirectionGrid forHull(int vertices) {
    constexpr int kFewVertices = 32;
    if (vertices <= kFewVertices) return {0};
    const int doublings = static_cast<int>(std::bit_width(static_cast<unsigned>(vertices)));
    return {std::min((doublings % 2 ? 3 : 2) << (doublings / 2 - 1), kFinest)};
  }

  int cellCount() const { return 6 * side * side; }

  // Safe for any vector.
  int cellOf(const Vec3d& direction) const {
    const double cycle[5] = {direction.x, direction.y, direction.z, direction.x, direction.y};
    const Vec3d size = abs(direction);
    const double most = largest(size), half = 0.5 * side, scale = half / most;
    const int axis = (size.x != most) + ((size.x != most) & (size.y != most));
    const auto place = [&](double x) {
      return static_cast<int>(clamp(half + x * scale, 0, side - 1));
    };
    return ((2 * axis + (cycle[axis] < 0)) * side + place(cycle[axis + 1])) * side +
           place(cycle[axis + 2]);
  }

  Vec3d centerOf(int cell) const {
    const int face = cell / (side * side), axis = face / 2;
    const auto offset = [&](int place) { return (2.0 * place + 1) / side - 1; };
    Vec3d direction;
    direction[axis] = face % 2 ? -1 : 1;
    direction[(axis + 1) % 3] = offset(cell / side % side);
    direction[(axis + 2) % 3] = offset(cell % side);
    return direction;
  }

  int side;
};

}  // namespace supple
