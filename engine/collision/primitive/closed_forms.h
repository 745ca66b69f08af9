// The colliders that need no search, for one world or for lanes.
#pragma once

#include "engine/collision/primitive/box_box.h"
#include "engine/collision/primitive/box_face.h"
#include "engine/collision/primitive/capsule_box.h"

namespace supple::primitives {

// The types are in the order of mjtGeom.
constexpr bool covers(int first_type, int second_type) {
  if (second_type < mjGEOM_SPHERE || second_type > mjGEOM_BOX) return false;
  switch (first_type) {
    case mjGEOM_PLANE: return true;
    case mjGEOM_HFIELD: return false;
    case mjGEOM_SPHERE: return second_type != mjGEOM_ELLIPSOID;
    default: return second_type == mjGEOM_BOX || second_type == mjGEOM_CAPSULE;
  }
}

template <class Posed>
void collideWithPlane(const Posed& plane, int type, const Posed& other, auto& manifold) {
  switch (type) {
    case mjGEOM_SPHERE: return planeSphere(plane, other, manifold);
    case mjGEOM_CAPSULE: return planeCapsule(plane, other, manifold);
    case mjGEOM_CYLINDER: return planeCylinder(plane, other, manifold);
    case mjGEOM_BOX: return planeBox(plane, other, manifold);
    default: return planeEllipsoid(plane, other, manifold);
  }
}

template <class Posed>
void collideWithSphere(const Posed& sphere, int type, const Posed& other, auto& manifold) {
  switch (type) {
    case mjGEOM_SPHERE: return sphereSphere(sphere, other, manifold);
    case mjGEOM_CAPSULE: return sphereCapsule(sphere, other, manifold);
    case mjGEOM_CYLINDER: return sphereCylinder(sphere, other, manifold);
    default: return sphereBox(sphere, other, manifold);
  }
}

// For types that are covered. Gives the worlds that it leaves open, for convex/convex.h. Without
// `patches`, a cylinder touches a box at one point.
template <class Posed, class T = decltype(Posed::pos.x)>
MaskOf<T> collide(int first_type, const Posed& a, int second_type, const Posed& b, bool patches,
                  auto& manifold) {
  switch (first_type) {
    case mjGEOM_PLANE: collideWithPlane(a, second_type, b, manifold); break;
    case mjGEOM_SPHERE: collideWithSphere(a, second_type, b, manifold); break;
    case mjGEOM_CAPSULE:
      if (second_type == mjGEOM_BOX) return capsuleBox(a, b, manifold);
      capsuleCapsule(a, b, manifold);
      break;
    case mjGEOM_ELLIPSOID: return ellipsoidBox(a, b, manifold);
    case mjGEOM_CYLINDER: return cylinderBox(a, b, patches, manifold);
    default: BoxPair<Posed>(a, b).collide(manifold);
  }
  return everywhere<T>(false);
}

}  // namespace supple::primitives
