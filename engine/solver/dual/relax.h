// The steps of Gauss-Seidel on the cost of dual.h, for one world or for lanes. Each minimizes over
// a few forces, given the cost's slope and curvature along them.
#pragma once

#include "engine/math/linear/small_dense.h"

namespace supple {

template <Scalar T>
struct Relaxed {
  T force;
  T gain;  // the fall in cost
};

// f = clamp(f - slope / curvature), where `quotient` is slope / curvature.
template <Scalar T>
Relaxed<T> relaxBounded(T force, T slope, T curvature, T quotient, T low, T high) {
  const T best = clamp(force - quotient, low, high);
  const T change = best - force;
  return {best, -change * (slope + 0.5 * change * curvature)};
}

// The force to shift to an edge i of a pyramid from the opposite one j, which leaves the normal
// force alone. With g = A f + b, the slope is g_i - g_j, and the curvature A_ii + A_jj - 2 A_ij.
template <Scalar T>
Relaxed<T> shiftBetweenEdges(T force, T opposite, T slope, T curvature) {
  const T shift = select(curvature < mjMINVAL, 0.5 * (opposite - force),
                         clamp(-slope / max(curvature, mjMINVAL), -force, opposite));
  return {shift, -shift * (slope + 0.5 * shift * curvature)};
}

template <Scalar T>
using FrictionMatrix = SmallLu<T, 5>;

// Minimizes x' A x / 2 + b' x over |x| <= radius, in some lanes. On the boundary, (A + lambda) x =
// -b, and 1 / |x| is nearly linear in lambda (Moré and Sorensen 1983).
template <Scalar T>
void minimizeInBall(const FrictionMatrix<T>& a, const T* b, T radius, MaskOf<T> lanes, T* x) {
  // Of the trace: without R, A may be singular.
  constexpr double kLeastShift = kSinglePrecision<T> ? 1e-6 : 1e-12;
  // Relative. What is left is scaled away.
  constexpr double kRadiusTolerance = kSinglePrecision<T> ? 1e-5 : 1e-8;
  constexpr int kMostIterations = 20;
  const int size = a.size;
  T trace = 0.0;
  for (int i : upTo(size)) trace += a.entries[i][i];
  T lambda = max(kLeastShift * trace, mjMINVAL);
  T length = 0.0;
  for (int i : upTo(size)) x[i] = 0.0;
  for ([[maybe_unused]] int iteration : upTo(kMostIterations)) {
    FrictionMatrix<T> shifted{};
    shifted.size = size;
    T point[5];
    for (int i : upTo(size)) {
      for (int j : upTo(size)) shifted.entries[i][j] = a.entries[i][j];
      shifted.entries[i][i] += lambda;
      point[i] = -b[i];
    }
    shifted.factor();
    shifted.solve(point);
    T squares = 0.0;
    for (int i : upTo(size)) {
      x[i] = select(lanes, point[i], x[i]);
      squares += point[i] * point[i];
    }
    length = select(lanes, sqrt(squares), length);
    lanes = lanes && !(length <= radius * (1 + kRadiusTolerance));
    if (!any(lanes)) break;
    shifted.solve(point);
    T shrinkage = 0.0;
    for (int i : upTo(size)) shrinkage += x[i] * point[i];
    lambda += (length - radius) / radius * squares / shrinkage;
  }
  const T scale = select(length > radius, radius / length, T(1.0));
  for (int i : upTo(size)) x[i] *= scale;
}

// Minimizes over a contact's friction, with its normal force held. In x_i = f_i / mu_i its ellipse
// is the ball |x| <= that force, and all here is in those terms. Gives the fall in cost. Where that
// is zero, x is unchanged.
template <Scalar T>
T relaxFriction(const FrictionMatrix<T>& a, const T* slope, T normal, MaskOf<T> lanes, T* x) {
  lanes = lanes && normal >= mjMINVAL;
  if (!any(lanes)) return 0.0;
  T linear[5] = {};
  for (int i : upTo(a.size)) {
    linear[i] = slope[i];
    for (int j : upTo(a.size)) linear[i] -= a.entries[i][j] * x[j];
  }
  T best[5];
  minimizeInBall(a, linear, normal, lanes, best);

  T gain = 0.0;
  for (int i : upTo(a.size)) {
    gain -= (best[i] - x[i]) * slope[i];
    for (int j : upTo(a.size)) gain -= 0.5 * (best[i] - x[i]) * a.entries[i][j] * (best[j] - x[j]);
  }
  lanes = lanes && gain > 0.0;
  for (int i : upTo(a.size)) x[i] = select(lanes, best[i], x[i]);
  return select(lanes, gain, T(0.0));
}

}  // namespace supple
