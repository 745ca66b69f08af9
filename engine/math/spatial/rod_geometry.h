// Curvature and twist along a chain of segments (Bergou et al. 2008).
#pragma once

#include "engine/math/spatial/vec3.h"

namespace supple {

// 1 + cos of the angle between two tangents, kept from zero where a rod folds back on itself.
inline double openness(const Vec3d& from, const Vec3d& to) {
  constexpr double kFolded = 1e-6;
  return max(1 + dot(from, to), kFolded);
}

// Carries a director, which is across `from`, by the least turn that takes `from` to `to`.
inline Vec3d transport(const Vec3d& director, const Vec3d& from, const Vec3d& to) {
  const Vec3d turned = director - (from + to) * (dot(director, to) / openness(from, to));
  return normalized(turned - to * dot(turned, to));
}

inline Vec3d twisted(const Vec3d& director, const Vec3d& tangent, double angle) {
  return director * std::cos(angle) + cross(tangent, director) * std::sin(angle);
}

// The axis of the bend between two tangents, times twice the tangent of half its angle.
inline Vec3d curvatureBinormal(const Vec3d& from, const Vec3d& to) {
  return cross(from, to) * (2 / openness(from, to));
}

}  // namespace supple
