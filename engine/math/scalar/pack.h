// A pack holds one number of each of several worlds, as many as the instruction set has lanes.
// No lane's result depends on what the other lanes hold.
#pragma once

#include <array>
#include <xsimd/xsimd.hpp>

#include "engine/base/range.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

template <std::floating_point Real>
class PackOf {
  using Batch = xsimd::batch<Real>;

 public:
  using IsScalar = void;
  using Number = Real;
  static constexpr int kLanes = Batch::size;

  struct Mask {
    typename Batch::batch_bool_type lanes;

    // Lane i is bit i.
    static Mask fromBits(unsigned bits) {
      Real set[kLanes];
      for (int i = 0; i < kLanes; i++) set[i] = static_cast<Real>(bits >> i & 1);
      return load(set) > 0.0;
    }
    unsigned bits() const {
#if XSIMD_VERSION_MAJOR >= 9
      return static_cast<unsigned>(lanes.mask());
#elif defined(__AVX512F__)
      return lanes.data;
#else
      Real powers[kLanes];
      for (int i = 0; i < kLanes; i++) powers[i] = static_cast<Real>(1 << i);
      return static_cast<unsigned>(xsimd::hadd(choose(*this, load(powers), 0.0).lanes_));
#endif
    }

    friend Mask operator&&(Mask a, Mask b) { return {a.lanes && b.lanes}; }
    friend Mask operator||(Mask a, Mask b) { return {a.lanes || b.lanes}; }
    friend Mask operator!(Mask a) { return {!a.lanes}; }
    friend bool any(Mask a) { return xsimd::any(a.lanes); }
  };

  PackOf() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): shared constants
  PackOf(double value) : lanes_(static_cast<Real>(value)) {}

  static PackOf load(const Real* source) { return PackOf(Batch::load_unaligned(source)); }
  void store(Real* target) const { lanes_.store_unaligned(target); }

  // Vector types may be read and written as their elements.
  double lane(int i) const { return reinterpret_cast<const Real*>(&lanes_)[i]; }
  void setLane(int i, double value) {
    reinterpret_cast<Real*>(&lanes_)[i] = static_cast<Real>(value);
  }

  friend PackOf operator+(PackOf a, PackOf b) { return PackOf(a.lanes_ + b.lanes_); }
  friend PackOf operator-(PackOf a, PackOf b) { return PackOf(a.lanes_ - b.lanes_); }
  friend PackOf operator*(PackOf a, PackOf b) { return PackOf(a.lanes_ * b.lanes_); }
  friend PackOf operator/(PackOf a, PackOf b) { return PackOf(a.lanes_ / b.lanes_); }
  friend PackOf operator-(PackOf a) { return PackOf(-a.lanes_); }
  PackOf& operator+=(PackOf b) { return *this = *this + b; }
  PackOf& operator-=(PackOf b) { return *this = *this - b; }
  PackOf& operator*=(PackOf b) { return *this = *this * b; }

  friend Mask operator<(PackOf a, PackOf b) { return {a.lanes_ < b.lanes_}; }
  friend Mask operator>(PackOf a, PackOf b) { return {a.lanes_ > b.lanes_}; }
  friend Mask operator<=(PackOf a, PackOf b) { return {a.lanes_ <= b.lanes_}; }
  friend Mask operator>=(PackOf a, PackOf b) { return {a.lanes_ >= b.lanes_}; }
  friend Mask operator!=(PackOf a, PackOf b) { return {a.lanes_ != b.lanes_}; }

  static PackOf choose(Mask condition, PackOf yes, PackOf no) {
    return PackOf(xsimd::select(condition.lanes, yes.lanes_, no.lanes_));
  }
  friend PackOf min(PackOf a, PackOf b) { return PackOf(xsimd::min(a.lanes_, b.lanes_)); }
  friend PackOf max(PackOf a, PackOf b) { return PackOf(xsimd::max(a.lanes_, b.lanes_)); }
  friend PackOf abs(PackOf a) { return PackOf(xsimd::abs(a.lanes_)); }
  friend PackOf copysign(PackOf a, PackOf b) { return PackOf(xsimd::copysign(a.lanes_, b.lanes_)); }
  friend PackOf sqrt(PackOf a) { return PackOf(xsimd::sqrt(a.lanes_)); }
  friend PackOf nearbyint(PackOf a) { return PackOf(xsimd::nearbyint(a.lanes_)); }
  friend PackOf expm1(PackOf a) { return PackOf(xsimd::expm1(a.lanes_)); }
  friend PackOf log(PackOf a) { return PackOf(xsimd::log(a.lanes_)); }
  friend PackOf pow(PackOf a, PackOf b) { return PackOf(xsimd::pow(a.lanes_, b.lanes_)); }
  friend PackOf atan2(PackOf y, PackOf x) { return PackOf(xsimd::atan2(y.lanes_, x.lanes_)); }
  friend PackOf sin(PackOf a) { return a.sineAndCosine()[0]; }
  friend PackOf cos(PackOf a) { return a.sineAndCosine()[1]; }
  friend void sinCos(PackOf angle, PackOf& sine, PackOf& cosine) {
    const auto both = angle.sineAndCosine();
    sine = both[0];
    cosine = both[1];
  }

 private:
  static constexpr bool kDouble = sizeof(Real) == sizeof(double);

  explicit PackOf(Batch lanes) : lanes_(lanes) {}

  // 1 - x^2 / ((n + 1) (n + 2)) + ..., by Horner's rule. It is exact to rounding for |x| <= pi / 4.
  template <int kN, int kTerms = kDouble ? 8 : 4>
  static PackOf taylor(PackOf squared, double coefficient = 1) {
    if constexpr (kTerms == 0) {
      return coefficient;
    } else {
      const double next = -coefficient / ((kN + 1) * (kN + 2));
      return coefficient + squared * taylor<kN + 2, kTerms - 1>(squared, next);
    }
  }

  // xsimd's picks its range reduction by the largest lane, which changes the others' last bits.
  [[gnu::always_inline]] std::array<PackOf, 2> sineAndCosine() const {
    // pi / 2 in parts, the first two so short that their multiples are exact (Cody and Waite).
    constexpr double kHigh = kDouble ? 0x1.921fb54p0 : 0x1.92p0;
    constexpr double kMiddle = kDouble ? 0x1.10b46p-30 : 0x1.fbp-12;
    constexpr double kLow = (kPi / 2 - kHigh - kMiddle) + 6.123233995736766e-17;
    const PackOf quarters = nearbyint(*this * (2 / kPi));
    const PackOf rest = *this - quarters * kHigh - quarters * kMiddle - quarters * kLow;
    const PackOf sine = rest * taylor<1>(rest * rest), cosine = taylor<0>(rest * rest);

    // A whole number of quarter turns from -2 to 2 has these exact sines and cosines.
    const PackOf turn = quarters - 4.0 * nearbyint(quarters * 0.25);
    const PackOf turn_cosine = 1.0 - abs(turn), turn_sine = turn * (2.0 - abs(turn));
    return {sine * turn_cosine + cosine * turn_sine, cosine * turn_cosine - sine * turn_sine};
  }

  Batch lanes_;
};

using Pack = PackOf<double>;
using FloatPack = PackOf<float>;

inline Pack select(Pack::Mask condition, Pack yes, Pack no) {
  return Pack::choose(condition, yes, no);
}
inline FloatPack select(FloatPack::Mask condition, FloatPack yes, FloatPack no) {
  return FloatPack::choose(condition, yes, no);
}

static_assert(Scalar<Pack> && Scalar<FloatPack>);

// For the few computations that must branch on the state, and so visit the worlds in turn.
inline double lane(double x, int /*i*/) { return x; }
inline void setLane(double& x, int /*i*/, double value) { x = value; }
template <class Real>
double lane(const PackOf<Real>& x, int i) {
  return x.lane(i);
}
template <class Real>
void setLane(PackOf<Real>& x, int i, double value) {
  x.setLane(i, value);
}

// Calls visit(i) for each lane i of a mask.
template <class Mask, class Visit>
void forEachLane(Mask lanes, Visit visit) {
  if constexpr (std::is_same_v<Mask, bool>) {
    if (lanes) visit(0);
  } else if (any(lanes)) {
    forEachBit(lanes.bits(), visit);
  }
}

template <class T>
Vec3d lane(const Vec3<T>& v, int i) {
  return {lane(v.x, i), lane(v.y, i), lane(v.z, i)};
}
template <class T>
Mat3d lane(const Mat3<T>& m, int i) {
  return {lane(m[0], i), lane(m[1], i), lane(m[2], i)};
}
template <class T>
void setLane(Vec3<T>& v, int i, const Vec3d& value) {
  setLane(v.x, i, value.x);
  setLane(v.y, i, value.y);
  setLane(v.z, i, value.z);
}

}  // namespace supple
