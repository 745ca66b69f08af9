#pragma once

#include <array>

#include "engine/base/range.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

using TriangleCorners = std::array<Vec3d, 3>;

inline Vec3d closestOnSegment(const Vec3d& a, const Vec3d& b, const Vec3d& point) {
  return a + (b - a) * clamp(dot(point - a, b - a) / max(squaredNorm(b - a), kTiny), 0, 1);
}

// The point's projection on the plane if that is inside all three edges, and otherwise the closest
// point of the edges that it lies beyond. The corners run counterclockwise about the unit `normal`.
inline Vec3d closestOnTriangle(const Vec3d* corners, const Vec3d& normal, const Vec3d& point) {
  Vec3d closest = point - normal * dot(point - corners[0], normal);
  double least = INFINITY;
  for (int i : upTo(3)) {
    const Vec3d &a = corners[i], &b = corners[(i + 1) % 3];
    if (dot(cross(b - a, point - a), normal) > 0) continue;
    const Vec3d on_edge = closestOnSegment(a, b, point);
    if (squaredNorm(on_edge - point) < least) {
      closest = on_edge;
      least = squaredNorm(on_edge - point);
    }
  }
  return closest;
}

inline Vec3d normalOf(const Vec3d* corners) {
  return normalized(cross(corners[1] - corners[0], corners[2] - corners[0]));
}

}  // namespace supple
