// An ellipsoid or a cylinder against one face of a box: the face with the widest gap.
//
// Let p be the shape's lowest point toward that face. If p is over the face, and where it is inside
// the box has no nearer way out, then no other direction parts the two by more. So the contact is
// that with the face's plane. Each function gives the worlds that this leaves open.
#pragma once

#include "engine/collision/primitive/axis_choice.h"
#include "engine/collision/primitive/ellipsoid.h"

namespace supple::primitives {

template <class Posed, class T = decltype(Posed::pos.x)>
class BoxFace {
 public:
  // `center` and `extents` bound the shape, in the box's frame.
  BoxFace(const Posed& box, const Vec3<T>& center, const Vec3<T>& extents)
      : box_(box),
        gaps_(abs(center) - extents - box.size),
        face_(AxisChoice<T>::ofLargest(gaps_)),
        side_(signOf(face_.of(center))) {}

  T gap() const { return largest(gaps_); }
  Vec3<T> normal() const { return box_.axes * (face_.unit() * side_); }

  MaskOf<T> holds(const Vec3<T>& point) const {
    const Vec3<T> local = face_.last(box_.axes.toLocal(point - box_.pos));
    const Vec3<T> past = abs(local) - face_.last(box_.size);
    return local.z * side_ >= 0.0 && max(past.x, past.y) <= min(past.z, T(0.0));
  }

  void add(MaskOf<T> lanes, const Vec3<T>& point, const Vec3<T>& up, auto& manifold) const {
    if (!any(lanes)) return;
    const T distance = dot(point - box_.pos, up) - face_.of(box_.size);
    manifold.add(select(lanes, distance, T(INFINITY)), point, -up, Vec3<T>{});
  }

 private:
  const Posed& box_;
  const Vec3<T> gaps_;
  const AxisChoice<T> face_;
  const T side_;
};

template <class Posed, class T = decltype(Posed::pos.x)>
MaskOf<T> ellipsoidBox(const Posed& ellipsoid, const Posed& box, auto& manifold) {
  const Mat3<T> axes = box.axes.transposed() * ellipsoid.axes;
  const auto extent = [&](int i) { return norm(scale(axes[i], ellipsoid.size)); };
  const BoxFace<Posed> face(box, box.axes.toLocal(ellipsoid.pos - box.pos),
                            {extent(0), extent(1), extent(2)});
  const MaskOf<T> near = face.gap() <= manifold.margin;
  if (!any(near)) return near;
  const Vec3<T> up = face.normal();
  const Vec3<T> lowest = lowestOfEllipsoid(ellipsoid, up);
  const MaskOf<T> held = near && face.holds(lowest);
  face.add(held, lowest, up, manifold);
  if (!any(near && !held)) return near && !held;
  return EllipsoidSearch<Posed>(ellipsoid, box, box.size, 0.0)
      .collide(near && !held, true, manifold);
}

// With `patches`, it touches as convex/convex.h has it: along its side at both ends, and with its
// cap at the corners of a square. A cap that dips only some of its rim is left open.
template <class Posed, class T = decltype(Posed::pos.x)>
MaskOf<T> cylinderBox(const Posed& cylinder, const Posed& box, bool patches, auto& manifold) {
  using Mask = MaskOf<T>;
  const T radius = cylinder.size.x;
  const Vec3<T> z = box.axes.toLocal(cylinder.axes.column(2));
  const Vec3<T> sines{sqrt(square(z.y) + square(z.z)), sqrt(square(z.z) + square(z.x)),
                      sqrt(square(z.x) + square(z.y))};
  const BoxFace<Posed> face(box, box.axes.toLocal(cylinder.pos - box.pos),
                            abs(z) * cylinder.size.y + sines * radius);
  const Mask near = face.gap() <= manifold.margin;
  if (!any(near)) return near;

  const Vec3<T> up = face.normal();
  const auto [axis, spoke, tilt] = leanOf(cylinder, up, kSinglePrecision<T> ? 1e-5 : kLevelAngle);
  const Vec3<T> lower = cylinder.pos + axis * cylinder.size.y;
  const Vec3<T> across = cross(spoke, axis);
  const T room = manifold.margin - face.gap();
  const T second_corner = radius * tilt * (1 - std::cos(2 * kPi / kCapSides));
  const Mask stands = everywhere<T>(patches) && tilt <= kFlushAngle && second_corner <= room;
  const Mask lies = everywhere<T>(patches) && abs(dot(axis, up)) <= kFlushAngle;
  const std::pair<Mask, Vec3<T>> points[] = {{near, lower + spoke},
                                             {lies, cylinder.pos - axis * cylinder.size.y + spoke},
                                             {stands, lower - spoke},
                                             {stands, lower + across},
                                             {stands, lower - across}};
  Mask held = near && !(stands && 2.0 * radius * tilt > room);
  for (const auto& [wanted, point] : points) {
    if (any(held && wanted)) held = held && (!wanted || face.holds(point));
  }
  for (const auto& [wanted, point] : points) face.add(held && wanted, point, up, manifold);
  return near && !held;
}

}  // namespace supple::primitives
