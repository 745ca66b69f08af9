#include "compiler/build/tendon_checks.h"

#include "engine/dynamics/tendon/tendon.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {
namespace {

// At qpos0.
Pose poseOfBody(const Model& m, int body) {
  Pose pose;
  for (; body != kWorld; body = m.body_parentid[body])
    pose = Pose{m.body_pos[body], m.body_quat[body]} * pose;
  return pose;
}

Pose poseOfGeom(const Model& m, int geom) {
  return poseOfBody(m, m.geom_bodyid[geom]) * Pose{m.geom_pos[geom], m.geom_quat[geom]};
}

Vec3d axisOfGeom(const Model& m, int geom) { return poseOfGeom(m, geom).quat * Vec3d::axis(2); }

bool areParallel(const Vec3d& a, const Vec3d& b) {
  constexpr double kMostSine = 1e-3;  // axes that were typed with a few digits
  return norm(cross(a, b)) <= kMostSine;
}

bool isHingeAlong(const Model& m, int joint, const Vec3d& axis) {
  return m.jnt_type[joint] == mjJNT_HINGE &&
         areParallel(poseOfBody(m, m.jnt_bodyid[joint]).quat * m.jnt_axis[joint], axis);
}

double distanceFromAxis(const Model& m, int site, int geom) {
  const Vec3d point = poseOfBody(m, m.site_bodyid[site]) * m.site_pos[site];
  const Vec3d local = poseOfGeom(m, geom).inverse() * point;
  return std::hypot(local.x, local.y);
}

class PathChecker {
 public:
  PathChecker(const Model& m, int tendon)
      : m_(m), first_(m.tendon_adr[tendon]), end_(first_ + m.tendon_num[tendon]) {}

  void checkNeighbors(int w) const {
    if (typeAt(w) == mjWRAP_PULLEY && typeAt(w + 1) != mjWRAP_SITE)
      fail("a site must follow a pulley");
    if (typeAt(w) == mjWRAP_SITE && isEnd(w - 1) && isEnd(w + 1))
      fail("a branch of a tendon needs two sites");
    const auto isPlace = [&](int k) { return typeAt(k) == mjWRAP_SITE || isObstacle(typeAt(k)); };
    if (isObstacle(typeAt(w)) && !(isPlace(w - 1) && isPlace(w + 1)))
      fail("a geom, or a row of cylinders, must be between two sites");
  }

  void checkFriction(int w) const {
    constexpr double kGreatest = mjMAXVAL;
    const double friction = m_.wrap_capstan[w];
    if (!(friction >= 0 && friction <= kGreatest)) fail("capstan must be from 0 to {}", kGreatest);
    if (friction == 0) return;
    if (typeAt(w) == mjWRAP_SPOOL) fail("a spool cannot have capstan friction");
    if (!isObstacle(typeAt(w)) && (typeAt(w) != mjWRAP_SITE || isEnd(w - 1) || isEnd(w + 1)))
      fail("only a geom, or a site between two other objects, can have capstan friction");
  }

  void checkSpool(int w) const {
    const int geom = m_.wrap_objid[w], body = m_.geom_bodyid[geom];
    if (typeAt(w - 1) != mjWRAP_SITE || bodyAt(w - 1) != body)
      fail("a spool must follow its anchor, which is a site in its own body");
    if (distanceFromAxis(m_, m_.wrap_objid[w - 1], geom) < kLeastOffset * m_.geom_size[geom].x)
      fail("the anchor of a spool cannot lie on its axis");
    const int hinge = m_.body_jntadr[body] + m_.body_jntnum[body] - 1;
    if (m_.body_jntnum[body] == 0 || !isHingeAlong(m_, hinge, axisOfGeom(m_, geom)))
      fail("the last joint of a spool's body must be a hinge along the axis of the cylinder");
    for (int k = w + 1; isObstacle(typeAt(k - 1)) && !isEnd(k); k++) {
      forEachDofMoving(m_, bodyAt(k), [&](int dof) {
        if (m_.dof_jntid[dof] == hinge)
          fail("a spool's hinge must not move the idlers and the site that follow it");
      });
    }
  }

  bool isInChain(int w) const {
    return isObstacle(typeAt(w)) && (isObstacle(typeAt(w - 1)) || isObstacle(typeAt(w + 1)));
  }

  void checkIdler(int w) const {
    const int geom = m_.wrap_objid[w], side = static_cast<int>(m_.wrap_prm[w]);
    if (typeAt(w) != mjWRAP_CYLINDER) fail("a sphere must be between two sites");
    if (side < 0) fail("each cylinder in a row needs a sidesite");
    if (distanceFromAxis(m_, side, geom) < m_.geom_size[geom].x)
      fail("the sidesite of a cylinder in a row must be outside it");
    for (int k = w - 1; isObstacle(typeAt(k)); k--) {
      if (m_.wrap_objid[k] == geom) fail("a row of cylinders cannot have one geom twice");
    }
    if (isObstacle(typeAt(w - 1))) checkStayParallel(m_.wrap_objid[w - 1], geom);
  }

 private:
  static constexpr double kLeastOffset = 1e-9;  // as a share of the radius

  int typeAt(int w) const { return w < first_ || w >= end_ ? mjWRAP_NONE : m_.wrap_type[w]; }
  bool isEnd(int w) const { return typeAt(w) == mjWRAP_NONE || typeAt(w) == mjWRAP_PULLEY; }
  int bodyAt(int w) const {
    return (isObstacle(typeAt(w)) ? m_.geom_bodyid : m_.site_bodyid)[m_.wrap_objid[w]];
  }

  void checkStayParallel(int first, int second) const {
    const Vec3d axis = axisOfGeom(m_, first);
    if (!areParallel(axis, axisOfGeom(m_, second)))
      fail("cylinders in a row must have parallel axes");
    for (int a = m_.geom_bodyid[first], b = m_.geom_bodyid[second]; a != b;) {
      int& deeper = a > b ? a : b;
      if (m_.body_mocapid[deeper] >= 0) fail("a mocap body cannot lie between cylinders in a row");
      for (int j : jointsOf(m_, deeper)) {
        if (m_.jnt_type[j] != mjJNT_SLIDE && !isHingeAlong(m_, j, axis))
          fail("the joints between cylinders in a row must be slides, or hinges along their axes");
      }
      deeper = m_.body_parentid[deeper];
    }
  }

  const Model& m_;
  const int first_, end_;
};

}  // namespace

void checkPathObject(const Build& build, const Tendon& tendon, int i) {
  const Model& m = build.m;
  const PathChecker path(m, tendon.id);
  const int w = m.tendon_adr[tendon.id] + i;
  path.checkNeighbors(w);
  path.checkFriction(w);
  if (isObstacle(m.wrap_type[w]) && tendon.armature > 0)
    fail("a tendon with armature cannot wrap a geom");
  if (m.wrap_type[w] == mjWRAP_SPOOL) {
    path.checkSpool(w);
  } else if (path.isInChain(w)) {
    path.checkIdler(w);
  }
}

void checkCapstan(const Build& build, const Tendon& tendon) {
  if (build.m.tendon_capnum[tendon.id] > mjMAXCAPBEND)
    fail("at most {} of its bends can have capstan friction", mjMAXCAPBEND);
  if (std::ranges::count(tendon.path, mjWRAP_PULLEY, &PathObject::type) > 0)
    fail("a tendon with capstan friction cannot have a pulley");
  const bool driven = std::ranges::any_of(build.all<Actuator>(), [&](const Actuator* actuator) {
    return actuator->trntype == mjTRN_TENDON && *actuator->target == tendon.name;
  });
  if (!driven && std::ranges::all_of(tendon.stiffness, [](double k) { return k == 0; }))
    fail("capstan friction needs stiffness or an actuator, since a limit's tension does not count");
}

}  // namespace supple
