// The scalars for which the kernels are compiled: one world, packs of worlds, and two kinds of pack
// that carry derivatives. A DualPack has one direction in each lane. Taped goes backward.
#pragma once

#include "engine/math/scalar/dual.h"
#include "engine/math/scalar/taped.h"

namespace supple {

using DualPack = Dual<Pack>;

template <>
inline constexpr bool kSloped<DualPack> = true;
template <>
inline constexpr bool kSloped<Taped> = true;

// Without its derivatives, for a choice or for a constant.
template <Scalar T>
auto valueOf(const T& x) {
  if constexpr (std::is_same_v<T, DualPack>) {
    return x.value;
  } else if constexpr (std::is_same_v<T, Taped>) {
    return x.value();
  } else {
    return x;
  }
}
template <class T>
auto valueOf(const Vec3<T>& v) -> Vec3<decltype(valueOf(v.x))> {
  return {valueOf(v.x), valueOf(v.y), valueOf(v.z)};
}
template <class T>
auto valueOf(const Mat3<T>& m) -> Mat3<decltype(valueOf(m[0].x))> {
  return {valueOf(m[0]), valueOf(m[1]), valueOf(m[2])};
}

// Code that visits the worlds in turn drops the derivatives of what it reads. This has a bit for
// each lane in which that has happened, so that its step can be differenced instead.
inline thread_local unsigned lanes_with_lost_slopes = 0;

inline double lane(const DualPack& x, int i) {
  if (x.slope.lane(i) != 0) lanes_with_lost_slopes |= 1U << i;
  return x.value.lane(i);
}
inline double lane(const Taped& x, int i) {
  if (x.isActive()) lanes_with_lost_slopes |= 1U << i;
  return x.value().lane(i);
}

inline void setLane(DualPack& x, int i, double value) {
  x.value.setLane(i, value);
  x.slope.setLane(i, 0);
}
inline void setLane(Taped& x, int i, double value) {
  x = select(Pack::Mask::fromBits(1U << i), Taped(value), x);
}

}  // namespace supple

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are templates

// Each compiles a template whose only parameter is its scalar. This one takes no derivatives.
#define SUPPLE_INSTANTIATE_ON_VALUES(kernel)        \
  template decltype(kernel<double>) kernel<double>; \
  template decltype(kernel<Pack>) kernel<Pack>;     \
  template decltype(kernel<FloatPack>) kernel<FloatPack>

#define SUPPLE_INSTANTIATE_IN_LANES(kernel)               \
  template decltype(kernel<Pack>) kernel<Pack>;           \
  template decltype(kernel<FloatPack>) kernel<FloatPack>; \
  template decltype(kernel<DualPack>) kernel<DualPack>;   \
  template decltype(kernel<Taped>) kernel<Taped>

#define SUPPLE_INSTANTIATE(kernel)                  \
  template decltype(kernel<double>) kernel<double>; \
  SUPPLE_INSTANTIATE_IN_LANES(kernel)

#define SUPPLE_INSTANTIATE_CLASS_IN_LANES(name) \
  template class name<Pack>;                    \
  template class name<FloatPack>;               \
  template class name<DualPack>;                \
  template class name<Taped>

// NOLINTEND(bugprone-macro-parentheses)
