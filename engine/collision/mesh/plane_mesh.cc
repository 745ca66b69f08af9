// A plane against a mesh's hull. With n the plane's normal and o its origin, each vertex p has the
// distance n . (p - o). Of those within the margin, the four that span the most area are kept.
#include <algorithm>

#include "engine/collision/colliders.h"

namespace supple {
namespace {

ContactPoint contactWithPlane(const Shape& plane, const Vec3d& point) {
  const Vec3d normal = plane.zAxis();
  const double distance = dot(point - plane.pos, normal);
  return {distance, point - normal * (0.5 * distance), normal, {}};
}

}  // namespace

// The hull's vertices under the plane are connected, so they are found by a flood fill from the
// lowest.
void planeMesh(const Shape& plane, const Shape& mesh, Arena& arena, Manifold& manifold) {
  if (mesh.type == kPointCloud)
    return manifold.add(contactWithPlane(plane, mesh.support(-plane.zAxis())));
  const Hull& hull = mesh.hull;
  const Vec3d up = mesh.axes.toLocal(plane.zAxis());
  const double level = manifold.margin - dot(mesh.pos - plane.pos, plane.zAxis());
  const int lowest = hull.farthest(-up);
  if (dot(hull.point(lowest), up) > level) return;

  Scratch scratch(arena);
  bool* seen = scratch.filled<bool>(hull.size);
  ArenaList<int> under(arena, 32);
  ArenaList<ContactPoint> patch(arena, 32);
  under.push(lowest);
  seen[lowest] = true;
  for (size_t i = 0; i < under.size(); i++) {
    patch.push(contactWithPlane(plane, mesh.toWorld(hull.point(under[i]))));
    for (const int* next = hull.neighborsOf(under[i]); *next >= 0; next++) {
      if (!std::exchange(seen[*next], true) && dot(hull.point(*next), up) <= level)
        under.push(*next);
    }
  }
  for (int i : upTo(keepCorners(patch))) manifold.add(patch[i]);
}

}  // namespace supple
