// Vectors in the plane in which a tendon wraps. Angles are counterclockwise.
#pragma once

#include "engine/math/scalar/scalar.h"

namespace supple {

template <Scalar T>
struct Vec2Of {
  Vec2Of operator+(Vec2Of b) const { return {x + b.x, y + b.y}; }
  Vec2Of operator-(Vec2Of b) const { return {x - b.x, y - b.y}; }
  Vec2Of operator*(T s) const { return {x * s, y * s}; }
  // Turned by the angle of a unit vector.
  Vec2Of turnedBy(Vec2Of b) const { return {x * b.x - y * b.y, x * b.y + y * b.x}; }

  friend T dot(Vec2Of a, Vec2Of b) { return a.x * b.x + a.y * b.y; }
  friend T cross(Vec2Of a, Vec2Of b) { return a.x * b.y - a.y * b.x; }
  friend T norm(Vec2Of a) { return sqrt(dot(a, a)); }
  friend Vec2Of unit(Vec2Of a) { return a * (1.0 / max(norm(a), T(mjMINVAL))); }

  // From -pi to pi.
  friend T angleFrom(Vec2Of a, Vec2Of b) { return atan2(cross(a, b), dot(a, b)); }

  // Where a line from p touches a circle about the origin; counterclockwise of p if `turn` is 1.
  friend Vec2Of tangentPoint(Vec2Of p, T radius, T turn) {
    const T squared = dot(p, p);
    return p.turnedBy({radius, turn * sqrt(squared - radius * radius)}) * (radius / squared);
  }

  T x, y;
};

template <class Mask, class T>
Vec2Of<T> select(Mask condition, Vec2Of<T> yes, Vec2Of<T> no) {
  return {select(condition, yes.x, no.x), select(condition, yes.y, no.y)};
}

using Vec2 = Vec2Of<double>;

// The angle that differs from `angle` by whole turns, and is nearest to `target`.
inline double unwrapped(double angle, double target) {
  return angle + 2 * kPi * nearbyint((target - angle) / (2 * kPi));
}

}  // namespace supple
