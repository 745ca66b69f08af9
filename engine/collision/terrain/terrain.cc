#include "engine/collision/terrain/terrain.h"

namespace supple {

double Terrain::heightAbove(const Vec3d& p) const {
  const Node cell = cellUnder(p);
  const Vec3d offset = p - point(cell);
  const bool past_diagonal = offset.y * dx > offset.x * dy;
  const TriangleCorners corners = cornersOf(trianglesOf(cell)[past_diagonal]);
  return dot(offset, normalOf(corners.data()));
}

// The window of cells grows until it holds the nearest point, so the cost follows the true depth
// and not the limit.
std::optional<Vec3d> Terrain::exitWithin(const Vec3d& p, double limit) const {
  std::optional<Vec3d> exit;
  const auto offer = [&](const Vec3d& move) {
    if (!(squaredNorm(move) < square(limit))) return;
    limit = norm(move);
    exit = move;
  };
  offer({copysign(half_width, p.x) - p.x, 0, 0});
  offer({0, copysign(half_length, p.y) - p.y, 0});

  constexpr double kGrowth = 3;
  double radius = 0;
  while (radius < limit) {
    radius = min(max(kGrowth * radius, min(dx, dy)), limit);
    const Vec3d window{radius, radius, 0};
    forEachTriangle(p - window, p + window, [&](const Triangle& triangle) {
      const TriangleCorners top = cornersOf(triangle);
      if (min(top[0].z, min(top[1].z, top[2].z)) > p.z + limit) return;
      offer(closestOnTriangle(top.data(), normalOf(top.data()), p) - p);
    });
  }
  return exit;
}

bool Terrain::isOutwardAt(const Vec3d& p, const Vec3d& normal, double angle) const {
  constexpr double kOnEdge = 1e-4;  // in cells: a point this near a triangle counts as on it
  const double slack = kOnEdge * min(dx, dy);
  const Vec3d window{slack, slack, 0};
  const auto isAhead = [&](const Vec3d& corner) {
    return dot(corner - p, normal) > angle * norm(corner - p) + slack;
  };
  bool outward = true;
  forEachTriangle(p - window, p + window, [&](const Triangle& triangle) {
    bool holds_point = true, rises = false;
    for (int i : upTo(3)) {
      const Vec3d corner = point(triangle[i]);
      const Vec3d edge = point(triangle[(i + 1) % 3]) - corner;
      holds_point &= cross(edge, p - corner).z >= -slack * sqrt(square(edge.x) + square(edge.y));
      rises |= isAhead(corner) || (normal.z < 0 && isAhead({corner.x, corner.y, -base}));
    }
    outward &= !(holds_point && rises);
  });
  return outward;
}

}  // namespace supple
