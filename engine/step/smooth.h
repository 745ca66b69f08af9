// The stages of forward dynamics that do not involve constraints, for one world or for lanes.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Poses, spatial inertias and tendon paths.
template <Scalar T>
void placeEverything(const Model& m, Data<T>& d);

template <Scalar T>
void makeInertia(const Model& m, Data<T>& d);

// ten_velocity and actuator_velocity.
template <Scalar T>
void transmissionVelocities(const Model& m, Data<T>& d);

// Velocities, then the bias and passive forces.
template <Scalar T>
void velocityForces(const Model& m, Data<T>& d);

// qfrc_smooth.
template <Scalar T>
void smoothForce(const Model& m, Data<T>& d);

// qacc_smooth, from qfrc_smooth.
void smoothAcceleration(const Model& m, WorldData& d);

// ten_tref, which bounds the friction at bends. It follows actuation, and smoothForce calls it.
template <Scalar T>
void referenceTensions(const Model& m, Data<T>& d);

}  // namespace supple
