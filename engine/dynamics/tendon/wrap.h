// The shortest path between two points past a sphere or an endless cylinder along z.
#pragma once

#include <optional>

#include "engine/math/spatial/vec3.h"

namespace supple {

struct Obstacle {
  double radius;
  bool sphere;
};

struct Arc {
  Vec3d enter, leave;
  double length;
};

// Points are in the obstacle's frame. The path passes on the side of `side`, which may be null; if
// that is inside the obstacle, the path must pass through. Gives nothing for a straight path.
std::optional<Arc> wrapAround(const Obstacle& obstacle, const Vec3d& start, const Vec3d& finish,
                              const Vec3d* side);

}  // namespace supple
