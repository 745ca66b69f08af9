// Keeps geoms from passing through sheets and ropes, as collision/sweep does between geoms.
#pragma once

#include "engine/collision/sweep/sweep.h"

namespace supple {

// Whether it is a sheet or a rope that can be kept from crossing.
bool isThin(const Model& m, int flex);

// Of a step at the given joint velocities.
Impacts findFlexImpacts(const Model& m, const WorldData& d, const double* velocity,
                        Scratch& scratch);

// Once a step has an impact: whether a contact of a flex that closes at this speed must stop too.
// What is pressed from one side must be held from the other.
bool wouldCrushFlex(const Model& m, const mjContact& contact, double speed);

}  // namespace supple
