// The widths of an actuator's blocks of controls, outputs and activations.
#pragma once

#include <supple/spec.h>

#include <bit>

#include "engine/data/actuator_states.h"

namespace supple {

// The value for actuator_ctrlspec: a chart, a set of inputs, or 0.
inline int inputSignature(const mjsActuator& actuator) {
  if (actuator.ctrlspec != 0) return actuator.ctrlspec;
  switch (actuator.gaintype) {
    case mjGAIN_SO3: return mjCHART_EXPMAP;
    case mjGAIN_PID: return mjINPUT_POS | mjINPUT_VEL;
    case mjGAIN_DCMOTOR: return mjINPUT_VOLTAGE;
    default: return 0;
  }
}

inline int controlCount(const mjsActuator& actuator) {
  const unsigned signature = inputSignature(actuator);
  if (actuator.gaintype == mjGAIN_SO3) return signature == mjCHART_QUAT ? 4 : 3;
  return signature == 0 ? 1 : std::popcount(signature & ~mjINPUT_NONE);
}

inline int outputCount(const mjsActuator& actuator) {
  return actuator.gaintype == mjGAIN_SO3 ? 3 : 1;
}

inline MotorParameters<const double> motorOf(const mjsActuator& actuator) {
  return {actuator.dynprm, actuator.gainprm, actuator.biasprm};
}

// What its law needs. A plugin or a hook may ask for more, with `actdim`.
inline int neededActivations(const mjsActuator& actuator) {
  switch (actuator.dyntype) {
    case mjDYN_NONE: return 0;
    case mjDYN_PID: return pidStates(actuator.dynprm, actuator.gainprm, mjDYN_PID).count;
    case mjDYN_DCMOTOR: return motorOf(actuator).states().count;
    default: return outputCount(actuator);
  }
}

inline int activationCount(const mjsActuator& actuator) {
  return actuator.actdim >= 0 ? actuator.actdim : neededActivations(actuator);
}

}  // namespace supple
