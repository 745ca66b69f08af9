// Spatial algebra (Featherstone, ch. 2). All three types are taken about one shared origin.
#pragma once

#include "engine/math/spatial/quat.h"

namespace supple {

// A velocity or an acceleration.
template <Scalar T>
struct Motion {
  Vec3<T> angular, linear;

  static Motion translation(const Vec3<T>& v) { return {{}, v}; }
  // The linear part at `offset` from the origin.
  Vec3<T> at(const Vec3<T>& offset) const { return linear + cross(angular, offset); }

  T& operator[](int i) { return i < 3 ? angular[i] : linear[i - 3]; }
  const T& operator[](int i) const { return i < 3 ? angular[i] : linear[i - 3]; }
  Motion operator+(const Motion& b) const { return {angular + b.angular, linear + b.linear}; }
  Motion operator-(const Motion& b) const { return {angular - b.angular, linear - b.linear}; }
  Motion operator*(T s) const { return {angular * s, linear * s}; }
  Motion& operator+=(const Motion& b) { return *this = *this + b; }
};

// A force or a momentum.
template <Scalar T>
struct Force {
  Vec3<T> angular, linear;

  // A force and a torque that act at `offset` from the origin.
  static Force acting(const Vec3<T>& offset, const Vec3<T>& force, const Vec3<T>& torque = {}) {
    return {torque + cross(offset, force), force};
  }
  // The torque about `offset` from the origin.
  Vec3<T> about(const Vec3<T>& offset) const { return angular - cross(offset, linear); }

  Force operator+(const Force& b) const { return {angular + b.angular, linear + b.linear}; }
  Force operator-(const Force& b) const { return {angular - b.angular, linear - b.linear}; }
  Force operator*(T s) const { return {angular * s, linear * s}; }
  Force& operator+=(const Force& b) { return *this = *this + b; }
  Force& operator-=(const Force& b) { return *this = *this - b; }
};

template <class T>
inline T dot(const Motion<T>& v, const Force<T>& f) {
  return dot(v.angular, f.angular) + dot(v.linear, f.linear);
}

// The rate of change of `s`, or `f`, when it is carried along at velocity `v`.
template <class T>
inline Motion<T> cross(const Motion<T>& v, const Motion<T>& s) {
  return {cross(v.angular, s.angular), cross(v.angular, s.linear) + cross(v.linear, s.angular)};
}
template <class T>
inline Force<T> cross(const Motion<T>& v, const Force<T>& f) {
  return {cross(v.angular, f.angular) + cross(v.linear, f.linear), cross(v.angular, f.linear)};
}

// Laid out as a row of mjData.cinert.
template <Scalar T>
struct Inertia {
  Vec3<T> diagonal;
  T xy, xz, yz;
  Vec3<T> first_moment;
  T mass;

  // A body with principal `moments` along the columns of `axes`, centered at `offset`.
  static Inertia of(T mass, const Vec3<T>& moments, const Mat3<T>& axes, const Vec3<T>& offset) {
    const Vec3<T> h = offset * mass;
    const Vec3<T> x = scale(axes[0], moments), y = scale(axes[1], moments);
    return {{dot(x, axes[0]) + h.y * offset.y + h.z * offset.z,
             dot(y, axes[1]) + h.x * offset.x + h.z * offset.z,
             dot(scale(axes[2], moments), axes[2]) + h.x * offset.x + h.y * offset.y},
            dot(x, axes[1]) - h.x * offset.y,
            dot(x, axes[2]) - h.x * offset.z,
            dot(y, axes[2]) - h.y * offset.z,
            h,
            mass};
  }

  Mat3<T> rotational() const {
    return {{{diagonal.x, xy, xz}, {xy, diagonal.y, yz}, {xz, yz, diagonal.z}}};
  }

  Force<T> operator*(const Motion<T>& v) const {
    return {rotational() * v.angular + cross(first_moment, v.linear),
            v.linear * mass - cross(first_moment, v.angular)};
  }

  Inertia& operator+=(const Inertia& b) {
    diagonal += b.diagonal;
    xy += b.xy;
    xz += b.xz;
    yz += b.yz;
    first_moment += b.first_moment;
    mass += b.mass;
    return *this;
  }
};

}  // namespace supple
