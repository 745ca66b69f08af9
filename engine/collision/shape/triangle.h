#pragma once

#include <array>

#include "engine/base/range.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

using TriangleCorners = std::array<Vec3d, 3>;

template <Scalar T>
Vec3<T> closestOnSegment(const Vec3<T>& a, const Vec3<T>& b, const Vec3<T>& point) {
  return a + (b - a) * clamp(dot(point - a, b - a) / max(squaredNorm(b - a), kTiny), 0, 1);
}

// The point's projection on the plane if that is inside all three edges, and otherwise the closest
// point of the edges that it lies beyond. The corners run counterclockwise about the unit `normal`.
template <Scalar T>
Vec3<T> closestOnTriangle(const Vec3<T>* corners, const Vec3<T>& normal, const Vec3<T>& point) {
  Vec3<T> closest = point - normal * dot(point - corners[0], normal);
  T least = INFINITY;
  for (int i : upTo(3)) {
    const Vec3<T>&a = corners[i], &b = corners[(i + 1) % 3];
    const MaskOf<T> beyond = !(dot(cross(b - a, point - a), normal) > 0.0);
    if (kOneWorld<T> && !any(beyond)) continue;
    const Vec3<T> on_edge = closestOnSegment(a, b, point);
    const MaskOf<T> nearer = beyond && squaredNorm(on_edge - point) < least;
    closest = select(nearer, on_edge, closest);
    least = select(nearer, squaredNorm(on_edge - point), least);
  }
  return closest;
}

template <Scalar T>
Vec3<T> normalOf(const Vec3<T>* corners) {
  return normalized(cross(corners[1] - corners[0], corners[2] - corners[0]));
}

}  // namespace supple
