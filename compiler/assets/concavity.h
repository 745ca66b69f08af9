// What a mesh's triangles enclose, and the edges by which it can touch another.
#pragma once

#include "compiler/assets/hull.h"
#include "engine/collision/mesh/ridge.h"

namespace supple {

// Positive if they are wound counterclockwise from outside. Zero unless they are closed, but for
// small holes and cracks.
double enclosedVolume(std::span<const Vec3d> vertices, std::span<const Triangle> faces);

struct Concavity {
  mjtSurface surface = mjSURFACE_HULL;
  std::vector<Ridge> ridges;
  std::vector<Triangle> face_ridges;  // empty unless it is concave
};

Concavity concavityOf(std::span<const Vec3d> vertices, std::span<const Triangle> faces,
                      std::span<const Triangle> hull);

}  // namespace supple
