// A plane against each convex shape.
#include <algorithm>

#include "engine/collision/colliders.h"

namespace supple {
namespace {

// The touch of a ball, which may be a point.
Touch ballOn(const Shape& plane, const Vec3d& center, double radius = 0,
             const Vec3d& tangent = {}) {
  const Vec3d normal = plane.zAxis();
  const double distance = dot(center - plane.pos, normal) - radius;
  return {distance, center - normal * (radius + 0.5 * distance), normal, tangent};
}

}  // namespace

void planeSmooth(const Shape& plane, const Shape& shape, Arena& /*scratch*/, Touches& touches) {
  touches.add(ballOn(plane, shape.support(-plane.zAxis()), shape.rounding()));
}

// Friction is aligned with the capsule, so that a pair can make it a skate.
void planeCapsule(const Shape& plane, const Shape& capsule, Arena& /*scratch*/, Touches& touches) {
  const Vec3d axis = capsule.zAxis();
  for (double end : {capsule.size.y, -capsule.size.y}) {
    touches.add(ballOn(plane, capsule.pos + axis * end, capsule.size.x, axis));
  }
}

// The lowest point of each rim, and two more that make a triangle on the lower one.
void planeCylinder(const Shape& plane, const Shape& cylinder, Arena& /*scratch*/,
                   Touches& touches) {
  const Vec3d normal = plane.zAxis();
  const Vec3d axis = dot(cylinder.zAxis(), normal) > 0 ? -cylinder.zAxis() : cylinder.zAxis();
  const Vec3d downhill = axis * dot(axis, normal) - normal;
  const double tilt = norm(downhill);
  const Vec3d spoke = (tilt > 1e-12 ? downhill / tilt : cylinder.axes.column(0)) * cylinder.size.x;
  const Vec3d lower = cylinder.pos + axis * cylinder.size.y;

  touches.add(ballOn(plane, lower + spoke));
  if (touches.size() == 0) return;
  touches.add(ballOn(plane, cylinder.pos - axis * cylinder.size.y + spoke));
  const Vec3d across = cross(spoke, axis) * (std::numbers::sqrt3 / 2);
  touches.add(ballOn(plane, lower - spoke * 0.5 + across));
  touches.add(ballOn(plane, lower - spoke * 0.5 - across));
}

// The corners that are no higher than the center.
void planeBox(const Shape& plane, const Shape& box, Arena& /*scratch*/, Touches& touches) {
  const Vec3d up = box.axes.toLocal(plane.zAxis());
  const double clearance = dot(box.pos - plane.pos, plane.zAxis()) - touches.margin;
  for (int i = 0; i < 8 && touches.size() < 4; i++) {
    const Vec3d corner =
        scale(box.size, Vec3d{i & 1 ? 1. : -1., i & 2 ? 1. : -1., i & 4 ? 1. : -1.});
    if (dot(corner, up) <= min(0, -clearance)) touches.add(ballOn(plane, box.toWorld(corner)));
  }
}

// The hull's vertices under the plane are connected, so they are found by spreading from the
// lowest.
void planeMesh(const Shape& plane, const Shape& mesh, Arena& arena, Touches& touches) {
  if (mesh.type == kPointCloud) return planeSmooth(plane, mesh, arena, touches);
  const Hull& hull = mesh.hull;
  const Vec3d up = mesh.axes.toLocal(plane.zAxis());
  const double level = touches.margin - dot(mesh.pos - plane.pos, plane.zAxis());
  const int lowest = hull.farthest(-up);
  if (dot(hull.point(lowest), up) > level) return;

  Scratch scratch(arena);
  bool* seen = scratch.filled<bool>(hull.mesh_ids - hull.first_neighbor);
  ArenaList<int> under(arena, 32);
  ArenaList<Touch> patch(arena, 32);
  under.push(lowest);
  seen[lowest] = true;
  for (size_t i = 0; i < under.size(); i++) {
    patch.push(ballOn(plane, mesh.toWorld(hull.point(under[i]))));
    for (const int* next = hull.neighborsOf(under[i]); *next >= 0; next++) {
      if (!std::exchange(seen[*next], true) && dot(hull.point(*next), up) <= level)
        under.push(*next);
    }
  }
  for (int i : upTo(keepCorners(patch))) touches.add(patch[i]);
}

}  // namespace supple
