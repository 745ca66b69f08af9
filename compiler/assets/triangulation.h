// Cuts the faces of a mesh file into triangles.
#pragma once

#include "compiler/assets/mesh.h"

namespace supple {

// Covers a polygon, convex or not, with n - 2 triangles that wind as it does. They are indices of
// its corners. A convex polygon becomes a fan about the first.
std::vector<Triangle> triangulate(std::span<const Vec3d> corners);

// Along the shorter diagonal, unless only the other one lies inside.
std::array<Triangle, 2> splitQuadrilateral(std::span<const Vec3d, 4> corners);

}  // namespace supple
