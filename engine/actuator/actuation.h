// From controls to forces. An actuator owns a block of controls, of activations and of outputs.
#pragma once

#include "engine/data/view.h"

namespace supple {

// act_dot, actuator_force and qfrc_actuator.
template <Scalar T>
void actuation(const Model& m, Data<T>& d);

// Advances `act` by one time step at the given rates.
template <Scalar T>
void advanceActivations(const Model& m, Data<T>& d, const T* rates);

// The derivative of each output's force by its velocity; zero while the force is clamped.
template <Scalar T>
void actuatorDamping(const Model& m, Data<T>& d, T* slopes);

// The force of one output before its limits, and its slopes.
template <Scalar T>
struct ForceSlopes {
  T force, by_length, by_velocity;
};

template <Scalar T>
void linearizeActuators(const Model& m, Data<T>& d, ForceSlopes<T>* outputs);

inline bool drivesLimitedTendon(const Model& m, int actuator) {
  return m.actuator_trntype[actuator] == mjTRN_TENDON &&
         m.tendon_actfrclimited[m.actuator_trnid[actuator][0]];
}

// Whether a value is so large, or so undefined, that the simulation has failed.
inline bool isBad(double x) { return !(abs(x) <= mjMAXVAL); }

}  // namespace supple
