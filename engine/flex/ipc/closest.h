// The closest points of simplices, as barycentric weights (Ericson 2005, section 5.1). A corner
// that has no part in one gets exactly zero.
#pragma once

#include <array>

#include "engine/math/spatial/vec3.h"

namespace supple::ipc {

using Weights = std::array<double, 3>;

inline double shareOf(double part, double whole) {
  return part <= 0 ? 0 : part >= whole ? 1 : part / whole;
}

inline Weights alongSegment(double share) { return {1 - share, share, 0}; }

inline Weights nearestOnTriangle(const Vec3d* corners, const Vec3d& point) {
  const Vec3d u = corners[1] - corners[0], v = corners[2] - corners[0], offset = point - corners[0];
  const double uu = dot(u, u), uv = dot(u, v), vv = dot(v, v);
  const double on_u = dot(u, offset), on_v = dot(v, offset);
  // The projection on the plane is corner 0 + (s u + t v) / area.
  const double area = uu * vv - uv * uv, s = vv * on_u - uv * on_v, t = uu * on_v - uv * on_u;
  constexpr double kSliver = 1e-12;  // a squared sine, below which only rounding is left
  if (s > 0 && t > 0 && s + t < area && area > kSliver * uu * vv)
    return {1 - (s + t) / area, s / area, t / area};

  // On each side, the squared distance less that of corner 0.
  const double ww = uu - 2 * uv + vv, on_w = on_v - on_u - uv + uu;
  const double a = shareOf(on_u, uu), b = shareOf(on_v, vv), c = shareOf(on_w, ww);
  const double at_a = a * (a * uu - 2 * on_u), at_b = b * (b * vv - 2 * on_v);
  const double at_c = uu - 2 * on_u + c * (c * ww - 2 * on_w);
  if (at_a <= at_b && at_a <= at_c) return {1 - a, a, 0};
  return at_b <= at_c ? Weights{1 - b, 0, b} : Weights{0, 1 - c, c};
}

// Of a vertex, a segment or a triangle.
inline Weights nearestOnSimplex(const Vec3d* corners, int size, const Vec3d& point) {
  if (size == 3) return nearestOnTriangle(corners, point);
  if (size == 1) return {1, 0, 0};
  const Vec3d along = corners[1] - corners[0];
  return alongSegment(shareOf(dot(point - corners[0], along), squaredNorm(along)));
}

inline std::array<Weights, 2> nearestOfSegments(const Vec3d* first, const Vec3d* second) {
  const Vec3d u = first[1] - first[0], v = second[1] - second[0], offset = second[0] - first[0];
  const double uu = dot(u, u), uv = dot(u, v), vv = dot(v, v);
  const double on_u = dot(u, offset), on_v = dot(v, offset);
  // By cross products, which keep their digits for segments that are nearly parallel.
  const Vec3d normal = cross(u, v);
  double s = shareOf(dot(cross(offset, v), normal), squaredNorm(normal));
  const double t = shareOf(s * uv - on_v, vv);
  s = shareOf(t * uv + on_u, uu);
  return {alongSegment(s), alongSegment(t)};
}

inline Vec3d blend(const Vec3d* corners, int size, const Weights& weights) {
  Vec3d point = corners[0] * weights[0];
  for (int i = 1; i < size; i++) point += corners[i] * weights[i];
  return point;
}

}  // namespace supple::ipc
