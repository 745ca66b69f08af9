// The rows of one constraint, and their force as a function of their excess acceleration, as in
// constraint/law.h. A contact's rows are its directions, each scaled by its friction: all then have
// one stiffness, the edges of a pyramid are the normal plus or minus another, and a cone is round.
#pragma once

#include "engine/lanes/articulated.h"

namespace supple::lanes {

// All zeros in a lane that does not have the constraint.
template <class T, int N>
struct Terms {
  T stiffness, compliance;
  T low, high;  // of a lone row's force; for an elliptic cone, `high` is its slope
  T reference[N];

  void soften(MaskOf<T> present, T softness) {
    compliance = select(present, softness, T(0.0));
    stiffness = select(present, 1.0 / softness, T(0.0));
    unrolled<N>([&](int i) { reference[i] = select(present, reference[i], T(0.0)); });
  }

  void take(MaskOf<T> where, const Terms& other) {
    for (T Terms::*member : {&Terms::stiffness, &Terms::compliance, &Terms::low, &Terms::high})
      this->*member = select(where, other.*member, this->*member);
    unrolled<N>([&](int i) { reference[i] = select(where, other.reference[i], reference[i]); });
  }
};

template <class T, int N>
struct Block : Terms<T, N> {
  static constexpr int kRows = N;
  using Terms<T, N>::stiffness, Terms<T, N>::low, Terms<T, N>::high;

  // Sets `response` and `hessian` for the excess x.
  [[gnu::always_inline]] void respond([[maybe_unused]] bool pyramidal, const T (&x)[N]) {
    if constexpr (N == 1) {
      const T unbounded = -stiffness * x[0];
      response[0] = clamp(unbounded, low, high);
      hessian[0][0] = select(unbounded > low && unbounded < high, stiffness, T(0.0));
    } else {
      pyramidal ? respondOnEdges(x) : respondOnCone(x);
    }
  }

  [[gnu::always_inline]] T hessianTimes(int row, const T (&x)[N]) const {
    T sum = hessian[row][0] * x[0];
    unrolled<N - 1>([&](int j) { sum += hessian[row][j + 1] * x[j + 1]; });
    return sum;
  }

  // The force at the excess x, to first order about `excess`. A cone's is homogeneous.
  [[gnu::always_inline]] T linearForce(int row, const T (&x)[N]) const {
    if constexpr (N == 1) {
      return select(hessian[0][0] > 0.0, -stiffness * x[0], response[0]);
    } else {
      return -hessianTimes(row, x);
    }
  }

  T excess[N], force[N];            // where Newton's method stands
  T excess_step[N], force_step[N];  // its last step
  T response[N], hessian[N][N];     // the law's force, and minus its derivative

 private:
  // Neither is inlined, since two copies could round differently, and which a lane gets depends on
  // the others.
  [[gnu::noinline, gnu::flatten]] void respondOnEdges(const T (&x)[N]) {
    T pressure = 0.0, active = 0.0;
    unrolled<N - 1>([&](int k) {
      const int i = k + 1;
      const T plus = x[0] + x[i], minus = x[0] - x[i];
      const T on_plus = select(plus < 0.0, stiffness, T(0.0));
      const T on_minus = select(minus < 0.0, stiffness, T(0.0));
      pressure -= on_plus * plus + on_minus * minus;
      active += on_plus + on_minus;
      response[i] = on_minus * minus - on_plus * plus;
      unrolled<N - 1>([&](int j) { hessian[i][j + 1] = j == k ? on_plus + on_minus : T(0.0); });
      hessian[0][i] = hessian[i][0] = on_plus - on_minus;
    });
    response[0] = pressure;
    hessian[0][0] = active;
  }

  // While it slides, the cost is k (normal - slope |tangential|)^2 / 2.
  [[gnu::noinline, gnu::flatten]] void respondOnCone(const T (&x)[N]) {
    const T slope = high;
    T squares = 0.0;
    unrolled<N - 1>([&](int i) { squares += square(x[i + 1]); });
    const T length = sqrt(squares), inverse = 1.0 / max(length, mjMINVAL);
    const T depth = x[0] - slope * length;
    const auto stuck = depth < 0.0 && slope * x[0] + length <= 0.0;
    const T holding = select(stuck, stiffness, T(0.0));
    const T k = select(depth < 0.0 && !stuck, stiffness / (1.0 + slope * slope), T(0.0));
    const T bending = -k * slope * depth * inverse, along = k * slope * slope - bending;

    response[0] = -k * depth - holding * x[0];
    hessian[0][0] = k + holding;
    unrolled<N - 1>([&](int a) {
      const int i = a + 1;
      const T unit = x[i] * inverse;
      response[i] = -(bending + holding) * x[i];
      hessian[0][i] = hessian[i][0] = -k * slope * unit;
      hessian[i][i] = along * unit * unit + (bending + holding);
      unrolled<N - 1>([&](int b) {
        if (b < a) hessian[i][b + 1] = hessian[b + 1][i] = along * unit * (x[b + 1] * inverse);
      });
    });
  }
};

}  // namespace supple::lanes
