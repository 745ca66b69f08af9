// The tension that a tendon's spring, damper and actuators give it.
//
// A cable is a spatial tendon whose spring is slack from 0 to some length. It can only pull, so its
// damper's force D fades with its spring's force S. Its tension is
//   S + c D / sqrt(c^2 + D^2),     c = S while it shortens, and 2 S while it lengthens
// which is S + D while D is small, and always lies between 0 and 3 S.
#pragma once

#include "engine/data/quirks.h"
#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/tendon/tendon.h"

namespace supple {

template <Scalar T>
MaskOf<T> isCable(const Model& m, const Data<T>& d, int tendon) {
  const auto [shortest, longest] = parameters(m, d).tendon_lengthspring[tendon];
  const MaskOf<T> slack_from_zero = !(shortest != 0.0) && longest > 0.0;
  if (!any(slack_from_zero)) return slack_from_zero;
  return slack_from_zero &&
         everywhere<T>(!isFixedTendon(m, tendon) && !hasQuirk(m.opt, quirk::kDampedSlackCables));
}

template <Scalar T>
T springTension(const Model& m, const Data<T>& d, int tendon) {
  if (disabled(m, mjDSBL_SPRING)) return 0.0;
  return tendonSpring(parameters(m, d), tendon).spring(tendonStretch(m, d, tendon));
}

// What a damper adds to the tension, and the derivatives of that by its speed and by S.
template <Scalar T>
struct DamperTension {
  T tension, by_speed, by_spring;
};

// `damping` is the tendon's.
template <Scalar T>
[[gnu::always_inline]] inline DamperTension<T> damperTension(const Model& m, const Data<T>& d,
                                                             int tendon,
                                                             const PolynomialOf<T>& damping) {
  const T plain = damping.damper(d.ten_velocity[tendon]);
  const T slope = damping.damperSlope(d.ten_velocity[tendon]);
  const MaskOf<T> cable = isCable(m, d, tendon);
  if (!any(cable)) return {plain, slope, 0.0};

  const T widening = select(plain > 0.0, T(2.0), T(1.0));
  const T most = widening * max(springTension(m, d, tendon), T(0.0));
  const T inverse = 1.0 / max(sqrt(most * most + plain * plain), T(mjMINVAL));
  const T cosine = most * inverse;
  const T sine = plain * inverse;
  return {select(cable, plain * cosine, plain),
          select(cable, slope * cosine * square(cosine), slope),
          select(cable, widening * sine * square(sine), T(0.0))};
}

template <Scalar T>
DamperTension<T> damperTension(const Model& m, const Data<T>& d, int tendon) {
  if (disabled(m, mjDSBL_DAMPER)) return {0.0, 0.0, 0.0};
  return damperTension(m, d, tendon, tendonDamping(m, parameters(m, d), tendon));
}

// Writes each tendon's. It leaves out constraints and armature.
template <Scalar T>
void drivenTensions(const Model& m, const Data<T>& d, T* tensions) {
  for (int t : upTo(m.ntendon))
    tensions[t] = springTension(m, d, t) + damperTension(m, d, t).tension;
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_trntype[a] != mjTRN_TENDON) continue;
    const int output = m.actuator_outadr[a];
    tensions[m.actuator_trnid[a][0]] -=
        parameters(m, d).actuator_gear[output][0] * d.actuator_force[output];
  }
}

}  // namespace supple
