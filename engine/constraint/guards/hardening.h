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

constexpr double kMostHardening = 1e5;

// A row as it was solved. Signs are those of a row that pushes.
template <Scalar T>
struct RowLoad {
  RowLoad reversed(T sign) const {
    return {sign * force,    sign * give, sign * reference, sign * violation,
            sign * velocity, spring,      damping};
  }

  T force;
  T give;  // R f
  T reference, violation, velocity;
  T spring, damping;
};

// Positive if a row's depth changes by little in a tenth of a second.
template <Scalar T>
T steadiness(T violation, T velocity) {
  constexpr double kRate = 2.5;  // 1/s
  return -kRate * violation - abs(velocity);
}

// Values of H - 1. Rows that share a hardening take the most that any wants, and the least that any
// bears.
template <Scalar T>
struct Hardening {
  T wanted = 0.0, borne = kMostHardening;
};

// A row that cannot be satisfied, as between limbs that overlap, would harden without end. So
// beyond a trial, a row hardens only as it moves, and eases while it stays deep. One that `chases`
// a target is left soft while it catches up. This gives the next H, or less than 1.
template <Scalar T>
T wantedHardening(const RowLoad<T>& row, T hardening, double most_give, bool chases, T h) {
  constexpr double kDeep = 2;     // times the most give
  constexpr double kGain = 20;    // of log H, by the share of its depth that a deep row moves
  constexpr double kEasing = 20;  // 1/s
  // An impact is no load: a row that has twice as much acceleration as give is left as it is.
  constexpr double kShareOfAcceleration = 0.5;
  const T scale = hardening / max(row.spring * most_give, kTiny);
  const T needed = scale * (row.give - kShareOfAcceleration * max(row.reference - row.give, 0.0));
  if (!any(needed > 1.0)) return needed;

  const MaskOf<T> deep = row.violation < -kDeep * most_give;
  const T speed = select(deep && everywhere<T>(chases), max(-row.velocity, 0.0), abs(row.velocity));
  const T rate = kGain * speed / max(-row.violation, most_give) - kEasing;
  const T most =
      select(deep, hardening * (1.0 + h * rate), hardening + 2.0 * row.damping * speed * scale);
  // The trial doubles as a row comes to rest, so that one that can come out does.
  const MaskOf<T> steady = steadiness(row.violation, row.velocity) > 0.0;
  return min(needed, max(most, select(steady, T(2.0), T(1.0)) * (chases ? 1 : 2)));
}

// A force turns with the bodies that it joins. At a lever L, a step h bears that only while the
// acceleration that the force alone would give, about 19 H R f, is below L / h^2. A row may pass
// that only for a real load, which load() bounds.
template <Scalar T>
Hardening<T> nextHardening(const RowLoad<T>& row, MaskOf<T> pushes, T carried, double most_give,
                           bool chases, T h, auto load) {
  constexpr double kLever = 0.005;  // m
  const T hardening = 1.0 + carried;
  const T wanted = select(pushes, wantedHardening(row, hardening, most_give, chases, h), T(1.0));
  Hardening<T> next{.wanted = clamp(wanted, 1.0, kMostHardening) - 1.0};
  const T stable = kLever / max(19.0 * square(h) * row.give, kTiny);
  const MaskOf<T> doubtful = pushes && max(wanted, hardening) > max(stable, 1.0);
  if (!any(doubtful)) return next;
  const T most = max(stable, hardening * load() / max(row.force, kTiny));
  next.borne = select(doubtful, clamp(most, 1.0, kMostHardening) - 1.0, next.borne);
  next.wanted = min(next.wanted, next.borne);
  return next;
}

// The least that it may fall to in a step, so that it outlasts a step with no contact.
template <Scalar T>
T fadedHardening(T carried) {
  constexpr double kKept = 0.8;
  return max(kKept * carried - (1 - kKept), 0.0);
}

}  // namespace supple
