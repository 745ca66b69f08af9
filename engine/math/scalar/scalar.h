// What a kernel may do with its scalar. Here it is a double; pack.h and dual.h offer the same
// names.
#pragma once

#include <supple/types.h>

#include <cmath>
#include <concepts>
#include <numbers>
#include <type_traits>

namespace supple {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || requires {
  typename T::IsScalar;
};

// True when a kernel runs on mjData itself, and so may branch on the state and call the user.
template <class T>
constexpr bool kOneWorld = std::is_same_v<T, double>;

// bool, or a mask of lanes.
template <class T>
using MaskOf = decltype(T() < T());

constexpr double kPi = std::numbers::pi;
// A divisor for lengths that may be zero. Floats can hold it.
constexpr double kTiny = 1e-30;

using std::abs;
using std::atan2;
using std::copysign;
using std::cos;
using std::pow;
using std::sin;
using std::sqrt;

inline double select(bool condition, double yes, double no) { return condition ? yes : no; }
inline double min(double a, double b) { return a < b ? a : b; }
inline double max(double a, double b) { return a > b ? a : b; }
inline bool any(bool condition) { return condition; }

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
