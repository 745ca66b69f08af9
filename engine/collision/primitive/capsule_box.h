// A capsule against a box, in the box's frame. With x(t) = center + t axis on the capsule's
// segment, and h the box's half sizes, the squared distance outside the box is
//   f(t) = |x(t) - clamp(x(t), -h, h)|^2
// which is convex and piecewise quadratic. The capsule collides as a sphere at its minimum.
#pragma once

#include "engine/base/range.h"
#include "engine/collision/primitive/axis_choice.h"
#include "engine/collision/primitive/primitives.h"

namespace supple::primitives {

// A capsule's core, for |t| <= half_length.
template <class T>
struct Segment {
  using Mask = MaskOf<T>;

  Vec3<T> at(T t) const { return center + axis * t; }

  // For each axis, the range of t that lies between the box's two faces across it.
  std::pair<Vec3<T>, Vec3<T>> between(const Vec3<T>& half) const {
    constexpr double kParallelSine = kSinglePrecision<T> ? 1e-6 : 1e-12;  // of its angle to a face
    Vec3<T> low;
    Vec3<T> high;
    unrolled<3>([&](int i) {
      const T inverse = 1.0 / copysign(max(abs(axis[i]), T(kParallelSine)), axis[i]);
      const T ahead = copysign(half[i], axis[i]);
      const Mask parallel = abs(axis[i]) < kParallelSine;
      const T unbounded = select(abs(center[i]) <= half[i], T(mjMAXVAL), T(-mjMAXVAL));
      low[i] = select(parallel, -unbounded, (-ahead - center[i]) * inverse);
      high[i] = select(parallel, unbounded, (ahead - center[i]) * inverse);
    });
    return {low, high};
  }

  // The slope of the squared distance rises piecewise linearly, with a kink at each face's plane.
  T nearestOutside(const Vec3<T>& half, const std::pair<Vec3<T>, Vec3<T>>& kinks) const {
    const auto slope = [&](T t) { return dot(axis, overhang(at(t), half)); };
    T low = -half_length;
    T high = half_length;
    T low_slope = slope(low);
    T high_slope = slope(high);
    const Mask within = low_slope < 0.0 && high_slope > 0.0;
    const T end = select(low_slope >= 0.0, low, high);
    if (!any(within)) return end;
    for (int k : upTo(6)) {
      const T t = (k % 2 ? kinks.second : kinks.first)[k / 2];
      const Mask splits = within && t > low && t < high;
      if (!any(splits)) continue;
      const T there = slope(t);
      const Mask before = splits && there < 0.0;
      const Mask after = splits && !before;
      low = select(before, t, low);
      low_slope = select(before, there, low_slope);
      high = select(after, t, high);
      high_slope = select(after, there, high_slope);
    }
    return select(within, low + (high - low) * low_slope / min(low_slope - high_slope, T(-kTiny)),
                  end);
  }

  // The signed distance is convex, so bisection on its slope finds the deepest point.
  T deepestInside(const Vec3<T>& half) const {
    constexpr int kBisections = kSinglePrecision<T> ? 20 : 40;  // they leave 1e-6 or 1e-12 of it
    T low = -half_length;
    T high = half_length;
    for ([[maybe_unused]] int iteration : upTo(kBisections)) {
      const T middle = 0.5 * (low + high);
      const Vec3<T> point = at(middle);
      const T rise =
          AxisChoice<T>::ofLargest(abs(point) - half)
              .pick(signOf(point.x) * axis.x, signOf(point.y) * axis.y, signOf(point.z) * axis.z);
      low = select(rise < 0.0, middle, low);
      high = select(rise < 0.0, high, middle);
    }
    return low;
  }

  Vec3<T> center, axis;
  T half_length;
};

// The deepest point, and the far end of the stretch that lies along the same face or edge. It
// leaves open the worlds whose core runs through the box, and so must move farther than its deepest
// point says.
template <class Posed, class T = decltype(Posed::pos.x)>
MaskOf<T> capsuleBox(const Posed& capsule, const Posed& box, auto& manifold) {
  using Mask = MaskOf<T>;
  constexpr bool kRough = kSinglePrecision<T>;
  constexpr double kOnSurface = kRough ? 1e-6 : 1e-12;    // m; a point no farther out is inside
  constexpr double kLevelDrop = kRough ? 1e-6 : 1e-10;    // m; ends that differ by less are level
  constexpr double kThroughDepth = kRough ? 1e-5 : 1e-9;  // m, more than the bisection's error
  constexpr double kLeastSpacing = 0.05;                  // of the two contacts, in radii

  const Segment<T> core{box.axes.toLocal(capsule.pos - box.pos),
                        box.axes.toLocal(capsule.axes.column(2)), capsule.size.y};
  const T radius = capsule.size.x;
  const T reach = radius + manifold.margin;
  Mask near = largest(abs(core.center) - abs(core.axis) * core.half_length - box.size) <= reach;
  if (!any(near)) return near;

  const auto slabs = core.between(box.size);
  T first = core.nearestOutside(box.size, slabs);
  const Mask inside = near && squaredNorm(overhang(core.at(first), box.size)) <= square(kOnSurface);
  if (any(inside)) first = select(inside, core.deepestInside(box.size), first);
  const auto [distance, outward] = fromBox(core.at(first), box.size);
  near = near && distance <= reach;
  const T rise = dot(core.axis, outward);
  const Mask through =
      near && distance < 0.0 && core.half_length * abs(rise) + first * rise > kThroughDepth;
  near = near && !through;
  if (!any(near)) return through;

  const auto face = AxisChoice<T>::ofLargest(abs(outward));
  const auto edge = AxisChoice<T>::ofLargest(-abs(outward));
  const Vec3<T> lows = face.last(slabs.first);
  const Vec3<T> highs = face.last(slabs.second);
  const auto clipped = [&](T from, T to) {
    return std::pair(max(from, -core.half_length), min(to, core.half_length));
  };
  const auto on_face = clipped(max(lows.x, lows.y), min(highs.x, highs.y));
  const auto on_edge = clipped(edge.of(slabs.first), edge.of(slabs.second));
  const Mask over_face = on_face.first <= on_face.second;
  const T low = select(over_face, on_face.first, on_edge.first);
  const T high = select(over_face, on_face.second, on_edge.second);
  const Mask swapped = first - low > high - first;
  const T near_end = select(low <= high, select(swapped, high, low), first);
  const T far_end = select(low <= high, select(swapped, low, high), first);
  // A level capsule has no one deepest point: use the near end.
  const Mask level = fromBox(core.at(near_end), box.size).distance < distance + kLevelDrop;
  first = select(level, near_end, first);

  const auto addSphere = [&](T t, Mask present) {
    if (!any(present)) return;
    SignedDistance<T> from_box = fromBox(core.at(t), box.size);
    from_box.distance = select(present, from_box.distance, T(INFINITY));
    addSphereAt(box.pos + box.axes * core.at(t), radius, box, from_box, manifold);
  };
  addSphere(first, near);
  addSphere(far_end, near && abs(far_end - first) > kLeastSpacing * radius);
  return through;
}

}  // namespace supple::primitives
