// A concave mesh against a height field, in the field's frame. Each triangle that comes near the
// ground meets it as a convex shape, and keeps the contacts whose normals point out of the mesh.
#include "engine/collision/colliders.h"
#include "engine/collision/mesh/concave.h"
#include "engine/collision/mesh/surface.h"
#include "engine/collision/terrain/terrain.h"

namespace supple {

void heightFieldSurface(const Shape& field, const Shape& mesh, Arena& arena, Manifold& manifold) {
  using primitives::kFlushAngle;
  const Scratch scratch(arena);
  const Terrain terrain(field.model, field.data);
  const Surface surface(mesh.model, mesh.data);
  const Shape ground = field.in(field);
  const Shape placed = mesh.in(field);
  const Mat3d spread = abs(placed.axes);
  ArenaList<ContactPoint> found(arena, 64);

  const auto collide = [&](int face) {
    TriangleCorners corners = surface.cornersOf(face);
    for (Vec3d& corner : corners) corner = placed.toWorld(corner);
    const Vec3d area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (isZero(area)) return;
    Manifold own(manifold.margin);
    heightFieldConvex(ground, TriangleShape(mesh.model, corners), arena, own);
    for (const ContactPoint& point : own) {
      const bool is_of_face = norm(cross(area, point.normal)) <= kFlushAngle * norm(area);
      if (is_of_face ? dot(area, point.normal) < 0 || !surface.isSolid()
                     : surface.peaksOn(face, placed.toLocal(point.on(1)),
                                       placed.axes.toLocal(-point.normal), kFlushAngle))
        found.push(point);
    }
  };
  const auto descend = [&](const auto& self, int node) -> void {
    const auto [center, half] = surface.boxOf(node);
    const Vec3d reach = spread * toVec3(half) + Vec3d{1, 1, 1} * max(manifold.margin, 0);
    const Bounds box = Bounds::around(placed.toWorld(toVec3(center)), reach);
    if (box.low.z > terrain.highestUnder(box.low, box.high)) return;
    if (const int face = surface.faceAt(node); face >= 0) return collide(face);
    for (int child : surface.childrenOf(node)) self(self, child);
  };
  descend(descend, 0);
  addPatches(found, field, false, manifold);
}

}  // namespace supple
