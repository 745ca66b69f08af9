// The meaning of the parameters and activations of the actuators that have several.
#pragma once

#include <supple/model.h>

#include "engine/base/error.h"

namespace supple {

// The inputs that go to a controller, and not straight to a motor.
constexpr int kDriverInputs = mjINPUT_POS | mjINPUT_VEL | mjINPUT_FF;

// The place of each state in an actuator's block of activations, or -1.
struct ActuatorStates {
  int count = 0;
  int setpoint = -1, integral = -1, heat = -1, bristle = -1, current = -1;

  void add(int& state, bool present) { state = present ? count++ : -1; }

  // Parameters can be edited between steps, but the block cannot grow.
  ActuatorStates fitting(int room, int actuator) const {
    if (count != room) {
      fail("actuator {} was compiled with {} activations, and its parameters now need {}", actuator,
           room, count);
    }
    return *this;
  }
};

inline ActuatorStates pidStates(const double* dynprm, const double* gainprm, int dyntype) {
  ActuatorStates states;
  states.add(states.setpoint, dyntype == mjDYN_PID && dynprm[1] > 0);
  states.add(states.integral, dyntype == mjDYN_PID && gainprm[0] > 0);
  return states;
}

// Names for the parameters of a DC motor. Number is double, or const double.
template <class Number>
struct MotorParameters {
  Number *dynprm, *gainprm, *biasprm;

  Number &electrical_time = dynprm[0], &current_rate_limit = dynprm[1];
  Number &thermal_resistance = dynprm[2], &capacity = dynprm[3], &ambient = dynprm[4];
  Number &bristle_stiffness = dynprm[5], &bristle_damping = dynprm[6];
  Number &slew_limit = dynprm[7], &integral_limit = dynprm[8];

  Number &resistance = gainprm[0], &constant = gainprm[1];
  Number &temperature_coefficient = gainprm[2], &reference_temperature = gainprm[3];
  Number &kp = gainprm[4], &ki = gainprm[5], &kd = gainprm[6], &voltage_limit = gainprm[7];

  Number &cogging = biasprm[0], &poles = biasprm[1], &phase = biasprm[2];
  Number &coulomb = biasprm[3], &stiction = biasprm[4], &stribeck_speed = biasprm[5];

  ActuatorStates states() const {
    ActuatorStates states;
    states.add(states.setpoint, slew_limit > 0);
    states.add(states.integral, ki > 0);
    states.add(states.heat, thermal_resistance > 0);
    states.add(states.bristle, bristle_stiffness > 0);
    states.add(states.current, electrical_time > 0);
    return states;
  }
};

}  // namespace supple
