// The convex law of a cone pushes a contact apart by as much as it slides: with x its excess, the
// normal force follows x_n - |mu x_t|. So a sliding body hops. And a pyramid has Coulomb's friction
// only along its axes.
//
// All here takes a contact's directions as rows, scaled by their friction coefficients. The first
// is the normal.
#pragma once

#include "engine/constraint/guards/hardening.h"

namespace supple {

// |mu x_t|, in the norm that is dual to the cone's.
template <Scalar T>
[[gnu::always_inline]] inline T liftOf(const T* rows, auto dim, bool pyramid) {
  T total = 0.0;
  for (int i = 1; i < dim; i++)
    total = pyramid ? max(total, abs(rows[i])) : total + square(rows[i]);
  return pyramid ? total : sqrt(total);
}

// The lift that cannot throw a contact off, since it fades as the contact comes out. To allow it
// leaves an impact as MuJoCo has it.
template <Scalar T>
T harmlessLift(T violation, T velocity, T spring, T damping, T h) {
  constexpr double kShareOfDepth = 0.25;
  const T depth = max(-violation, 0.0);
  const T beyond_rest = spring * max(depth - kMostGive, 0.0) + damping * max(-velocity, 0.0);
  return kShareOfDepth * spring * depth + max(1.0 - h * damping, 0.0) * beyond_rest;
}

// Under a steady pull, the spring of holding.h lifts a pyramid, which at the edge of its cone would
// be left with no depth. This share of that lift is taken off, so that it keeps its depth at rest.
constexpr double shareOfSpringLift(int dim) { return 0.5 / (dim - 1); }

// De Saxce's correction (De Saxce and Feng 1998) takes the lift off the normal's aref. The excess
// is foreseen from the last step's acceleration, which counts for no more than the velocity does.
constexpr double kMostLiftByVelocity = 2;

// The arguments are the lifts of that excess, of the spring in holding.h, and of the damper.
template <Scalar T>
T harmfulLift(T of_excess, T of_spring, T of_damper, T harmless) {
  return max(min(of_excess - of_spring, kMostLiftByVelocity * of_damper) - harmless, 0.0);
}

// A turn of a pyramid about its normal, which puts an edge against the slip.
template <Scalar T>
struct Heading {
  // From the aref of the two tangents and the normal. While all edges push, a turn would change
  // nothing, and none is made.
  static MaskOf<T> isNeeded(T first, T second, T normal) {
    constexpr double kLeast = 1e-3;  // m/s^2, below which the direction may be rounding
    return square(first) + square(second) > square(max(0.5 * normal, kLeast));
  }

  // From the aref of the tangents at the mean velocity of two steps. With that of one, a pyramid
  // would swing from side to side at a large time step.
  static Heading along(T first, T second, MaskOf<T> needed) {
    const T squares = square(first) + square(second);
    const MaskOf<T> turns = needed && squares > kTiny;
    const T scale = 1.0 / sqrt(max(squares, kTiny));
    return {select(turns, first * scale, T(1.0)), select(turns, second * scale, T(0.0))};
  }

  // From the contact's tangents to the pyramid's, and back.
  template <class Row>
  [[gnu::always_inline]] void turn(Row& first, Row& second) const {
    const Row turned = first * cosine + second * sine;
    second = second * cosine - first * sine;
    first = turned;
  }
  [[gnu::always_inline]] void turnBack(T& first, T& second) const {
    Heading{cosine, -sine}.turn(first, second);
  }

  T cosine = 1.0, sine = 0.0;
};

inline Heading<double> headingOf(const mjContact& contact) {
  return {1 + contact.heading[0], contact.heading[1]};
}

}  // namespace supple
