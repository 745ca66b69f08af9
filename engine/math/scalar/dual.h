// A number with its derivative along one direction. A formula written once gives both.
#pragma once

#include "engine/math/scalar/scalar.h"

namespace supple {

template <Scalar T>
struct Dual {
  using IsScalar = void;
  T value, slope;

  Dual() = default;
  Dual(T value, T slope) : value(value), slope(slope) {}
  template <std::convertible_to<T> Constant>
  Dual(Constant constant) : value(constant), slope(0.0) {}  // NOLINT(google-explicit-constructor)

  friend Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
  friend Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
  friend Dual operator-(Dual a) { return {-a.value, -a.slope}; }
  friend Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope};
  }
  friend Dual operator/(Dual a, Dual b) {
    const T quotient = a.value / b.value;
    return {quotient, (a.slope - quotient * b.slope) / b.value};
  }
  Dual& operator+=(Dual b) { return *this = *this + b; }
  Dual& operator-=(Dual b) { return *this = *this - b; }

  friend auto operator<(Dual a, Dual b) { return a.value < b.value; }
  friend auto operator>(Dual a, Dual b) { return a.value > b.value; }

  friend Dual select(decltype(T() < T()) condition, Dual yes, Dual no) {
    return {select(condition, yes.value, no.value), select(condition, yes.slope, no.slope)};
  }
  friend Dual min(Dual a, Dual b) { return select(a < b, a, b); }
  friend Dual max(Dual a, Dual b) { return select(a > b, a, b); }
  friend Dual abs(Dual a) { return max(a, -a); }
  friend Dual sqrt(Dual a) {
    const T root = sqrt(a.value);
    return {root, select(root > 0.0, a.slope / (2.0 * root), T(0.0))};
  }
};

}  // namespace supple
