// The small lengths by which hard and speculative contacts look ahead and give way.
#pragma once

#include "engine/data/view.h"

namespace supple {

// A hard contact rests at no depth at all, so it would come and go with rounding. It is kept within
// this much more than its margin: twice what a body falls in a step.
inline double skin(const Model& m) {
  return enabled(m, mjENBL_HARD) ? 1e-5 + 2 * norm(gravity(m)) * square(m.opt.timestep) : 0;
}

// Likewise a hard limit, which is near when it may be reached in this step.
inline double limitLookahead(const Model& m, double speed) {
  constexpr double kAcceleration = 500;
  return m.opt.timestep * (2 * speed + kAcceleration * m.opt.timestep);
}

// Whether a sweep made this contact, for geoms that are still apart.
inline bool isSpeculative(const mjContact& contact) { return !isZero(Vec3d::load(contact.span)); }

// Where a contact pushes one of its sides.
inline Vec3d pointOn(const mjContact& contact, int side) {
  return Vec3d::load(contact.pos) + Vec3d::load(contact.span) * (side - 0.5);
}

// Half a geom's least width. Planes and terrain count as sheets.
inline double halfThickness(const Model& m, int geom) {
  const Vec3d size = m.geom_size[geom];
  switch (m.geom_type[geom]) {
    case mjGEOM_PLANE:
    case mjGEOM_HFIELD: return 0;
    case mjGEOM_SPHERE:
    case mjGEOM_CAPSULE: return size.x;
    case mjGEOM_CYLINDER: return min(size.x, size.y);
    case mjGEOM_ELLIPSOID:
    case mjGEOM_BOX: return -largest(-size);
    default: return -largest(-Vec3d::load(m.geom_aabb[geom].data() + 3));
  }
}

// How far two geoms may sink into each other under the flag speculative.
struct Cushion {
  static constexpr double kMostSlack = 5e-4, kHardSlack = 2e-5, kFastestSinking = 0.05;

  Cushion(const Model& m, int geom1, int geom2)
      : thickness(halfThickness(m, geom1) + halfThickness(m, geom2)),
        depth(0.2 * thickness),
        slack(min(depth, enabled(m, mjENBL_HARD) ? kHardSlack : kMostSlack)),
        speed(min(kFastestSinking, 0.5 * slack / m.opt.timestep)) {}

  double thickness;  // at this depth they would come out on the other side
  double depth;      // the most, under any load
  double slack;      // a step that goes no deeper than this needs no speculative contact
  double speed;      // the fastest
};

}  // namespace supple
