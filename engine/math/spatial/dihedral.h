// The angle between two triangles that share an edge.
#pragma once

#include "engine/math/spatial/vec3.h"

namespace supple {

struct Dihedral {
  // The points are the ends of the edge, then the left flap and the right one.
  Dihedral(const Vec3d* x, const std::array<int, 4>& points)
      : edge(x[points[1]] - x[points[0]]),
        flaps{x[points[2]] - x[points[0]], x[points[3]] - x[points[0]]},
        normals{cross(edge, flaps[0]), cross(flaps[1], edge)},
        length(norm(edge)) {}

  // Zero when flat. It falls as a flap moves along its normal.
  double angle() const {
    return std::atan2(-length * dot(normals[0], flaps[1]), dot(normals[0], normals[1]));
  }

  Vec3d edge, flaps[2];
  Vec3d normals[2];  // twice the areas
  double length;
};

}  // namespace supple
