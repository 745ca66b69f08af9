// Rotations as unit quaternions.
#pragma once

#include "engine/math/spatial/vec3.h"

namespace supple {

template <Scalar T>
struct Quat {
  T w, x, y, z;

  static Quat identity() { return {1.0, 0.0, 0.0, 0.0}; }
  template <class U>
  static Quat load(const U* p) {
    return {T(p[0]), T(p[1]), T(p[2]), T(p[3])};
  }
  static Quat of(T w, const Vec3<T>& v) { return {w, v.x, v.y, v.z}; }
  template <class U>
  void store(U* p) const {
    p[0] = w;
    p[1] = x;
    p[2] = y;
    p[3] = z;
  }

  template <Scalar U>
  operator Quat<U>() const {  // NOLINT(google-explicit-constructor): broadcasts a constant
    return {U(w), U(x), U(y), U(z)};
  }

  Vec3<T> vector() const { return {x, y, z}; }
  Quat inverse() const { return {w, -x, -y, -z}; }

  template <class U>
  Quat<Mixed<T, U>> operator*(const Quat<U>& b) const {
    return {w * b.w - x * b.x - y * b.y - z * b.z, w * b.x + x * b.w + y * b.z - z * b.y,
            w * b.y - x * b.z + y * b.w + z * b.x, w * b.z + x * b.y - y * b.x + z * b.w};
  }

  template <class U>
  Vec3<Mixed<T, U>> operator*(const Vec3<U>& v) const {
    const auto twist = cross(vector(), v) * 2.0;
    return v + twist * w + cross(vector(), twist);
  }

  Mat3<T> matrix() const {
    const T x2 = x + x, y2 = y + y, z2 = z + z;
    return {{{1.0 - y2 * y - z2 * z, x2 * y - z2 * w, x2 * z + y2 * w},
             {x2 * y + z2 * w, 1.0 - x2 * x - z2 * z, y2 * z - x2 * w},
             {x2 * z - y2 * w, y2 * z + x2 * w, 1.0 - x2 * x - y2 * y}}};
  }
};

template <class T>
inline T norm(const Quat<T>& q) {
  return sqrt(q.w * q.w + squaredNorm(q.vector()));
}

// All zeros means no rotation.
template <class T>
inline Quat<T> normalized(const Quat<T>& q) {
  const T length = norm(q);
  const auto degenerate = length < mjMINVAL;
  const T factor = select(degenerate, T(0.0), 1.0 / length);
  return Quat<T>::of(select(degenerate, T(1.0), q.w * factor), q.vector() * factor);
}

template <class T>
inline Quat<T> rotationAbout(const Vec3<T>& axis, T angle) {
  return Quat<T>::of(cos(0.5 * angle), axis * sin(0.5 * angle));
}

// The exponential map. The least angle keeps its derivative right at zero.
template <class T>
inline Quat<T> fromRotationVector(const Vec3<T>& v) {
  const T angle = max(norm(v), kTiny);
  return rotationAbout(v / angle, angle);
}

// The logarithm, the shorter way round.
template <class T>
inline Vec3<T> toRotationVector(const Quat<T>& q) {
  const T sine = norm(q.vector());
  const T angle = 2.0 * atan2(sine, q.w);
  const T shorter = select(angle > kPi, angle - 2 * kPi, angle);
  // Below this many radians atan(x) is x to rounding, so angle / sine is its limit, 2 / w.
  constexpr double kSmallAngle = 1e-8;
  const auto small = sine < kSmallAngle * abs(q.w);
  return q.vector() * (select(small, T(2.0), shorter) / select(small, q.w, max(sine, kTiny)));
}

// The turn from `from` to `to`, in the axes of either.
template <class A, class B>
inline auto rotationBetween(const Quat<A>& from, const Quat<B>& to) {
  return toRotationVector(from.inverse() * to);
}

using Quatd = Quat<double>;

inline bool isIdentity(const Quatd& q) { return q.w == 1 && isZero(q.vector()); }

// Shepperd's method: divide by the largest component.
inline Quatd fromMatrix(const Mat3d& r) {
  const double trace = r[0].x + r[1].y + r[2].z;
  const Vec3d skew{r[2].y - r[1].z, r[0].z - r[2].x, r[1].x - r[0].y};
  if (trace > 0) return normalized(Quatd::of(1 + trace, skew));
  const int i = r[0].x > r[1].y && r[0].x > r[2].z ? 0 : r[1].y > r[2].z ? 1 : 2;
  Vec3d v = r[i] + r.column(i);
  v[i] += 1 - trace;
  return normalized(Quatd::of(skew[i], v));
}

// The least rotation that takes z to `direction`; half a turn about x if they are opposite.
inline Quatd zAxisTo(const Vec3d& direction) {
  const Vec3d unit = normalized(direction);
  const Vec3d axis{-unit.y, unit.x, 0};
  const double sine = norm(axis);
  constexpr double kParallel = 1e-10;  // radians: nearer to z, rounding would choose the axis
  return rotationAbout(sine < kParallel ? Vec3d::axis(0) : axis / sine, atan2(sine, unit.z));
}

// Where a frame is in its parent.
struct Pose {
  Vec3d pos{};
  Quatd quat = Quatd::identity();

  Vec3d operator*(const Vec3d& point) const { return pos + quat * point; }
  Pose operator*(const Pose& inner) const { return {*this * inner.pos, quat * inner.quat}; }
  Pose inverse() const { return {quat.inverse() * -pos, quat.inverse()}; }
};

}  // namespace supple
