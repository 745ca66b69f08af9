// A servo with setpoints of position and velocity, integral action and a feedforward force.
#pragma once

#include "engine/actuator/law.h"
#include "engine/data/actuator_states.h"

namespace supple {

// The rate at which a setpoint closes a gap within one step, if that is no faster than `fastest`.
template <Scalar T>
T slewRate(T gap, T timestep, T fastest) {
  return clamp(gap / timestep, -fastest, fastest);
}

// An integral stops growing at its limit, if it has one.
template <Scalar T>
T integralRate(T integral, T error, T limit) {
  const MaskOf<T> full = (integral >= limit && error > 0.0) || (integral <= -limit && error < 0.0);
  return select(limit > 0.0 && full, T(0.0), error);
}

// A world that needs other states than these does not run in lanes.
inline ActuatorStates statesOfPid(const Model& m, int actuator) {
  return pidStates(m.actuator_dynprm[actuator].data(), m.actuator_gainprm[actuator].data(),
                   m.actuator_dyntype[actuator]);
}

template <Scalar T>
class PidServo : public ActuatorLaw<T> {
  using Law = ActuatorLaw<T>;
  using Law::act, Law::rate, Law::input, Law::length, Law::nearest;
  using Law::m, Law::id, Law::dynprm, Law::gainprm, Law::biasprm;

 public:
  using Law::Law;

  void updateRates() const {
    if (const int i = states_.setpoint; i >= 0) {
      rate(i) =
          slewRate(nearest(input(mjINPUT_POS), act(i)) - act(i), this->timestep(), dynprm()[1]);
    }
    if (const int i = states_.integral; i >= 0)
      rate(i) = integralRate(act(i), error(), dynprm()[0]);
  }

  // The bias holds the gains negated, as for a position servo.
  void updateForce() const {
    const T lag = input(mjINPUT_VEL) - this->velocity();
    this->force() = biasprm()[0] - biasprm()[1] * error() - biasprm()[2] * lag + input(mjINPUT_FF);
    if (states_.integral >= 0) this->force() += gainprm()[0] * this->acting(states_.integral);
  }

  T lengthSlope() const { return biasprm()[1]; }
  T velocitySlope() const { return biasprm()[2]; }

 private:
  T error() const {
    const int i = states_.setpoint;
    const T setpoint = i < 0 ? input(mjINPUT_POS) : act(i) + rate(i) * this->timestep();
    return nearest(setpoint, length()) - length();
  }

  const ActuatorStates states_ = statesOfPid(m, id).fitting(m.actuator_actnum[id], id);
};

}  // namespace supple
