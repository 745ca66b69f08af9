#pragma once

#include "compiler/assets/mesh.h"

namespace supple {

// Triangles of the convex hull, counterclockwise from outside. `most_vertices` may be -1.
std::vector<Triangle> convexHull(std::span<const Vec3d> points, int most_vertices);

// Triangles of a hull that lie in one plane.
struct Polygon {
  Vec3d normal;
  std::vector<int> outline;   // counterclockwise
  std::vector<int> vertices;  // those inside too
};

std::vector<Polygon> mergeCoplanar(std::span<const Vec3d> points, std::span<const Triangle> hull);

}  // namespace supple
