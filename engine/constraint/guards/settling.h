// A limb sinks and skids for a moment as it lands or pushes off, and gaits that were tuned on the
// soft model count on how. So in a mechanism the guards wait until a load or a slide has lasted. A
// body that moves alone has no gait, and is guarded at once.
#pragma once

#include "engine/constraint/guards/hardening.h"
#include "engine/dynamics/tendon/tendon.h"

namespace supple {

// How long a load must be steady before it is borne and held, and a slide before it is kept down.
constexpr double kSettling = 0.15;  // s

// Of a body that has joints.
inline bool isInMechanism(const Model& m, int body) {
  return m.tree_dofnum[m.body_treeid[body]] > m.body_dofnum[body];
}

// What a body's contacts did in a step.
template <Scalar T>
struct Touch {
  MaskOf<T> touches = everywhere<T>(false);
  MaskOf<T> sticks = everywhere<T>(false);
  MaskOf<T> cannot_wait = everywhere<T>(false);  // as on another tree, which it may be grasping
  T steadiness = 0.0;                            // weighted by their forces
  T pace = 0.0;                                  // the greatest squared speed of sliding
};

template <Scalar T>
struct BodyClocks {
  MaskOf<T> isSettled() const { return settling >= kSettling; }
  MaskOf<T> hasSlid() const { return sliding >= kSettling; }
  MaskOf<T> isRunning() const { return settling != 0.0 || sliding != 0.0; }

  // A body that is `hardened` stays settled through a step with no contact.
  [[gnu::always_inline]] void advance(const Touch<T>& touch, MaskOf<T> hardened, T h) {
    constexpr double kLongestHop = 0.06;  // s
    constexpr double kForgetting = 2;  // of the time that it has slid, by the time that it sticks
    constexpr double kPaceChange = 3;
    const MaskOf<T> slides = touch.touches && !touch.sticks;
    const MaskOf<T> restarts = slides && !hasSlid() &&
                               (touch.pace > kPaceChange * pace || pace > kPaceChange * touch.pace);
    const MaskOf<T> goes_on = touch.touches || (sliding > 0.0 && settling > -kLongestHop);
    const T lasted = clamp(sliding + select(touch.sticks, -kForgetting * h, h), 0.0, 2 * kSettling);
    sliding = select(restarts, h, select(goes_on, lasted, T(0.0)));
    pace = select(restarts, touch.pace, select(sliding > 0.0, pace, T(0.0)));

    const MaskOf<T> settled = touch.cannot_wait || (isSettled() && (touch.touches || hardened));
    const T steady = select(touch.steadiness > 0.0, max(settling, 0.0) + h, T(0.0));
    const T flying = select(sliding > 0.0, min(settling, 0.0) - h, T(0.0));
    settling = select(settled, T(kSettling), select(touch.touches, steady, flying));
  }

  T settling;  // how long its load has been steady or, if negative, how long it has flown
  T sliding;   // how long it has slid, hops included
  T pace;      // as that slide began
};

// The limit of a spatial tendon is a rope, and no part of a gait.
inline bool limitWaits(const Model& m, int type, int id) {
  return type == mjCNSTR_LIMIT_TENDON ? isFixedTendon(m, id) : isInMechanism(m, m.jnt_bodyid[id]);
}

// Such a limit has one number for both: if negative, it is how long its load has lasted, and else
// its hardening. This gives it after a step in which the limit pushed.
template <Scalar T>
T nextCarryOfLimit(T carried, T hardening, const RowLoad<T>& row, T h) {
  constexpr double kShareIfUnsteady = 0.25;
  const T lasted = select(steadiness(row.violation, row.velocity) > 0.0, h, kShareIfUnsteady * h);
  return select(carried > 0.0 || carried <= -kSettling,
                select(hardening > 0.0, hardening, T(-kSettling)), carried - lasted);
}

}  // namespace supple
