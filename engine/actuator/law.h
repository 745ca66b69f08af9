// What the laws of actuators share. A law has these members, of which it may inherit the last
// three:
//   updateRates()    act_dot
//   updateForce()    actuator_force, before its limit
//   lengthSlope()    the slope of each output's force by its length, before its limit
//   velocitySlope()  and by its velocity
//   unlessClamped(slope)
//   limitForce()
//   advance(rates)   act, a time step later
#pragma once

#include <bit>

#include "engine/actuator/transmission.h"
#include "engine/data/parameters.h"

namespace supple {

// One actuator's rows of the model, and its blocks of the data.
template <Scalar T>
struct ActuatorLaw {
  ActuatorLaw(const Model& m, Data<T>& d, int id, const T* controls)
      : m(m), d(d), id(id), output(m.actuator_outadr[id]), controls(controls) {}

  const auto& own() const { return parameters(m, d); }
  T timestep() const { return own().opt.timestep; }
  const T* dynprm() const { return own().actuator_dynprm[id].data(); }
  const T* gainprm() const { return own().actuator_gainprm[id].data(); }
  const T* biasprm() const { return own().actuator_biasprm[id].data(); }

  T ctrl(int i) const { return controls[m.actuator_ctrladr[id] + i]; }
  T& act(int i) const { return d.act[m.actuator_actadr[id] + i]; }
  T& rate(int i) const { return d.act_dot[m.actuator_actadr[id] + i]; }
  T length() const { return d.actuator_length[output]; }
  T velocity() const { return d.actuator_velocity[output]; }
  T& force() const { return d.actuator_force[output]; }

  // An input that the actuator does not take is zero.
  T input(mjtCtrlInput which) const {
    const unsigned taken = m.actuator_ctrlspec[id];
    return taken & which ? ctrl(std::popcount(taken & (which - 1))) : T(0.0);
  }

  // Activation i after changing at `speed` for `span` seconds.
  T moved(int i, T speed, T span) const {
    const T next = act(i) + speed * span;
    const auto [low, high] = own().actuator_actrange[id];
    return m.actuator_actlimited[id] ? clamp(next, low, high) : next;
  }

  // Activation i as the force sees it.
  T acting(int i) const { return m.actuator_actearly[id] ? moved(i, rate(i), timestep()) : act(i); }

  // If the length is an angle that wraps, the equivalent of `setpoint` nearest to `anchor`.
  T nearest(T setpoint, T anchor) const {
    if (!lengthMayWrap(m, id)) return setpoint;
    const T period = lengthPeriod(m, d, id);
    return select(period > 0.0, setpoint - period * nearbyint((setpoint - anchor) / period),
                  setpoint);
  }

  // A clamped force does not vary with velocity.
  T unlessClamped(T slope) const {
    if (!m.actuator_forcelimited[id]) return slope;
    const auto [low, high] = own().actuator_forcerange[id];
    return select(force() > low && force() < high, slope, T(0.0));
  }

  void limitForce() const {
    const auto [low, high] = own().actuator_forcerange[id];
    if (m.actuator_forcelimited[id]) force() = clamp(force(), low, high);
  }

  void advance(const T* rates) const {
    for (int i : upTo(m.actuator_actnum[id])) act(i) = moved(i, rates[i], timestep());
  }

  const Model& m;
  Data<T>& d;
  int id, output;
  const T* controls;  // of all actuators, delayed and clamped
};

// A state that decays with time constant `tau` moves in a step as if its present rate lasted this
// long.
template <Scalar T>
T decayingSpan(T timestep, T tau) {
  return -max(tau, mjMINVAL) * expm1(-timestep / max(tau, mjMINVAL));
}

}  // namespace supple
