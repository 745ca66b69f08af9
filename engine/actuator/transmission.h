#pragma once

#include "engine/dynamics/passive/drive.h"

namespace supple {

// actuator_length and its gradient, actuator_moment.
template <Scalar T>
void transmission(const Model& m, Data<T>& d);

// The length of a full turn, if the actuator's length is an angle that wraps; otherwise 0.
inline double lengthPeriod(const Model& m, int actuator) {
  const int type = m.actuator_trntype[actuator];
  const auto [target, reference] = m.actuator_trnid[actuator];
  const double* gear = m.actuator_gear[m.actuator_outadr[actuator]].data();
  if (drivesJoint(type))
    return m.jnt_type[target] == mjJNT_BALL ? 2 * kPi * norm(Vec3d::load(gear)) : 0;
  const bool only_turns = type == mjTRN_SITE && reference >= 0 && isZero(Vec3d::load(gear));
  return only_turns ? 2 * kPi * norm(Vec3d::load(gear + 3)) : 0;
}

inline bool targetsJoint(const Model& m, int actuator) {
  const int type = m.actuator_trntype[actuator];
  return drivesJoint(type) || (type == mjTRN_SO3 && m.actuator_trnid[actuator][1] < 0);
}

}  // namespace supple
