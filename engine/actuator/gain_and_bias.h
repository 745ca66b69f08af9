// The law of most actuators: force is gain times the control or its activation, plus bias.
#pragma once

#include <supple/callbacks.h>

#include "engine/actuator/law.h"
#include "engine/actuator/muscle.h"
#include "engine/base/user_code.h"
#include "engine/data/parameters.h"
#include "engine/math/scalar/dual.h"

namespace supple {

template <Scalar T>
class GainAndBias : public ActuatorLaw<T> {
  using Law = ActuatorLaw<T>;
  using Law::act, Law::rate, Law::ctrl, Law::length, Law::velocity, Law::moved;
  using Law::m, Law::d, Law::id, Law::output, Law::dynprm, Law::gainprm, Law::biasprm;

 public:
  using Law::Law;

  void updateRates() const {
    const T* prm = dynprm();
    const int i = driving();
    switch (m.actuator_dyntype[id]) {
      case mjDYN_NONE: break;  // a plugin owns all the activations
      case mjDYN_INTEGRATOR: rate(i) = ctrl(0); break;
      case mjDYN_FILTER:
      case mjDYN_FILTEREXACT: rate(i) = (ctrl(0) - act(i)) / max(prm[0], mjMINVAL); break;
      case mjDYN_MUSCLE:
        rate(i) = MuscleActivation<T>{prm[0], prm[1], prm[2]}.rate(ctrl(0), act(i));
        break;
      default: {
        // A hook with several activations writes their rates itself.
        const T given = callUser(mjcb_act_dyn, 0);
        if (i == 0) rate(i) = given;
      }
    }
  }

  [[gnu::always_inline]] void updateForce() const {
    this->force() = forceAt(setpoint(command()), length(), velocity());
  }

  T lengthSlope() const { return forceAt<Dual<T>>(command(), {length(), 1.0}, velocity()).slope; }
  T velocitySlope() const { return forceAt<Dual<T>>(command(), length(), {velocity(), 1.0}).slope; }

  void advance(const T* rates) const {
    for (int i : upTo(m.actuator_actnum[id])) act(i) = setpoint(moved(i, rates[i], span()));
  }

 private:
  // The activation that drives the force is the last of the block.
  int driving() const { return m.actuator_actnum[id] - 1; }

  T span() const {
    const bool exact = m.actuator_dyntype[id] == mjDYN_FILTEREXACT;
    return exact ? decayingSpan(this->timestep(), dynprm()[0]) : this->timestep();
  }

  // What the gain multiplies.
  [[gnu::always_inline]] T command() const {
    const int i = driving();
    return i < 0 ? ctrl(0) : m.actuator_actearly[id] ? moved(i, rate(i), span()) : act(i);
  }

  // A position servo on an angle that wraps aims for the nearest equivalent of its setpoint.
  [[gnu::always_inline]] T setpoint(T value) const {
    const int dynamics = m.actuator_dyntype[id];
    const bool servo = m.actuator_biastype[id] == mjBIAS_AFFINE &&
                       m.actuator_gaintype[id] == mjGAIN_FIXED &&
                       (dynamics == mjDYN_NONE || dynamics == mjDYN_INTEGRATOR);
    if (!servo) return value;
    return select(gainprm()[0] != -biasprm()[1], value, this->nearest(value, length()));
  }

  // V is T, or a dual number to get a slope.
  template <Scalar V>
  [[gnu::always_inline]] V forceAt(T value, V place, V speed) const {
    const auto affine = [&](const T* prm) {
      return V(prm[0]) + V(prm[1]) * place + V(prm[2]) * speed;
    };
    V force = value;
    switch (m.actuator_gaintype[id]) {
      case mjGAIN_FIXED: force = force * gainprm()[0]; break;
      case mjGAIN_AFFINE: force = force * affine(gainprm()); break;
      case mjGAIN_MUSCLE: force = force * muscle(gainprm()).gain(place, speed); break;
      default: force = force * callUser(mjcb_act_gain, 1);
    }
    switch (m.actuator_biastype[id]) {
      case mjBIAS_NONE: return force;
      case mjBIAS_AFFINE: return force + affine(biasprm());
      case mjBIAS_MUSCLE: return force + muscle(biasprm()).bias(place);
      default: return force + callUser(mjcb_act_bias, 0);
    }
  }

  Muscle<T> muscle(const T* prm) const {
    return {prm, this->own().actuator_lengthrange[output].data(),
            this->own().actuator_acc0[output]};
  }

  T callUser(mjfAct hook, double otherwise) const {
    if constexpr (kOneWorld<T>) {
      if (hook) return runUserCode(hook, raw(m), raw(d), id);
    }
    return otherwise;
  }
};

}  // namespace supple
