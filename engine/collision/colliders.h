// The colliders. The first shape's type is never later in mjtGeom than the second's.
#pragma once

#include "engine/collision/manifold.h"
#include "engine/collision/primitive/closed_forms.h"
#include "engine/data/workspace.h"

namespace supple {

using Collider = void(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold);

// Those of closed_forms.h. The first gives false where convexConvex must take over.
bool settleInClosedForm(const Shape& first, const Shape& second, Manifold& manifold);
Collider closedForm;
Collider planeMesh;
Collider convexConvex;
Collider heightFieldConvex;

// The second geom is of type sdf.
void collideWithField(const Model& m, const WorldData& d, int first, int second,
                      Manifold& manifold);

// Null if these types never collide, or if collideWithField takes them.
constexpr Collider* colliderFor(int first, int second) {
  if (second < mjGEOM_SPHERE || second > mjGEOM_MESH) return nullptr;
  if (primitives::covers(first, second)) return closedForm;
  if (first == mjGEOM_PLANE) return planeMesh;
  return first == mjGEOM_HFIELD ? heightFieldConvex : convexConvex;
}

}  // namespace supple
