// The shortest path between two points past a sphere or an endless cylinder along z.
#pragma once

#include <optional>

#include "engine/math/spatial/vec3.h"

namespace supple {

struct Obstacle {
  double radius;
  bool sphere;
  bool by_half_plane;  // see quirk::kHalfPlaneSideSites
};

struct Arc {
  Vec3d enter, leave;
  double length;
  double turn;  // the angle through which the path turns
};

// Points are in the obstacle's frame. The path goes round as the polyline through `side` does,
// which may be null; if that is inside the obstacle, the path must pass through. Gives nothing for
// a straight path.
std::optional<Arc> wrapAround(const Obstacle& obstacle, const Vec3d& start, const Vec3d& finish,
                              const Vec3d* side);

}  // namespace supple
