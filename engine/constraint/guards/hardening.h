// A row with the spring k and the compliance R rests under the force f at the depth R f / k, which
// has no bound. So R is divided by a hardening H >= 1, and after each step
//   H <- H R f / (k e)
// where e is the most that the row may give. This is the method of multipliers in its exponential
// form (Tseng and Bertsekas 1993). It settles as fast under a ton as under a gram, and whatever H
// is, the row is one of MuJoCo's with a higher impedance. The arrays hold H - 1.
#pragma once

#include "engine/constraint/softness.h"

namespace supple {

constexpr double kMostGive = 8e-4;  // m or radians
constexpr double kMostHardening = 1e5;

// What a kind of row is allowed. Lengths are in m or radians.
struct Allowance {
  double give;
  double burial = 0.02;  // deeper than this, it may be one that cannot be satisfied
  double while_sinking =
      kMostHardening;   // up to this hardening, it is not taken for one as it sinks
  bool chases = false;  // it follows a target that jumps
};

// The two sides of a gripped part add up to under a millimetre, and so do the three rows of an
// attachment. Links that are jointed to each other or to the world often overlap by design.
constexpr Allowance allowanceOfContact(bool both_move, bool jointed) {
  const double give = both_move ? 4.5e-4 : kMostGive;
  return jointed ? Allowance{give, 2 * give, 10} : Allowance{give};
}
constexpr Allowance kOfLimit{.give = kMostGive};
constexpr Allowance kOfEquality{.give = 5.5e-4};
constexpr Allowance kOfMocapEquality{.give = 5.5e-4, .chases = true};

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
// beyond a trial, a row hardens only as it moves, and eases while it stays deep. One that is buried
// hardens only by coming out, which no shaking adds to:
//   H ~ 1 / depth^2
// A row that `chases` a target is left soft while it catches up.
template <Scalar T>
Hardening<T> nextHardening(const RowLoad<T>& row, MaskOf<T> pushes, T carried,
                           const Allowance& allowed, T h) {
  constexpr double kDeep = 2;       // times the most give
  constexpr double kEasing = 0.05;  // in a step
  constexpr double kLately =
      0.02;  // s. A row that has sunk all its depth in this time is not buried.
  // An impact is no load: a row that has twice as much acceleration as give is left as it is.
  constexpr double kShareOfAcceleration = 0.5;
  const auto [most_give, burial, while_sinking, chases] = allowed;

  const T hardening = 1.0 + carried;
  const T scale = hardening / max(row.spring * most_give, kTiny);
  const T needed = scale * (row.give - kShareOfAcceleration * max(row.reference - row.give, 0.0));
  Hardening<T> next;
  if (!any(pushes && (needed > 1.0 || row.violation < -burial))) return next;

  // The trial doubles as a row comes to rest, so that one that can come out does.
  const MaskOf<T> steady = steadiness(row.violation, row.velocity) > 0.0;
  const T trial = select(steady, T(2.0), T(1.0)) * (chases ? 1 : 2);
  const T sinking = max(-row.velocity, 0.0);
  const MaskOf<T> deep = row.violation < -kDeep * most_give;
  const T speed = select(deep && everywhere<T>(chases), sinking, abs(row.velocity));
  T most = select(deep, (1 - kEasing) * hardening, hardening) + 2.0 * row.damping * speed * scale;
  const T lately = select(hardening > while_sinking, T(0.0), kLately * sinking);
  const MaskOf<T> buried = pushes && -row.violation > max(lately, burial);
  if (any(buried)) {
    T rate = 2.0 * row.velocity / max(-row.violation, burial);
    if (chases) rate = select(steady, rate, T(0.0));
    most = select(buried, hardening * (1.0 + h * (rate - 1.0)), most);
    next.borne = select(buried, clamp(most, trial, T(kMostHardening)) - 1.0, next.borne);
  }
  next.wanted =
      select(pushes, clamp(min(needed, max(most, trial)), 1.0, kMostHardening) - 1.0, T(0.0));
  return next;
}

// The least that it may fall to in a step, so that it outlasts a step with no contact.
template <Scalar T>
T fadedHardening(T carried) {
  constexpr double kKept = 0.8;
  return max(kKept * carried - (1 - kKept), 0.0);
}

}  // namespace supple
