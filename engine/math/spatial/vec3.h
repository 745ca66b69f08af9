// 3-vectors and 3x3 matrices. Operands may differ in scalar, as a model constant and a Pack do.
#pragma once

#include "engine/math/scalar/scalar.h"

namespace supple {

template <class A, class B>
using Mixed = decltype(A() * B());

template <Scalar T>
struct Vec3 {
  T x, y, z;

  template <class U>
  static Vec3 load(const U* p) {
    return {T(p[0]), T(p[1]), T(p[2])};
  }
  template <class U>
  void store(U* p) const {
    p[0] = x;
    p[1] = y;
    p[2] = z;
  }
  static Vec3 axis(int i) { return {T(i == 0), T(i == 1), T(i == 2)}; }

  T& operator[](int i) { return this->*kMembers[i]; }
  const T& operator[](int i) const { return this->*kMembers[i]; }

  template <Scalar U>
  operator Vec3<U>() const {  // NOLINT(google-explicit-constructor): broadcasts a constant
    return {U(x), U(y), U(z)};
  }

  Vec3 operator-() const { return {-x, -y, -z}; }
  Vec3& operator+=(const Vec3& b) { return *this = {x + b.x, y + b.y, z + b.z}; }
  Vec3& operator-=(const Vec3& b) { return *this = {x - b.x, y - b.y, z - b.z}; }

 private:
  static constexpr T Vec3::*kMembers[] = {&Vec3::x, &Vec3::y, &Vec3::z};
};

template <class A, class B>
inline Vec3<Mixed<A, B>> operator+(const Vec3<A>& a, const Vec3<B>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class A, class B>
inline Vec3<Mixed<A, B>> operator-(const Vec3<A>& a, const Vec3<B>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class A, Scalar B>
inline Vec3<Mixed<A, B>> operator*(const Vec3<A>& a, B s) {
  return {a.x * s, a.y * s, a.z * s};
}
template <class A, Scalar B>
inline Vec3<Mixed<A, B>> operator/(const Vec3<A>& a, B s) {
  return a * (1.0 / s);
}
template <class A, class B>
inline Mixed<A, B> dot(const Vec3<A>& a, const Vec3<B>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class A, class B>
inline Vec3<Mixed<A, B>> cross(const Vec3<A>& a, const Vec3<B>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
// The product of like components.
template <class A, class B>
inline Vec3<Mixed<A, B>> scale(const Vec3<A>& a, const Vec3<B>& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
template <class T>
inline Vec3<T> abs(const Vec3<T>& a) {
  return {abs(a.x), abs(a.y), abs(a.z)};
}
template <class T>
inline Vec3<T> min(const Vec3<T>& a, const Vec3<T>& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
template <class T>
inline Vec3<T> max(const Vec3<T>& a, const Vec3<T>& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}
template <class T>
inline T largest(const Vec3<T>& a) {
  return max(a.x, max(a.y, a.z));
}
template <class T>
inline T squaredNorm(const Vec3<T>& a) {
  return dot(a, a);
}
template <class T>
inline T norm(const Vec3<T>& a) {
  return sqrt(dot(a, a));
}
template <class Mask, class T>
inline Vec3<T> select(Mask condition, const Vec3<T>& yes, const Vec3<T>& no) {
  return {select(condition, yes.x, no.x), select(condition, yes.y, no.y),
          select(condition, yes.z, no.z)};
}

// The x axis stands in for a vector too short to have a direction.
template <class T>
inline Vec3<T> normalized(const Vec3<T>& a) {
  const T length = norm(a);
  return select(length < mjMINVAL, Vec3<T>::axis(0), a / max(length, mjMINVAL));
}

template <Scalar T>
struct Mat3 {
  Vec3<T> rows[3];

  static Mat3 identity() { return {Vec3<T>::axis(0), Vec3<T>::axis(1), Vec3<T>::axis(2)}; }
  static Mat3 load(const T* p) {
    return {Vec3<T>::load(p), Vec3<T>::load(p + 3), Vec3<T>::load(p + 6)};
  }
  static Mat3 fromColumns(const Vec3<T>& a, const Vec3<T>& b, const Vec3<T>& c) {
    return {{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}}};
  }
  void store(T* p) const {
    rows[0].store(p);
    rows[1].store(p + 3);
    rows[2].store(p + 6);
  }

  Vec3<T>& operator[](int i) { return rows[i]; }
  const Vec3<T>& operator[](int i) const { return rows[i]; }
  Vec3<T> column(int j) const { return {rows[0][j], rows[1][j], rows[2][j]}; }
  Mat3 transposed() const { return fromColumns(rows[0], rows[1], rows[2]); }

  template <Scalar U>
  operator Mat3<U>() const {  // NOLINT(google-explicit-constructor): broadcasts a constant
    return {{rows[0], rows[1], rows[2]}};
  }

  template <class U>
  Vec3<Mixed<T, U>> operator*(const Vec3<U>& v) const {
    return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)};
  }
  // The transpose times v: a world vector in this rotation's axes.
  template <class U>
  Vec3<Mixed<T, U>> toLocal(const Vec3<U>& v) const {
    return rows[0] * v.x + rows[1] * v.y + rows[2] * v.z;
  }
  Mat3 operator*(const Mat3& b) const {
    return {b.toLocal(rows[0]), b.toLocal(rows[1]), b.toLocal(rows[2])};
  }
};

template <class T>
inline Mat3<T> abs(const Mat3<T>& a) {
  return {abs(a[0]), abs(a[1]), abs(a[2])};
}

using Vec3d = Vec3<double>;
using Mat3d = Mat3<double>;

inline bool isZero(const Vec3d& a) { return a.x == 0 && a.y == 0 && a.z == 0; }

// Cayley's rotation of x, which is that by the rotation vector `turn` to second order.
template <class T>
inline Vec3<T> cayleyTurn(const Vec3<T>& turn, const Vec3<T>& x) {
  const Vec3<T> once = cross(turn, x);
  return x + (once + cross(turn, once) * 0.5) / (1.0 + 0.25 * squaredNorm(turn));
}

// The y axis, or the z axis if the unit vector `normal` is near y.
template <class T>
inline Vec3<T> axisAcross(const Vec3<T>& normal) {
  return select(abs(normal.y) < 0.5, Vec3<T>::axis(1), Vec3<T>::axis(2));
}

// A unit vector across the unit vector `normal`, near that axis.
template <class T>
inline Vec3<T> tangentTo(const Vec3<T>& normal) {
  const Vec3<T> guess = axisAcross(normal);
  return normalized(guess - normal * dot(normal, guess));
}

}  // namespace supple
