// The small lengths by which hard and speculative contacts look ahead and give way.
#pragma once

#include "engine/collision/shape/shape.h"
#include "engine/data/extensions.h"

namespace supple {

// A rigid contact rests at no depth at all, so it would come and go with rounding. It is listed
// within this much more than its margin: twice what a body falls in a step.
// `own` is parameters(m, d).
template <class Own, class T = decltype(Own().opt.timestep)>
T skin(const Model& m, const Own& own) {
  constexpr double kLeastSkin = 1e-5;  // m, for models without gravity
  if (!needs(m, kLookahead)) return 0.0;
  if (disabled(m, mjDSBL_GRAVITY)) return kLeastSkin;
  return kLeastSkin + 2.0 * norm(Vec3<T>::load(own.opt.gravity)) * square(own.opt.timestep);
}

inline double skin(const Model& m) { return skin(m, m); }

// Whether a sweep made this contact, for geoms that are still apart.
inline bool isSpeculative(const mjContact& contact) { return !isZero(Vec3d::load(contact.span)); }

// Where a contact pushes one of its sides.
inline Vec3d pointOn(const mjContact& contact, int side) {
  return Vec3d::load(contact.pos) + Vec3d::load(contact.span) * (side - 0.5);
}

// Half the thickness of a concave mesh's walls. Other geoms have none to bound them.
inline double halfWall(const Model& m, int geom) {
  return isConcave(m, geom) ? 0.5 * m.mesh_thickness[m.geom_dataid[geom]] : INFINITY;
}

// The same, as it counts against another geom.
inline double halfWall(const Model& m, int geom, int other) {
  return m.geom_type[other] == mjGEOM_PLANE || meetAsHulls(m, geom, other) ? INFINITY
                                                                           : halfWall(m, geom);
}

// Half a geom's least width, against another. Planes and terrain count as sheets.
inline double halfThickness(const Model& m, int geom, int other) {
  const Vec3d size = m.geom_size[geom];
  switch (m.geom_type[geom]) {
    case mjGEOM_PLANE:
    case mjGEOM_HFIELD: return 0;
    case mjGEOM_SPHERE:
    case mjGEOM_CAPSULE: return size.x;
    case mjGEOM_CYLINDER: return min(size.x, size.y);
    case mjGEOM_ELLIPSOID:
    case mjGEOM_BOX: return -largest(-size);
    default:
      return min(-largest(-Vec3d::load(m.geom_aabb[geom].data() + 3)), halfWall(m, geom, other));
  }
}

// How far two geoms may sink into each other under the flag speculative.
template <Scalar T>
struct CushionOf {
  // Lengths that the eye does not notice, in m, and a speed that leaves time to react, in m/s.
  static constexpr double kMostSlack = 5e-4;
  static constexpr double kRigidSlack = 2e-5;
  static constexpr double kFastestSinking = 0.05;
  static constexpr double kDeepestShare = 0.2;  // of the thickness

  CushionOf(const Model& m, int geom1, int geom2)
      : CushionOf(halfThickness(m, geom1, geom2) + halfThickness(m, geom2, geom1), m.opt.timestep,
                  needs(m, kRigidRows)) {}
  CushionOf(T thickness, T timestep, bool rigid)
      : thickness(thickness),
        depth(kDeepestShare * thickness),
        slack(min(depth, rigid ? kRigidSlack : kMostSlack)),
        speed(min(kFastestSinking, 0.5 * slack / timestep)) {}

  T thickness;  // at this depth they would come out on the other side
  T depth;      // the most, under any load
  T slack;      // a step that goes no deeper than this needs no speculative contact
  T speed;      // the fastest
};

using Cushion = CushionOf<double>;

}  // namespace supple
