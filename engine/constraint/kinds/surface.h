// Surfaces that move, such as belts, and surfaces that stick.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Adds to efc_vel the motion of each contact's surfaces against each other that qvel does not give:
// that of belts, and of mocap bodies. Gives false if no contact has any.
bool addSurfaceVelocities(const Model& m, WorldData& d);

// A sticky contact's cone is shifted along its normal by its adhesion. That is a constant pull,
// which the contact's rows push against, and a bias of R times the pull in efc_aref, which cancels
// the sinking that the pull would cause.
void addAdhesionForces(const Model& m, WorldData& d);
void addAdhesionBias(WorldData& d);

}  // namespace supple
