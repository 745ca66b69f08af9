// The passive forces of flexes: edge springs and dampers, elasticity, and passive contacts.
#pragma once

#include "engine/dynamics/tree/flex_points.h"

namespace supple {

// Adds to qfrc_spring and qfrc_damper, and the same to qfrc_passive.
void addFlexForces(const Model& m, WorldData& d);

// A contact that acts as a spring along its normal.
struct ContactSpring {
  SparseRow<double> row;
  double stiffness, depth;
};

std::span<const ContactSpring> contactSprings(const Model& m, const WorldData& d, Arena& arena);

}  // namespace supple
