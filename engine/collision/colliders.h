// The colliders. The first shape's type is never later in mjtGeom than the second's.
#pragma once

#include "engine/collision/touch.h"
#include "engine/data/workspace.h"

namespace supple {

using Collider = void(const Shape& first, const Shape& second, Arena& scratch, Touches& touches);

Collider closedForm;  // those of primitives.h
Collider planeMesh, capsuleBox, boxBox;
Collider convexConvex;
Collider heightFieldConvex;

// The second geom is of type sdf.
void collideWithField(const Model& m, const State& d, int first, int second, Touches& touches);

// Null if these types never collide, or if collideWithField takes them.
constexpr Collider* colliderFor(int first, int second) {
  struct Entry {
    int first, second;
    Collider* collider;
  };
  constexpr Entry kClosedForms[] = {
      {mjGEOM_PLANE, mjGEOM_SPHERE, closedForm},
      {mjGEOM_PLANE, mjGEOM_CAPSULE, closedForm},
      {mjGEOM_PLANE, mjGEOM_ELLIPSOID, closedForm},
      {mjGEOM_PLANE, mjGEOM_CYLINDER, closedForm},
      {mjGEOM_PLANE, mjGEOM_BOX, closedForm},
      {mjGEOM_PLANE, mjGEOM_MESH, planeMesh},
      {mjGEOM_SPHERE, mjGEOM_SPHERE, closedForm},
      {mjGEOM_SPHERE, mjGEOM_CAPSULE, closedForm},
      {mjGEOM_SPHERE, mjGEOM_CYLINDER, closedForm},
      {mjGEOM_SPHERE, mjGEOM_BOX, closedForm},
      {mjGEOM_CAPSULE, mjGEOM_CAPSULE, closedForm},
      {mjGEOM_CAPSULE, mjGEOM_BOX, capsuleBox},
      {mjGEOM_BOX, mjGEOM_BOX, boxBox},
  };
  if (second < mjGEOM_SPHERE || second > mjGEOM_MESH) return nullptr;
  for (const Entry& entry : kClosedForms) {
    if (entry.first == first && entry.second == second) return entry.collider;
  }
  return first == mjGEOM_HFIELD ? heightFieldConvex : convexConvex;
}

}  // namespace supple
