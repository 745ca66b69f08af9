// What a kernel may do with its scalar: a double, a pack of worlds (pack.h) or a dual number
// (dual.h).
#pragma once

#include <supple/types.h>

#include <cmath>
#include <concepts>
#include <numbers>
#include <type_traits>

namespace supple {

// True when a kernel runs on mjData itself, and so may branch on the state and call the user.
template <class T>
constexpr bool kOneWorld = std::is_same_v<T, double>;

// bool, or a mask of lanes.
template <class T>
using MaskOf = decltype(T() < T());

// A mask that is the same in all lanes.
template <class T>
MaskOf<T> everywhere(bool condition) {
  return T(0.0) < T(condition ? 1.0 : 0.0);
}

// Whether T computes in floats, for the tolerances that follow from rounding.
template <class T>
constexpr bool kSinglePrecision = requires {
  requires std::is_same_v<typename T::Number, float>;
};

// How many worlds a scalar holds.
template <class T>
constexpr int kLanes = 1;
template <class T>
requires(T::kLanes > 1) inline constexpr int kLanes<T> = T::kLanes;

// Whether it carries derivatives through the kernels, as those of lane_scalars.h do.
template <class T>
constexpr bool kSloped = false;

constexpr double kPi = std::numbers::pi;
// A divisor for lengths that may be zero. Floats can hold it.
constexpr double kTiny = 1e-30;

using std::abs;
using std::atan2;
using std::copysign;
using std::cos;
using std::expm1;
using std::log;
using std::nearbyint;
using std::pow;
using std::sin;
using std::sqrt;

inline double select(bool condition, double yes, double no) { return condition ? yes : no; }
inline double min(double a, double b) { return a < b ? a : b; }
inline double max(double a, double b) { return a > b ? a : b; }
inline bool any(bool condition) { return condition; }
inline void sinCos(double angle, double& sine, double& cosine) {
  sine = sin(angle);
  cosine = cos(angle);
}

// clang-format off
// Every operation that a kernel may use. A double stands for a constant that all worlds share.
// A comparison gives a mask, which a kernel cannot branch on: it selects, or asks if any is set.
template <class T>
concept KernelArithmetic = std::convertible_to<double, T> && requires(T x, MaskOf<T> mask) {
  { x + x } -> std::same_as<T>;
  { x - x } -> std::same_as<T>;
  { x * x } -> std::same_as<T>;
  { x / x } -> std::same_as<T>;
  { -x } -> std::same_as<T>;
  x += x;
  x -= x;
  x *= x;

  { x > x } -> std::same_as<MaskOf<T>>;
  { x <= x } -> std::same_as<MaskOf<T>>;
  { x >= x } -> std::same_as<MaskOf<T>>;
  { x != x } -> std::same_as<MaskOf<T>>;
  { (mask && mask) || !mask } -> std::same_as<MaskOf<T>>;
  { any(mask) } -> std::same_as<bool>;
  { select(mask, x, x) } -> std::same_as<T>;

  { min(x, x) } -> std::same_as<T>;
  { max(x, x) } -> std::same_as<T>;
  { abs(x) } -> std::same_as<T>;
  { copysign(x, x) } -> std::same_as<T>;
  { nearbyint(x) } -> std::same_as<T>;
  { sqrt(x) } -> std::same_as<T>;
  { expm1(x) } -> std::same_as<T>;
  { log(x) } -> std::same_as<T>;
  { pow(x, x) } -> std::same_as<T>;
  { sin(x) } -> std::same_as<T>;
  { cos(x) } -> std::same_as<T>;
  { atan2(x, x) } -> std::same_as<T>;
};
static_assert(KernelArithmetic<double>);

// A class declares IsScalar before its operations are tried. Otherwise, to ask whether a vector is
// a scalar would try vector * vector, whose overloads ask that again.
template <class T>
concept DeclaredScalar = requires { typename T::IsScalar; };

// The other built-in numbers serve as constants and for storage.
template <class T>
concept Scalar = std::is_arithmetic_v<T> || (DeclaredScalar<T> && KernelArithmetic<T>);
// clang-format on

template <Scalar T, class Low, class High>
T clamp(T x, Low low, High high) {
  return min(max(x, T(low)), T(high));
}

template <Scalar T>
T square(T x) {
  return x * x;
}

// Rises from 0 to 1 over [0, 1], with two continuous derivatives.
template <Scalar T>
T smootherstep(T x) {
  const T t = clamp(x, 0.0, 1.0);
  return t * t * t * (t * (6.0 * t - 15.0) + 10.0);
}

}  // namespace supple
