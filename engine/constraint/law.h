// The force of a constraint as a function of its excess acceleration x = J qacc - aref (Todorov
// 2014). The force is minus the gradient of a convex cost s(x), and the solvers minimize
//   |qacc - qacc_smooth|^2_M / 2 + the sum of the costs.
// D is a row's stiffness, and R = 1 / D its compliance.
//
// Every solver uses these laws. T is any scalar, or a Quad that holds four rows of one world.
#pragma once

#include "engine/base/range.h"
#include "engine/math/scalar/quad.h"

namespace supple {

// The first two derivatives of a cost by t, along the line x + t step.
template <class T>
struct LineDerivatives {
  T slope, curvature;

  void operator+=(const LineDerivatives& other) {
    slope += other.slope;
    curvature += other.curvature;
  }
};

// One row whose force lies between bounds: none for an equality, and -+loss for dry friction.
//   f = clamp(-D x, low, high)     s = -f (x + R f / 2)
template <class T>
struct RowLaw {
  T stiffness, compliance, low, high;

  T force(T x) const { return min(max(T{} - stiffness * x, low), high); }
  T cost(T x) const { return -force(x) * (x + 0.5 * compliance * force(x)); }
  T hessian(T x) const {
    const T unbounded = -stiffness * x;
    return select(unbounded > low && unbounded < high, stiffness, T{});
  }
  LineDerivatives<T> along(T x, T step) const {
    return {-force(x) * step, hessian(x) * step * step};
  }
};

// The same for the bounds 0 and infinity, which most rows have: limits, frictionless contacts and
// the edges of pyramids.
template <class T>
struct UnilateralLaw {
  T stiffness;

  T hessian(T x) const { return select(x < 0.0, stiffness, T{}); }
  T force(T x) const { return T{} - hessian(x) * x; }
  T cost(T x) const { return -0.5 * force(x) * x; }
  LineDerivatives<T> along(T x, T step) const {
    const T weighted = hessian(x) * step;
    return {weighted * x, weighted * step};
  }
};

// An elliptic friction cone. With the normal row scaled by mu, and each other by its friction
// coefficient, the cone is round and all rows have one stiffness K. Of the scaled excess y, let N
// be the normal part and L the length of the rest. Then the contact is
//   apart    if N >= mu L,       s = 0
//   stuck    if mu N + L <= 0,   s = K (N^2 + L^2) / 2
//   sliding  otherwise,          s = k (N - mu L)^2 / 2,   k = K / (1 + mu^2)
template <class T>
struct ConeLaw {
  static ConeLaw of(T stiffness, T mu) { return {stiffness, stiffness / (1.0 + mu * mu), mu}; }

  T stiffness, sliding_stiffness, mu;
};

// A cone's law at one excess. With u the unit vector of its tangential part, and g = (1, -mu u),
//   f = (normal_force, -drag L u)
//   H = holding I + sliding g g' + bending (I - u u' across the tangents)
template <class T>
struct ConeResponse {
  [[gnu::always_inline]] ConeResponse(const ConeLaw<T>& law, T normal, T length)
      : mu(law.mu), inverse_length(1.0 / max(length, T{} + mjMINVAL)) {
    const T depth = normal - mu * length;
    const auto stuck = depth < 0.0 && mu * normal + length <= 0.0;
    holding = select(stuck, law.stiffness, T{});
    sliding = select(depth < 0.0 && !stuck, law.sliding_stiffness, T{});
    bending = -sliding * mu * depth * inverse_length;
    normal_force = T{} - sliding * depth - holding * normal;
    drag = holding + bending;
    cost = 0.5 * (sliding * depth * depth + holding * (normal * normal + length * length));
  }

  // At the scaled excess y of a contact with this many rows.
  [[gnu::always_inline]] static ConeResponse at(const ConeLaw<T>& law, const T* y, auto rows) {
    T squares = y[1] * y[1];
    for (int i = 2; i < rows; i++) squares += y[i] * y[i];
    return {law, y[0], sqrt(squares)};
  }

  [[gnu::always_inline]] T force(const T* y, int i) const {
    return i == 0 ? normal_force : T{} - drag * y[i];
  }

  // For j <= i.
  [[gnu::always_inline]] T hessian(const T* y, int i, int j) const {
    if (i == 0) return holding + sliding;
    const T unit = y[i] * inverse_length;
    if (j == 0) return -sliding * mu * unit;
    const T entry = (sliding * mu * mu - bending) * unit * (y[j] * inverse_length);
    return i == j ? entry + drag : entry;
  }

  T mu, inverse_length;
  T holding, sliding;  // K if it is stuck, and k if it slides; otherwise zero
  T bending, normal_force, drag, cost;
};

// A cone's scaled excess along a line, in a form whose digits survive a pass close by the axis:
//   N = normal + t normal_rate     L^2 = least + spread (t - nearest)^2
template <class T>
struct ConeLine {
  [[gnu::always_inline]] static ConeLine of(const T* y, const T* step, auto rows) {
    T overlap = y[1] * step[1];
    T spread = step[1] * step[1];
    for (int i = 2; i < rows; i++) {
      overlap += y[i] * step[i];
      spread += step[i] * step[i];
    }
    const T nearest = select(spread > kTiny, -overlap / max(spread, kTiny), T{});
    T least = square(y[1] + nearest * step[1]);
    for (int i = 2; i < rows; i++) least += square(y[i] + nearest * step[i]);
    return {y[0], step[0], least, spread, nearest};
  }

  // These are -f . step and step' H step.
  [[gnu::always_inline]] LineDerivatives<T> along(const ConeLaw<T>& law, T t) const {
    const T past = t - nearest;
    const T overlap = spread * past;
    const ConeResponse<T> at(law, normal + normal_rate * t, sqrt(least + overlap * past));
    const T growth = overlap * at.inverse_length;
    const T sinking = normal_rate - law.mu * growth;
    return {at.drag * overlap - at.normal_force * normal_rate,
            at.holding * (normal_rate * normal_rate + spread) + at.sliding * sinking * sinking +
                at.bending * (spread - growth * growth)};
  }

  T normal, normal_rate, least, spread, nearest;
};

}  // namespace supple
