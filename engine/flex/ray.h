// Picking a flex with a ray, as it is drawn.
#pragma once

#include "engine/collision/ray/ray.h"

namespace supple {

// Which parts are drawn. The skin stands for the edges and the outer faces.
struct FlexParts {
  bool vertices, edges, faces, skin;
  int layer;  // of the tetrahedra whose faces are drawn
};

// Gives the nearest hit, with a unit normal, and sets the vertex that is nearest to it.
Hit hitFlex(const Model& m, const WorldData& d, int flex, const FlexParts& parts, const Ray& ray,
            int& vertex);

}  // namespace supple
