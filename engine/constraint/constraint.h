// The constraint stages of one world.
#pragma once

#include "engine/data/extensions.h"

namespace supple {

// Builds the rows: efc_J, efc_pos, efc_R and the rest that depend on positions. `retune`, if
// given, may change efc_KBIP before the compliances follow from it.
void makeConstraints(const Model& m, WorldData& d, StageFunction* retune = nullptr);

// efc_vel and efc_aref.
void referenceAcceleration(const Model& m, WorldData& d);

// Groups the trees that rows join, and their dofs and rows.
void findIslands(const Model& m, WorldData& d);

// The results of the solver, in the arrays that are in island order.
void copyInIslandOrder(WorldData& d);

// efc_force and efc_state under a given joint acceleration, in closed form.
void forcesAt(const Model& m, WorldData& d, const double* acceleration);

// The force (linear) and torque (angular) of a contact on its second geom, in the contact's frame.
Force<double> contactForce(const WorldData& d, int contact);

}  // namespace supple
