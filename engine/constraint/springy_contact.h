// A contact with a spring and little damping. The step conserves the energy of a linear spring k,
//   E = v^2 / 2 + k x0 x1 / 2
// where x0 and x1 are the depths before and after it. A contact is no such spring in the steps in
// which it closes or opens, and there gains or loses up to h^2 k / 4 of that. With x+ = max(x, 0)
// in E, and p, x, y the depths of three steps in a row, E is conserved throughout by the force
//   f = s k x,   s = (y+ - p+) / (y - p),   y = 2 x - p - h^2 f
// That is a quadratic in the travel w = |y - p|. Between those two steps, s = 1.
#pragma once

#include "engine/constraint/softness.h"
#include "engine/data/quirks.h"

namespace supple {

// Implicit springs gain nothing, and rigid rows have none.
inline bool guardsSprings(const Model& m) {
  return !hasQuirk(m.opt, quirk::kSpringyContactsGainEnergy) &&
         !needs(m, kImplicitStiffness | kRigidRows);
}

// What to add to the aref of the normal.
template <Scalar T>
[[gnu::noinline]] T conservingShift(const Model& m, const Data<T>& d, const SoftnessOf<T>& softness,
                                    T violation, T velocity) {
  const T h = timestep(m, d);
  // A spring that the step cannot follow becomes the stiffest that it can.
  const T gain = square(h * softness.impedance) * softness.stiffness;
  const T kept = 1.0 / max(gain, 1.0);
  const T depth = max(-violation, 0.0);
  const T spring = kept * softness.stiffness * softness.impedance * depth;
  const T damper = -sqrt(kept) * softness.damping * velocity;
  const T plain = softness.reference(violation, velocity);
  if (m.opt.integrator == mjINT_RK4)
    return select(softness.isSpringy(), spring + damper - plain, T(0.0));

  const T before = depth + h * velocity;
  const T push = kept * gain * depth;
  const T coasting = -2.0 * h * velocity - h * h * softness.impedance * damper;  // y - p, if s = 0
  const MaskOf<T> closes = !(before > 0.0);
  const MaskOf<T> opens = !closes && before + coasting - push < 0.0;
  const T middle = 0.5 * select(closes, coasting - push, -coasting);
  const T travel = max(middle + sqrt(square(middle) + push * abs(before)), kTiny);
  const T share = select(closes, 1.0 + before / travel, select(opens, before / travel, T(1.0)));

  // The contact also takes over the weight, all at once. The most work that this can do is undone.
  const T work = select(closes, max(depth + before, 0.0),
                        select(opens, min(depth + before - travel, 0.0), T(0.0)));
  const T weight = norm(gravity(m, d)) * work / travel;
  return select(softness.isSpringy() && violation < 0.0,
                max(share, 0.0) * spring + damper + weight - plain, T(0.0));
}

// For all the contacts between geoms, once efc_aref is set.
void conserveSprings(const Model& m, WorldData& d);

}  // namespace supple
