// How far a concave mesh is from another shape, as well as a sweep needs to know it.
#pragma once

#include <optional>

#include "engine/collision/shape/shape.h"
#include "engine/data/workspace.h"

namespace supple {

struct ConcaveGap {
  double distance;
  std::optional<Vec3d> normal;  // if the distance is that of the hulls
};

// Triangles are dear, so a distance over `enough` is only a lower bound: that of the hulls, up to
// `limit`, or else that of the triangles, up to `margin`.
ConcaveGap gapOfConcave(const Shape& first, const Shape& second, double limit, double margin,
                        double enough, Arena& scratch);

}  // namespace supple
