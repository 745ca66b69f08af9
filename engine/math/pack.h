// A Pack holds one number of each of several worlds, as many as the instruction set has lanes.
#pragma once

#include <xsimd/xsimd.hpp>

#include "engine/math/scalar.h"

namespace supple {

class Pack {
  using Batch = xsimd::batch<double>;

 public:
  using IsScalar = void;
  static constexpr int kLanes = Batch::size;

  struct Mask {
    Batch::batch_bool_type lanes;
    friend Mask operator&&(Mask a, Mask b) { return {a.lanes && b.lanes}; }
    friend Mask operator||(Mask a, Mask b) { return {a.lanes || b.lanes}; }
    friend Mask operator!(Mask a) { return {!a.lanes}; }
    friend bool any(Mask a) { return xsimd::any(a.lanes); }
  };

  Pack() = default;
  Pack(double value) : lanes_(value) {}  // NOLINT(google-explicit-constructor): shared constants

  static Pack load(const double* source) { return Pack(Batch::load_unaligned(source)); }
  void store(double* target) const { lanes_.store_unaligned(target); }

  double lane(int i) const {
    double values[kLanes];
    store(values);
    return values[i];
  }
  void setLane(int i, double value) {
    double values[kLanes];
    store(values);
    values[i] = value;
    *this = load(values);
  }

  friend Pack operator+(Pack a, Pack b) { return Pack(a.lanes_ + b.lanes_); }
  friend Pack operator-(Pack a, Pack b) { return Pack(a.lanes_ - b.lanes_); }
  friend Pack operator*(Pack a, Pack b) { return Pack(a.lanes_ * b.lanes_); }
  friend Pack operator/(Pack a, Pack b) { return Pack(a.lanes_ / b.lanes_); }
  friend Pack operator-(Pack a) { return Pack(-a.lanes_); }
  Pack& operator+=(Pack b) { return *this = *this + b; }
  Pack& operator-=(Pack b) { return *this = *this - b; }
  Pack& operator*=(Pack b) { return *this = *this * b; }

  friend Mask operator<(Pack a, Pack b) { return {a.lanes_ < b.lanes_}; }
  friend Mask operator>(Pack a, Pack b) { return {a.lanes_ > b.lanes_}; }
  friend Mask operator<=(Pack a, Pack b) { return {a.lanes_ <= b.lanes_}; }
  friend Mask operator>=(Pack a, Pack b) { return {a.lanes_ >= b.lanes_}; }
  friend Mask operator!=(Pack a, Pack b) { return {a.lanes_ != b.lanes_}; }

  static Pack choose(Mask condition, Pack yes, Pack no) {
    return Pack(xsimd::select(condition.lanes, yes.lanes_, no.lanes_));
  }
  friend Pack min(Pack a, Pack b) { return choose(a < b, a, b); }
  friend Pack max(Pack a, Pack b) { return choose(a > b, a, b); }
  friend Pack abs(Pack a) { return Pack(xsimd::abs(a.lanes_)); }
  friend Pack sqrt(Pack a) { return Pack(xsimd::sqrt(a.lanes_)); }
  friend Pack nearbyint(Pack a) { return Pack(xsimd::nearbyint(a.lanes_)); }
  friend Pack expm1(Pack a) { return Pack(xsimd::expm1(a.lanes_)); }
  friend Pack sin(Pack a) { return Pack(xsimd::sin(a.lanes_)); }
  friend Pack cos(Pack a) { return Pack(xsimd::cos(a.lanes_)); }
  friend Pack atan2(Pack y, Pack x) { return Pack(xsimd::atan2(y.lanes_, x.lanes_)); }
  friend void sinCos(Pack angle, Pack& sine, Pack& cosine) {
    std::tie(sine.lanes_, cosine.lanes_) = xsimd::sincos(angle.lanes_);
  }

 private:
  explicit Pack(Batch lanes) : lanes_(lanes) {}

  Batch lanes_;
};

inline Pack select(Pack::Mask condition, Pack yes, Pack no) {
  return Pack::choose(condition, yes, no);
}

// For the few computations that must branch on the state, and so visit the worlds in turn.
template <class T>
constexpr int kLanes = 1;
template <>
inline constexpr int kLanes<Pack> = Pack::kLanes;

inline double lane(double x, int /*i*/) { return x; }
inline double lane(Pack x, int i) { return x.lane(i); }
inline void setLane(double& x, int /*i*/, double value) { x = value; }
inline void setLane(Pack& x, int i, double value) { x.setLane(i, value); }

}  // namespace supple
