// The colliders. The first shape's type is never later in mjtGeom than the second's.
#pragma once

#include "engine/collision/mesh/concave.h"
#include "engine/collision/primitive/closed_forms.h"

namespace supple {

using Collider = void(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold);

// Those of closed_forms.h. The first gives false where solidSolid must take over.
bool settleInClosedForm(const Shape& first, const Shape& second, Manifold& manifold);
Collider closedForm;
Collider planeMesh;
Collider heightFieldConvex;  // takes a concave mesh as its hull

inline void collideSolids(const Shape& first, const Shape& second, Arena& scratch,
                          Manifold& manifold, SeparatingAxisCache* cache) {
  if (needSurfaces(first, second)) return collideConcave(first, second, scratch, manifold, cache);
  if (const auto closest = closestPoints(first, second, manifold.margin, scratch, cache))
    addPatch(first, second, *closest, manifold);
}

inline void solidSolid(const Shape& first, const Shape& second, Arena& scratch,
                       Manifold& manifold) {
  collideSolids(first, second, scratch, manifold, nullptr);
}

inline void heightFieldSolid(const Shape& field, const Shape& shape, Arena& scratch,
                             Manifold& manifold) {
  if (shape.is_concave) return collideConcave(field, shape, scratch, manifold);
  heightFieldConvex(field, shape, scratch, manifold);
}

// Whether collideWithField takes two geoms, in place of the collider for their types.
inline bool meetAsFields(const Model& m, int first, int second) {
  return m.geom_type[second] == mjGEOM_SDF && (isField(m, first) || isField(m, second));
}
void collideWithField(const Model& m, const WorldData& d, int first, int second,
                      Manifold& manifold);

// Null if these types never collide.
constexpr Collider* colliderFor(int first, int second) {
  if (second < mjGEOM_SPHERE || second > mjGEOM_SDF) return nullptr;
  if (primitives::covers(first, second)) return closedForm;
  if (first == mjGEOM_PLANE) return planeMesh;
  return first == mjGEOM_HFIELD ? heightFieldSolid : solidSolid;
}

}  // namespace supple
