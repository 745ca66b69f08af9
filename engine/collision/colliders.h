// The colliders. The first shape's type is never later in mjtGeom than the second's.
#pragma once

#include "engine/collision/touch.h"
#include "engine/data/workspace.h"

namespace supple {

using Collider = void(const Shape& first, const Shape& second, Arena& scratch, Touches& touches);

Collider planeSmooth, planeCapsule, planeCylinder, planeBox, planeMesh;
Collider sphereSphere, sphereCapsule, sphereCylinder, capsuleCapsule;
Collider sphereBox, capsuleBox, boxBox;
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
      {mjGEOM_PLANE, mjGEOM_SPHERE, planeSmooth},
      {mjGEOM_PLANE, mjGEOM_CAPSULE, planeCapsule},
      {mjGEOM_PLANE, mjGEOM_ELLIPSOID, planeSmooth},
      {mjGEOM_PLANE, mjGEOM_CYLINDER, planeCylinder},
      {mjGEOM_PLANE, mjGEOM_BOX, planeBox},
      {mjGEOM_PLANE, mjGEOM_MESH, planeMesh},
      {mjGEOM_SPHERE, mjGEOM_SPHERE, sphereSphere},
      {mjGEOM_SPHERE, mjGEOM_CAPSULE, sphereCapsule},
      {mjGEOM_SPHERE, mjGEOM_CYLINDER, sphereCylinder},
      {mjGEOM_SPHERE, mjGEOM_BOX, sphereBox},
      {mjGEOM_CAPSULE, mjGEOM_CAPSULE, capsuleCapsule},
      {mjGEOM_CAPSULE, mjGEOM_BOX, capsuleBox},
      {mjGEOM_BOX, mjGEOM_BOX, boxBox},
  };
  if (second < mjGEOM_SPHERE || second > mjGEOM_MESH) return nullptr;
  for (const Entry& entry : kClosedForms) {
    if (entry.first == first && entry.second == second) return entry.collider;
  }
  return first == mjGEOM_HFIELD ? heightFieldConvex : convexConvex;
}

// The nearest points of two segments, as distances from their centers along unit axes.
struct SegmentPair {
  double first, second;
};
inline SegmentPair nearestOnSegments(const Vec3d& offset, const Vec3d& axis1, double half1,
                                     const Vec3d& axis2, double half2) {
  const double cosine = dot(axis1, axis2), along1 = dot(axis1, offset),
               along2 = -dot(axis2, offset);
  const double free = (along1 + cosine * along2) / max(1 - cosine * cosine, 1e-14);
  const double second = clamp(along2 + cosine * clamp(free, -half1, half1), -half2, half2);
  return {clamp(along1 + cosine * second, -half1, half1), second};
}

}  // namespace supple
