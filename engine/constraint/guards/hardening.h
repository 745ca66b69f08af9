// A row with the spring k and the compliance R rests under the force f at the depth R f / k, which
// has no bound. So R is divided by a hardening H >= 1, and after each step
//   H <- H R f / (k e)
// where e is the most that the row may give. This is the method of multipliers in its exponential
// form (Tseng and Bertsekas 1993). It settles as fast under a ton as under a gram, and whatever H
// is, the row is one of MuJoCo's with a higher impedance. The arrays hold H - 1.
#pragma once

#include "engine/constraint/softness.h"

namespace supple {

// In m, or radians. The two sides of a gripped part add up to under a millimetre, and so do the
// three rows of an attachment.
constexpr double kMostGive = 8e-4;
constexpr double kMostGiveBetweenBodies = 4.5e-4;
constexpr double kMostGiveOfEquality = 5.5e-4;

// A row as it was solved. Signs are those of a row that pushes.
template <Scalar T>
struct RowLoad {
  RowLoad reversed(T sign) const {
    return {sign * give, sign * reference, sign * violation, sign * velocity, spring, damping};
  }

  T give;  // R f
  T reference, violation, velocity;
  T spring, damping;
};

// The next H - 1. A row that `chases` a target has no load while it is catching up.
template <Scalar T>
T nextHardening(const RowLoad<T>& row, T carried, double most_give, bool chases = false) {
  constexpr double kMostHardening = 1e5;
  // An impact is no load: a row that has twice as much acceleration as give is left as it is.
  constexpr double kShareOfAcceleration = 0.5;
  const T acceleration = max(row.reference - row.give, 0.0);
  const T load = row.give - kShareOfAcceleration * acceleration;
  const T allowed = row.spring * most_give;

  // A row that cannot be satisfied, as between limbs that overlap, would harden without end. So it
  // hardens only as it moves, and eases while it stays deep. A trial shows whether it can move.
  constexpr double kDeep = 2;  // times the most give
  constexpr double kEasing = 0.05;
  constexpr double kTrial = 1.5;
  const MaskOf<T> deep = row.violation < -kDeep * most_give;
  const T speed = select(deep && everywhere<T>(chases), max(-row.velocity, 0.0), abs(row.velocity));
  const T most = select(deep, T(1.0 - kEasing), T(1.0)) * allowed + 2.0 * row.damping * speed;
  const T next = min((1.0 + carried) * load, max((1.0 + carried) * most, kTrial * allowed));
  return clamp(next / max(allowed, kTiny), 1.0, kMostHardening) - 1.0;
}

// The least that it may fall to in a step, so that it outlasts a step with no contact.
template <Scalar T>
T fadedHardening(T carried) {
  constexpr double kKept = 0.8;
  return max(kKept * carried - (1 - kKept), 0.0);
}

}  // namespace supple
