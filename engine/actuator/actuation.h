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

// Whether a value is so large, or so undefined, that the simulation has failed.
inline bool isBad(double x) { return !(abs(x) <= mjMAXVAL); }

}  // namespace supple
