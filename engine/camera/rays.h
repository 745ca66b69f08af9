// A pack of rays: those of one small tile of pixels, which mostly meet the same things.
#pragma once

#include "engine/camera/scenery.h"
#include "engine/collision/ray/ray.h"
#include "engine/math/scalar/pack.h"

namespace supple::camera {

using Floats = FloatPack;
using Mask = Floats::Mask;
using Vectors = Vec3<Floats>;
constexpr int kRays = Floats::kLanes;

template <class T>
using PerRay = std::array<T, kRays>;

// Each ray reaches from t = 0 to t = `reach`. One whose reach is negative takes no part.
struct Rays : RayOf<Floats> {
  Floats reach;
};

inline PerRay<float> spread(Floats values) {
  PerRay<float> each;
  values.store(each.data());
  return each;
}

// Calls visit(value, the lanes that have it) for each value among the lanes.
template <class Visit>
void forEachValue(Floats values, Mask lanes, Visit visit) {
  const PerRay<float> each = spread(values);
  while (any(lanes)) {
    const float value = each[std::countr_zero(lanes.bits())];
    const Mask others = values != value;
    visit(value, lanes && !others);
    lanes = lanes && others;
  }
}

inline Floats floorOf(Floats x) {
  const Floats nearest = nearbyint(x);
  return select(nearest > x, nearest - 1.0, nearest);
}

template <class T>
T mix(const T& from, const T& to, Floats share) {
  return from + (to - from) * share;
}

inline Floats smoothstep(float from, float to, Floats x) {
  const Floats t = clamp((x - from) * (1 / (to - from)), 0.0, 1.0);
  return t * t * (3.0 - 2.0 * t);
}

}  // namespace supple::camera
