#pragma once

#include "engine/collision/manifold.h"
#include "engine/collision/terrain/terrain.h"
#include "engine/data/workspace.h"

namespace supple {

// A capsule in a height field's frame, or a sphere if it has no length.
struct RoundShape {
  Vec3d center, axis;
  double half_length, radius;
};

// Adds its contacts, some of which may coincide. Gives false, and adds none, if its core is not
// above the surface, if it is at the field's border, or if it is close to too many triangles.
bool collideRound(const Terrain& terrain, const RoundShape& shape, double margin,
                  ArenaList<ContactPoint>& found);

}  // namespace supple
