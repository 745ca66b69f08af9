// Where the surface of a mesh comes near a distance field.
#pragma once

#include "engine/collision/sdf/distance_field.h"
#include "engine/data/workspace.h"

namespace supple {

// Points of a geom's triangles that are within about `margin` of `other`, in world coordinates.
// They are at least `spacing` apart. The nearest comes first, and each next is the farthest from
// those before, so that even a few span the patches.
std::span<const Vec3d> pointsNear(const Model& m, const WorldData& d, int geom,
                                  const DistanceField& other, double margin, double spacing,
                                  int most, Arena& arena);

}  // namespace supple
