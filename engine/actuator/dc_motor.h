// A DC motor: voltage = L i' + R i + K speed, and torque = K i. It may have a driver that turns
// setpoints into voltage, a winding that heats, cogging, and LuGre friction.
#pragma once

#include "engine/actuator/pid.h"
#include "engine/data/quirks.h"

namespace supple {

// A world that needs other states than these does not run in lanes.
inline ActuatorStates statesOfMotor(const Model& m, int actuator) {
  return MotorParameters<const double>{m.actuator_dynprm[actuator].data(),
                                       m.actuator_gainprm[actuator].data(),
                                       m.actuator_biasprm[actuator].data()}
      .states();
}

template <Scalar T>
class DcMotor : public ActuatorLaw<T> {
  using Law = ActuatorLaw<T>;
  using Law::act, Law::rate, Law::force, Law::length, Law::velocity;
  using Law::m, Law::id, Law::dynprm, Law::gainprm, Law::biasprm;

 public:
  using Law::Law;

  void updateRates() const {
    if (const int i = states_.setpoint; i >= 0) {
      rate(i) = slewRate(this->ctrl(0) - act(i), this->timestep(), p_.slew_limit);
    }
    if (const int i = states_.integral; i >= 0) {
      rate(i) = integralRate(act(i), command(mjINPUT_POS) - length(), p_.integral_limit);
    }
    if (const int i = states_.heat; i >= 0) {
      const T current = states_.current >= 0 ? act(states_.current) : steadyCurrent();
      rate(i) = (square(current) * resistance() - act(i) / p_.thermal_resistance) / p_.capacity;
    }
    if (const int i = states_.bristle; i >= 0) rate(i) = velocity() - bristleDecay() * act(i);
    if (const int i = states_.current; i >= 0) {
      rate(i) = within((steadyCurrent() - act(i)) / p_.electrical_time, p_.current_rate_limit);
    }
  }

  // The current of the next step is used, so that the force answers the voltage at once.
  void updateForce() const {
    const int i = states_.current;
    force() = p_.constant * (i < 0 ? steadyCurrent() : act(i) + rate(i) * currentSpan());
  }

  // The limit is on the current, so the mechanical torques come after it.
  void limitForce() const {
    Law::limitForce();
    if (any(p_.cogging != 0.0)) force() += p_.cogging * sin(p_.poles * length() + p_.phase);
    if (const int i = states_.bristle; i >= 0) {
      force() -= p_.bristle_stiffness * act(i) + p_.bristle_damping * rate(i);
    }
  }

  T lengthSlope() const {
    if (!hasDriver()) return 0.0;
    return select(hasVoltageToSpare(), -p_.kp * responsiveness(), T(0.0));
  }

  // The driver cancels the back EMF and puts its own damping there, until its voltage runs out.
  T velocitySlope() const {
    T electrical = -square(p_.constant) / p_.resistance;
    if (hasDriver())
      electrical = hasQuirk(m.opt, quirk::kDampedSaturatedMotors)
                       ? -p_.kd
                       : select(hasVoltageToSpare(), -p_.kd, electrical);
    return electrical * responsiveness() - (states_.bristle >= 0 ? p_.bristle_damping : T(0.0));
  }

  // The bristle and the current are stiff, so each follows its exact exponential.
  void advance(const T* rates) const {
    for (int i : upTo(states_.count)) {
      if (i == states_.bristle) {
        const T decay = max(bristleDecay(), mjMINVAL);
        act(i) += (act(i) - velocity() / decay) * expm1(-decay * this->timestep());
        continue;
      }
      const T span = i == states_.current ? currentSpan() : this->timestep();
      act(i) = within(act(i) + rates[i] * span, i == states_.integral ? p_.integral_limit : T(0.0));
    }
  }

 private:
  // A limit of zero is none.
  static T within(T value, T limit) {
    return select(limit > 0.0, clamp(value, -limit, limit), value);
  }

  bool hasDriver() const { return m.actuator_ctrlspec[id] & kDriverInputs; }

  // The slew limit applies to the first input.
  T command(mjtCtrlInput which) const {
    const int taken = m.actuator_ctrlspec[id], i = states_.setpoint;
    const bool slewed = i >= 0 && (taken & -taken) == which;
    return slewed ? act(i) + rate(i) * this->timestep() : this->input(which);
  }

  T wantedVoltage() const {
    T torque = p_.kp * (command(mjINPUT_POS) - length()) +
               p_.kd * (command(mjINPUT_VEL) - velocity()) + command(mjINPUT_FF);
    if (states_.integral >= 0) torque += p_.ki * act(states_.integral);
    return torque * (p_.resistance / max(p_.constant, mjMINVAL)) + p_.constant * velocity();
  }

  MaskOf<T> hasVoltageToSpare() const {
    return p_.voltage_limit <= 0.0 || abs(wantedVoltage()) < p_.voltage_limit;
  }

  T resistance() const {
    if (states_.heat < 0) return p_.resistance;
    const T warming = act(states_.heat) + (p_.ambient - p_.reference_temperature);
    return p_.resistance * (1.0 + p_.temperature_coefficient * warming);
  }

  T steadyCurrent() const {
    T voltage = this->input(mjINPUT_VOLTAGE);
    if (hasDriver()) voltage += within(wantedVoltage(), p_.voltage_limit);
    return (voltage - p_.constant * velocity()) / resistance();
  }

  T currentSpan() const { return decayingSpan(this->timestep(), p_.electrical_time); }
  // The change of the current within a step for a change in voltage, over the steady one of a cold
  // winding.
  T responsiveness() const {
    const int i = states_.current;
    const T share = i >= 0 ? currentSpan() / p_.electrical_time : T(1.0);
    if (hasQuirk(m.opt, quirk::kNominalMotorSlopes)) return share;
    const T warm = share * (p_.resistance / resistance());
    if (i < 0) return warm;
    const T limit = p_.current_rate_limit;
    return select(limit > 0.0 && abs(rate(i)) >= limit, T(0.0), warm);
  }

  // z' = v - stiffness |v| z / g(v), where g falls from static to Coulomb friction (Canudas de Wit
  // et al. 1995).
  T bristleDecay() const {
    const T sticking = 1.0 + expm1(-square(velocity() / max(p_.stribeck_speed, mjMINVAL)));
    const T friction = p_.coulomb + (p_.stiction - p_.coulomb) * sticking;
    return p_.bristle_stiffness * abs(velocity()) / max(friction, mjMINVAL);
  }

  const MotorParameters<const T> p_{dynprm(), gainprm(), biasprm()};
  const ActuatorStates states_ = statesOfMotor(m, id).fitting(m.actuator_actnum[id], id);
};

}  // namespace supple
