// One of a box's three axes, which may be another in each world.
#pragma once

#include "engine/math/spatial/vec3.h"

namespace supple::primitives {

template <class T>
struct AxisChoice {
  // Of equal components, the first.
  static AxisChoice ofLargest(const Vec3<T>& v) {
    const MaskOf<T> is_x = v.x >= v.y && v.x >= v.z;
    return {is_x, !is_x && v.y >= v.z};
  }
  static AxisChoice ofIndex(T index) { return {index<0.5, index> 0.5 && index < 1.5}; }

  template <class Item>
  Item pick(const Item& x, const Item& y, const Item& z) const {
    return select(is_x, x, select(is_y, y, z));
  }
  T of(const Vec3<T>& v) const { return pick(v.x, v.y, v.z); }
  Vec3<T> unit() const { return pick(Vec3<T>::axis(0), Vec3<T>::axis(1), Vec3<T>::axis(2)); }

  // The components, or the rows, in a cyclic order that ends with this one.
  Vec3<T> last(const Vec3<T>& v) const { return {pick(v.y, v.z, v.x), pick(v.z, v.x, v.y), of(v)}; }
  Mat3<T> last(const Mat3<T>& m) const {
    return {pick(m[1], m[2], m[0]), pick(m[2], m[0], m[1]), pick(m[0], m[1], m[2])};
  }

  MaskOf<T> is_x, is_y;
};

template <class T>
T signOf(T x) {
  return copysign(T(1.0), x);
}

// A divisor that is never zero.
template <class T>
T awayFromZero(T x) {
  return copysign(max(abs(x), T(kTiny)), x);
}

}  // namespace supple::primitives
