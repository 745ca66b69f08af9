// Bodies, joints, dofs and kinematic trees.
#include "compiler/build/build.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

void storeBody(Build& build, const Body& body) {
  Model& m = build.m;
  const Placement& placed = build.placements.at(&body);
  const int b = body.id;
  m.body_parentid[b] = placed.body ? placed.body->id : kWorld;
  m.body_pos[b] = placed.pose.pos;
  m.body_quat[b] = placed.pose.quat;
  m.body_mass[b] = placed.mass.mass;
  m.body_inertia[b] = placed.mass.moments;
  m.body_ipos[b] = placed.mass.frame.pos;
  m.body_iquat[b] = placed.mass.frame.quat;
  m.body_mocapid[b] = body.mocap ? static_cast<int>(m.nmocap++) : -1;
  m.body_jntadr[b] = m.body_dofadr[b] = m.body_geomadr[b] = m.body_bvhadr[b] = -1;
  m.body_plugin[b] = instanceId(build, body.plugin, mjPLUGIN_PASSIVE);
}

void storeLimits(Build& build, const Joint& joint) {
  Model& m = build.m;
  const bool scalar = dofCount(joint.type) == 1;
  // A free joint has no limit, and a ball may be limited to no turn at all.
  const bool locked = joint.type == mjJNT_BALL && joint.limited == mjLIMITED_TRUE;
  const bool limited = locked || (joint.type != mjJNT_FREE &&
                                  resolveLimit(joint, joint.limited, joint.range, "range"));
  if (limited && joint.type == mjJNT_BALL && joint.range[0] != 0)
    fail("the range of a ball joint starts at 0");
  m.jnt_limited[joint.id] = limited;
  m.jnt_actfrclimited[joint.id] =
      scalar && resolveLimit(joint, joint.actfrclimited, joint.actfrcrange, "actuatorfrcrange");
  // A range that does not apply keeps its units, as in MuJoCo.
  const double unit = limited && joint.type != mjJNT_SLIDE ? angleUnit(joint.origin->compiler) : 1;
  storeAttributes<mjsJoint>(attributesOf<mjsJoint>(), joint, *raw(m), joint.id, unit);
}

void storeReference(Model& m, const Joint& joint, int body) {
  const int q = m.jnt_qposadr[joint.id];
  const double unit = joint.type == mjJNT_HINGE ? angleUnit(joint.origin->compiler) : 1;
  for (double* pose : {m.qpos0, m.qpos_spring}) {
    if (joint.type == mjJNT_FREE) {
      m.body_pos[body].store(pose + q);
      m.body_quat[body].store(pose + q + 3);
    } else {
      pose[q] =
          joint.type == mjJNT_BALL ? 1 : unit * (pose == m.qpos0 ? joint.ref : joint.springref);
    }
  }
}

// A free joint has one value for all its dofs, which differ in dimension.
void scaleFreeDofs(Model& m, int first, const Scale& scale) {
  for (int k : upTo(6)) {
    const Coordinate q = k < 3 ? scale.translation() : scale.rotation();
    const int i = first + k;
    m.dof_armature[i] *= q.force / q.unit;
    m.dof_damping[i] *= q.force / q.unit;
    m.dof_frictionloss[i] *= q.force;
    for (int n : upTo(mjNPOLY)) m.dof_dampingpoly[i][n] *= q.force / std::pow(q.unit, n + 2);
  }
}

// The rest point of a spring that yields is part of the state.
void storeYield(Build& build, const Joint& joint) {
  if (!(joint.springyield >= 0)) fail("springyield must not be negative");
  if (joint.springyield == 0) return;
  if (joint.type == mjJNT_FREE) fail("a free joint cannot have springyield");
  const double unit = joint.type == mjJNT_SLIDE ? 1 : angleUnit(joint.origin->compiler);
  build.m.jnt_springyield[joint.id] = unit * joint.springyield;
  build.m.jnt_plasticadr[joint.id] =
      build.draft.extend(&mjModel::nplastic, positionCount(joint.type));
}

void storeJoint(Build& build, const Joint& joint) {
  Model& m = build.m;
  const Placement& placed = build.placements.at(&joint);
  const int j = joint.id, b = m.jnt_bodyid[j] = placed.body->id;
  if (b == kWorld) fail("the world cannot have a joint");
  if (joint.type == mjJNT_FREE && m.body_parentid[b] != kWorld)
    fail("only a child of the world can have a free joint");
  for (int earlier : jointsOf(m, b)) {
    if (m.jnt_type[earlier] == mjJNT_BALL && joint.type != mjJNT_SLIDE)
      fail("no joint that turns can follow a ball joint");
  }
  if (m.body_jntnum[b]++ == 0) {
    m.body_jntadr[b] = j;
    m.body_dofadr[b] = m.jnt_dofadr[j];
  }
  m.body_dofnum[b] += dofCount(joint.type);
  if (m.body_dofnum[b] > 6) fail("its body has more than 6 degrees of freedom");

  m.jnt_axis[j] = dofCount(joint.type) == 1
                      ? placed.pose.quat * directionOf(Vec3d::load(joint.axis), "axis")
                      : Vec3d::axis(2);
  m.jnt_pos[j] = joint.type == mjJNT_FREE ? Vec3d{} : placed.pose * Vec3d::load(joint.pos);
  storePolynomial(joint.stiffness, m.jnt_stiffness[j], m.jnt_stiffnesspoly[j]);
  storeLimits(build, joint);
  storeYield(build, joint);
  storeReference(m, joint, b);

  for (int i : run(m.jnt_dofadr[j], dofCount(joint.type))) {
    m.dof_bodyid[i] = b;
    m.dof_jntid[i] = j;
    m.dof_armature[i] = joint.armature;
    m.dof_frictionloss[i] = joint.frictionloss;
    storePolynomial(joint.damping, m.dof_damping[i], m.dof_dampingpoly[i]);
    std::ranges::copy(joint.solref_friction, m.dof_solref[i].begin());
    std::ranges::copy(joint.solimp_friction, m.dof_solimp[i].begin());
  }
  if (joint.type == mjJNT_FREE && !hasQuirk(build.spec.option, quirk::kScalingOverlooks))
    scaleFreeDofs(m, m.jnt_dofadr[j], build.scaling->scales().around(joint));
}

void storeJoints(Build& build) {
  Model& m = build.m;
  build.draft.setCount(&mjModel::njnt, build.all<Joint>().size());
  int positions = 0, dofs = 0;
  for (const Joint* joint : build.all<Joint>()) {
    m.jnt_qposadr[joint->id] = std::exchange(positions, positions + positionCount(joint->type));
    m.jnt_dofadr[joint->id] = std::exchange(dofs, dofs + dofCount(joint->type));
  }
  build.draft.setCount(&mjModel::nq, positions);
  build.draft.setCount(&mjModel::nv, dofs);
  build.each<Joint>([&](Joint& joint) { storeJoint(build, joint); });
}

// A tree starts at each body that has dofs and no moving ancestor.
void linkBodies(Build& build) {
  Model& m = build.m;
  m.body_treeid[kWorld] = -1;
  int trees = 0;
  build.each<Body>([&](Body& body) {
    const int b = body.id, parent = m.body_parentid[b];
    if (b == kWorld) return;
    if (body.mocap && (parent != kWorld || m.body_jntnum[b]))
      fail("a mocap body must be a child of the world, with no joint");
    m.body_rootid[b] = parent == kWorld ? b : m.body_rootid[parent];
    m.body_weldid[b] = body.mocap || m.body_jntnum[b] ? b : m.body_weldid[parent];
    const bool starts_tree = m.body_treeid[parent] < 0 && m.body_dofnum[b];
    m.body_treeid[b] = starts_tree ? trees++ : m.body_treeid[parent];
    if (body.sleep != mjSLEEP_AUTO && !starts_tree)
      fail("sleep can be set only on the first moving body of a tree");
    for (int i : dofsOf(m, b)) {
      m.dof_parentid[i] = i == m.body_dofadr[b] ? lastDof(m, parent) : i - 1;
      m.dof_treeid[i] = m.body_treeid[b];
    }
  });
  build.draft.setCount(&mjModel::ntree, trees);
  for (int b : rootToLeaves(m)) {
    const int tree = m.body_treeid[b];
    if (tree < 0) continue;
    if (m.tree_bodynum[tree]++ == 0) {
      m.tree_bodyadr[tree] = b;
      m.tree_dofadr[tree] = m.body_dofadr[b];
    }
    m.tree_dofnum[tree] += m.body_dofnum[b];
  }
}

void checkMovingMass(Build& build) {
  const Model& m = build.m;
  std::vector<bool> has_mass(m.nbody);
  for (int b : rootToLeaves(m)) {
    if (m.body_mass[b] >= mjMINVAL && -largest(-m.body_inertia[b]) >= mjMINVAL)
      has_mass[m.body_weldid[b]] = true;
  }
  build.each<Body>([&](Body& body) {
    if (m.body_dofnum[body.id] && !has_mass[body.id])
      fail(
          "it moves but has no mass or inertia: give it a geom or an <inertial>, or set boundmass "
          "and boundinertia");
  });
}

}  // namespace

void storeBodies(Build& build) {
  build.storePlain<Body>(&mjModel::nbody);
  build.each<Body>([&](Body& body) { storeBody(build, body); });
  storeJoints(build);
  linkBodies(build);
  checkMovingMass(build);
}

}  // namespace supple
