// Vectors in the plane in which a tendon wraps. Angles are counterclockwise.
#pragma once

#include "engine/math/scalar/scalar.h"

namespace supple {

struct Vec2 {
  Vec2 operator+(Vec2 b) const { return {x + b.x, y + b.y}; }
  Vec2 operator-(Vec2 b) const { return {x - b.x, y - b.y}; }
  Vec2 operator*(double s) const { return {x * s, y * s}; }

  double x, y;
};

inline double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
inline double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
inline double norm(Vec2 a) { return sqrt(dot(a, a)); }
inline Vec2 unit(Vec2 a) { return a * (1 / max(norm(a), mjMINVAL)); }

// From -pi to pi.
inline double angleFrom(Vec2 a, Vec2 b) { return atan2(cross(a, b), dot(a, b)); }

// The angle that differs from `angle` by whole turns, and is nearest to `target`.
inline double unwrapped(double angle, double target) {
  return angle + 2 * kPi * nearbyint((target - angle) / (2 * kPi));
}

// Where a line from p touches a circle about the origin; counterclockwise of p if `turn` is 1.
inline Vec2 tangentPoint(Vec2 p, double radius, double turn) {
  const double squared = dot(p, p);
  const Vec2 across{-p.y, p.x};
  return (p * radius + across * (turn * sqrt(squared - radius * radius))) * (radius / squared);
}

}  // namespace supple
