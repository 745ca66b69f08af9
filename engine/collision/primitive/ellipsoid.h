// An ellipsoid against a box that is grown by a radius. A sphere and a capsule are such boxes too.
//
// In the box's frame, let c be the ellipsoid's center and A = R S^2 R' its shape. Along a unit
// normal n its lowest point is p = c - A n / sqrt(n' A n). The ellipsoid is a smaller convex core
// grown by a radius r, so that point of the core is p + r n. At the contact, that lies
//   m = d n = (p + r n) - clamp(p + r n, -h, h)
// from the box, and Newton's method solves this for m. With K = -d(p + r n)/dm, each axis on which
// the point overhangs has the row 1 + K, and each other has m = 0.
#pragma once

#include "engine/base/range.h"
#include "engine/collision/primitive/primitives.h"

namespace supple::primitives {

// An ellipsoid is a convex shape grown by any radius up to its least of curvature, which is
// (least semi-axis)^2 / (greatest) (Blaschke). So a shallow overlap is a gap to that core.
template <class T>
T insetOfEllipsoid(const Vec3<T>& size) {
  constexpr double kShare = 0.9;  // of that radius, which leaves even a round one some volume
  return kShare * square(largest(-size)) / largest(size);
}

template <class Posed, class T = decltype(Posed::pos.x)>
class EllipsoidSearch {
 public:
  using Mask = MaskOf<T>;

  EllipsoidSearch(const Posed& ellipsoid, const Posed& box, const Vec3<T>& half, T rounding)
      : box_(box),
        half_(half),
        rounding_(rounding),
        inset_(insetOfEllipsoid(ellipsoid.size)),
        center_(box.axes.toLocal(ellipsoid.pos - box.pos)) {
    Mat3<T> semi_axes = box.axes.transposed() * ellipsoid.axes;
    unrolled<3>([&](int i) { semi_axes[i] = scale(semi_axes[i], ellipsoid.size); });
    shape_ = semi_axes * semi_axes.transposed();
  }

  // Gives the worlds that it leaves open: those in which the core touches the box.
  Mask collide(Mask lanes, bool ellipsoid_is_first, auto& manifold) {
    constexpr int kMostIterations = 10;
    constexpr double kLastStep = kSinglePrecision<T> ? 5e-4 : 1e-7;  // as a share of m
    const Vec3<T> outside = overhang(center_, half_);
    aimAlong(outside);
    Vec3<T> offset = normal_ * max(gap_ + inset_, 0.5 * inset_);
    Mask settled = everywhere<T>(false);
    Mask searching = lanes && norm(outside) > inset_;
    for (int iteration = 0; iteration < kMostIterations; iteration++) {
      lanes = lanes && !(searching && gap_ - rounding_ > manifold.margin);
      searching = searching && lanes;
      if (!any(searching)) break;
      const T length = max(norm(offset), kTiny);
      Vec3<T> step = newtonStep(offset, length);
      // It must not pass through zero, where the normal turns round.
      step = step * (length / max(length, -1.3 * dot(step, normal_)));
      offset = select(searching, offset + step, offset);
      settled = settled || (searching && norm(step) < kLastStep * length);
      searching = searching && !settled;
      aimAlong(offset);
    }
    const T distance = gap_ - rounding_;
    if (any(settled && distance <= manifold.margin)) {
      const Vec3<T> on_first = ellipsoid_is_first ? lowest_ : lowest_ - normal_ * distance;
      manifold.add(select(settled, distance, T(INFINITY)), box_.pos + box_.axes * on_first,
                   box_.axes * (ellipsoid_is_first ? -normal_ : normal_), Vec3<T>{});
    }
    return lanes && !settled;
  }

 private:
  // The gap along any normal is at most the distance. Not inlined, so that a world that has
  // settled keeps its bits while others go on.
  [[gnu::noinline]] void aimAlong(const Vec3<T>& direction) {
    normal_ = normalized(direction);
    const Vec3<T> stretched = shape_ * normal_;
    per_extent_ = 1.0 / max(sqrt(dot(normal_, stretched)), kTiny);
    spoke_ = stretched * per_extent_;
    lowest_ = center_ - spoke_;
    gap_ = dot(normal_, lowest_) - dot(abs(normal_), half_);
  }

  Vec3<T> newtonStep(const Vec3<T>& offset, T length) const {
    const T per_length = 1.0 / length;
    Mat3<T> rates;  // K
    Vec3<T> overhangs;
    Vec3<T> residual;
    unrolled<3>([&](int i) {
      rates[i] = ((shape_[i] - spoke_ * spoke_[i]) * per_extent_ -
                  (Vec3<T>::axis(i) - normal_ * normal_[i]) * inset_) *
                 per_length;
      // Where the point would lie if this part of m were zero.
      const T core = lowest_[i] + inset_ * normal_[i];
      const T released = core + rates[i][i] * offset[i];
      const Mask is_outside = abs(released) >= half_[i];
      overhangs[i] = select(is_outside, T(1.0), T(0.0));
      residual[i] = select(is_outside, core - copysign(half_[i], released), T(0.0)) - offset[i];
    });
    unrolled<3>([&](int i) { rates[i] = rates[i] * overhangs[i] + Vec3<T>::axis(i); });
    const Mat3<T> cofactors{cross(rates[1], rates[2]), cross(rates[2], rates[0]),
                            cross(rates[0], rates[1])};
    return cofactors.toLocal(residual) / max(dot(rates[0], cofactors[0]), T(1.0));
  }

  const Posed& box_;
  const Vec3<T> half_;
  const T rounding_, inset_;
  const Vec3<T> center_;
  Mat3<T> shape_;
  Vec3<T> normal_, spoke_, lowest_;
  T per_extent_, gap_;
};

}  // namespace supple::primitives
