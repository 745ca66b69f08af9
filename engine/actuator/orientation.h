// A servo on SO(3): torque = kp log(current^-1 target) - kv spin.
//
// The error, the spin and the torque are all in the child's axes. An error in the parent's axes
// would not be the gradient of the servo's energy, and would pump it up at large angles.
#pragma once

#include "engine/actuator/law.h"
#include "engine/math/scalar/pack.h"

namespace supple {

template <Scalar T>
class OrientationServo : public ActuatorLaw<T> {
  using Law = ActuatorLaw<T>;
  using Law::m, Law::d, Law::id, Law::output, Law::ctrl, Law::acting, Law::biasprm;

 public:
  using Law::Law;

  void updateRates() const {
    for (int i : upTo(3)) this->rate(i) = ctrl(i);
  }

  void updateForce() const {
    const Quat<T> current = fromRotationVector(Vec3<T>::load(d.actuator_length + output));
    const Vec3<T> error = rotationBetween(current, target());
    for (int i : upTo(3)) {
      d.actuator_force[output + i] = this->gainprm()[0] * error[i] + biasprm()[0] +
                                     biasprm()[2] * d.actuator_velocity[output + i];
    }
  }

  T lengthSlope() const { return -this->gainprm()[0]; }
  T velocitySlope() const { return biasprm()[2]; }

  T unlessClamped(T slope) const {
    if (!m.actuator_forcelimited[id]) return slope;
    // The rounding of the scaling in limitForce.
    constexpr double kRounding = 1 - (std::is_same_v<T, FloatPack> ? 1e-5 : 1e-12);
    return select(norm(torque()) < largestTorque() * kRounding, slope, T(0.0));
  }

  // The limit is on the norm, so that the direction is kept.
  void limitForce() const {
    if (!m.actuator_forcelimited[id]) return;
    const T scale = min(largestTorque() / max(norm(torque()), mjMINVAL), T(1.0));
    (torque() * scale).store(d.actuator_force + output);
  }

  // The setpoint is kept within half a turn of zero.
  void advance(const T* rates) const {
    Law::advance(rates);
    T* setpoint = &this->act(0);
    const Vec3<T> turn = Vec3<T>::load(setpoint);
    const T angle = max(norm(turn), mjMINVAL);
    (turn * (1.0 - 2 * kPi * nearbyint(angle / (2 * kPi)) / angle)).store(setpoint);
  }

 private:
  Quat<T> target() const {
    if (m.actuator_ctrlspec[id] == mjCHART_QUAT) {
      return normalized(Quat<T>{ctrl(0), ctrl(1), ctrl(2), ctrl(3)});
    }
    return fromRotationVector(m.actuator_actnum[id] > 0 ? Vec3<T>{acting(0), acting(1), acting(2)}
                                                        : Vec3<T>{ctrl(0), ctrl(1), ctrl(2)});
  }

  Vec3<T> torque() const { return Vec3<T>::load(d.actuator_force + output); }
  T largestTorque() const { return this->own().actuator_forcerange[id][1]; }
};

}  // namespace supple
