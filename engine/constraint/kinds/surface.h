// Surfaces that move, such as belts, and surfaces that stick.
#pragma once

#include "engine/data/view.h"

namespace supple {

// What the surfaces add to the motion of a contact's second side against its first, at its point.
Motion<double> surfaceVelocity(const Model& m, const WorldData& d, const mjContact& contact);

// Adds to efc_vel the sliding and spinning of each contact's surfaces against each other.
void addSurfaceVelocities(const Model& m, WorldData& d);

// A sticky contact's cone is shifted along its normal by its adhesion. That is a constant pull,
// which the contact's rows push against, and a bias of R times the pull in efc_aref, which cancels
// the sinking that the pull would cause.
void addAdhesionForces(const Model& m, WorldData& d);
void addAdhesionBias(WorldData& d);

}  // namespace supple
