// A dual number a + a' e, with e^2 = 0, carries a value and its derivative along one direction:
//   f(a + a' e) = f(a) + f'(a) a' e
// So a kernel that is written once gives both (forward mode; Griewank and Walther 2008, ch. 3).
// Comparisons see only the values. At a kink, the slope is that of the side that was selected: of
// two equals, min and max select the first.
#pragma once

#include "engine/math/scalar/scalar.h"

namespace supple {

template <Scalar T>
struct Dual {
  using IsScalar = void;
  using Number = double;
  using Mask = MaskOf<T>;
  static constexpr int kLanes = supple::kLanes<T>;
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
    const T inverse = 1.0 / b.value;
    const T quotient = a.value * inverse;
    return {quotient, (a.slope - quotient * b.slope) * inverse};
  }
  // The compiler may not drop the products with a constant's zero slope by itself.
  friend Dual operator+(Dual a, double b) { return {a.value + b, a.slope}; }
  friend Dual operator+(double a, Dual b) { return b + a; }
  friend Dual operator-(Dual a, double b) { return {a.value - b, a.slope}; }
  friend Dual operator*(Dual a, double b) { return {a.value * b, a.slope * b}; }
  friend Dual operator*(double a, Dual b) { return b * a; }
  Dual& operator+=(Dual b) { return *this = *this + b; }
  Dual& operator-=(Dual b) { return *this = *this - b; }
  Dual& operator*=(Dual b) { return *this = *this * b; }

  friend Mask operator<(Dual a, Dual b) { return a.value < b.value; }
  friend Mask operator>(Dual a, Dual b) { return a.value > b.value; }
  friend Mask operator<=(Dual a, Dual b) { return a.value <= b.value; }
  friend Mask operator>=(Dual a, Dual b) { return a.value >= b.value; }
  friend Mask operator!=(Dual a, Dual b) { return a.value != b.value; }

  friend Dual select(Mask condition, Dual yes, Dual no) {
    return {select(condition, yes.value, no.value), select(condition, yes.slope, no.slope)};
  }
  friend Dual min(Dual a, Dual b) { return select(a <= b, a, b); }
  friend Dual max(Dual a, Dual b) { return select(a >= b, a, b); }
  friend Dual abs(Dual a) {
    return {abs(a.value), select(a.value > 0.0, a.slope, select(a.value < 0.0, -a.slope, T(0.0)))};
  }
  friend Dual copysign(Dual size, Dual sign) {
    const T flip = copysign(T(1.0), size.value) * copysign(T(1.0), sign.value);
    return {copysign(size.value, sign.value), flip * size.slope};
  }
  friend Dual nearbyint(Dual a) { return {nearbyint(a.value), T(0.0)}; }

  // At zero the slope would be infinite. It is given as zero, which suits the norm of a vector.
  friend Dual sqrt(Dual a) {
    const T root = sqrt(a.value);
    return {root, select(root > 0.0, a.slope / (2.0 * root), T(0.0))};
  }
  friend Dual expm1(Dual a) {
    const T result = expm1(a.value);
    return {result, (result + 1.0) * a.slope};
  }
  // (a^b)' = b a^(b - 1) a' + a^b log(a) b'. A term whose slope is zero is left out, since its
  // factor may be infinite or undefined.
  friend Dual pow(Dual a, Dual b) {
    const T power = pow(a.value, b.value);
    const T by_base = b.value * pow(a.value, b.value - 1.0) * a.slope;
    const T by_exponent = power * log(a.value) * b.slope;
    return {power, select(a.slope != 0.0 && b.value != 0.0, by_base, T(0.0)) +
                       select(b.slope != 0.0 && power != 0.0, by_exponent, T(0.0))};
  }
  friend Dual log(Dual a) { return {log(a.value), a.slope / a.value}; }

  friend Dual sin(Dual a) { return {sin(a.value), cos(a.value) * a.slope}; }
  friend Dual cos(Dual a) { return {cos(a.value), -sin(a.value) * a.slope}; }
  friend void sinCos(Dual angle, Dual& sine, Dual& cosine) {
    T s;
    T c;
    sinCos(angle.value, s, c);
    sine = {s, c * angle.slope};
    cosine = {c, -s * angle.slope};
  }
  friend Dual atan2(Dual y, Dual x) {
    const T squared = x.value * x.value + y.value * y.value;
    const T sweep = x.value * y.slope - y.value * x.slope;
    return {atan2(y.value, x.value), select(squared > 0.0, sweep / squared, T(0.0))};
  }
};

static_assert(Scalar<Dual<double>>);

}  // namespace supple
