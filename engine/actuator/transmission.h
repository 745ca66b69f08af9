#pragma once

#include "engine/dynamics/passive/drive.h"

namespace supple {

// actuator_length and its gradient, actuator_moment.
template <Scalar T>
void transmission(const Model& m, Data<T>& d);

// Whether its length is an angle that wraps, for some gear.
inline bool lengthMayWrap(const Model& m, int actuator) {
  const int type = m.actuator_trntype[actuator];
  const auto [target, reference] = m.actuator_trnid[actuator];
  return drivesJoint(type) ? m.jnt_type[target] == mjJNT_BALL
                           : type == mjTRN_SITE && reference >= 0;
}

// For such an actuator, the length of a full turn, or 0 if its gear does more than turn.
template <Scalar T>
T lengthPeriod(const Model& m, const Data<T>& d, int actuator) {
  const T* gear = parameters(m, d).actuator_gear[m.actuator_outadr[actuator]].data();
  if (drivesJoint(m.actuator_trntype[actuator])) return 2 * kPi * norm(Vec3<T>::load(gear));
  return select(isNonzero(Vec3<T>::load(gear)), T(0.0), 2 * kPi * norm(Vec3<T>::load(gear + 3)));
}

inline bool targetsJoint(const Model& m, int actuator) {
  const int type = m.actuator_trntype[actuator];
  return drivesJoint(type) || (type == mjTRN_SO3 && m.actuator_trnid[actuator][1] < 0);
}

}  // namespace supple
