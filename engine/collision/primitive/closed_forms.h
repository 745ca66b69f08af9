// The colliders of primitives that need no general search, for one world or for lanes.
#pragma once

#include "engine/collision/primitive/box_box.h"
#include "engine/collision/primitive/box_face.h"
#include "engine/collision/primitive/capsule_box.h"
#include "engine/data/quirks.h"
#include "engine/data/view.h"

namespace supple::primitives {

// The types are in the order of mjtGeom.
constexpr bool covers(int first_type, int second_type) {
  if (second_type < mjGEOM_SPHERE || second_type > mjGEOM_BOX) return false;
  switch (first_type) {
    case mjGEOM_PLANE: return true;
    case mjGEOM_HFIELD: return false;
    case mjGEOM_SPHERE: return true;
    case mjGEOM_CAPSULE: return second_type != mjGEOM_CYLINDER;
    default: return second_type == mjGEOM_BOX;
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

// What a model asks of the colliders.
struct Manner {
  static Manner of(const Model& m) {
    return {!disabled(m, mjDSBL_MULTICCD), !hasQuirk(m.opt, quirk::kCoarseEllipsoidDepth)};
  }

  bool patches = true;  // otherwise a cylinder touches a box at one point
  bool exact_ellipsoids = true;
};

// For types that are covered. Gives the worlds that it leaves open, for convex/convex.h.
template <class Posed, class T = decltype(Posed::pos.x)>
MaskOf<T> collide(int first_type, const Posed& a, int second_type, const Posed& b, Manner manner,
                  auto& manifold) {
  const MaskOf<T> all = everywhere<T>(true);
  if (first_type != mjGEOM_PLANE && second_type == mjGEOM_ELLIPSOID) {
    if (!manner.exact_ellipsoids) return all;
    const Vec3<T> core{0.0, 0.0, first_type == mjGEOM_CAPSULE ? a.size.y : T(0.0)};
    return EllipsoidSearch<Posed>(b, a, core, a.size.x).collide(all, false, manifold);
  }
  switch (first_type) {
    case mjGEOM_PLANE: collideWithPlane(a, second_type, b, manifold); break;
    case mjGEOM_SPHERE: collideWithSphere(a, second_type, b, manifold); break;
    case mjGEOM_CAPSULE:
      if (second_type == mjGEOM_BOX) return capsuleBox(a, b, manifold);
      capsuleCapsule(a, b, manifold);
      break;
    case mjGEOM_ELLIPSOID: return manner.exact_ellipsoids ? ellipsoidBox(a, b, manifold) : all;
    case mjGEOM_CYLINDER: return cylinderBox(a, b, manner.patches, manifold);
    default: BoxPair<Posed>(a, b).collide(manifold);
  }
  return !all;
}

}  // namespace supple::primitives
