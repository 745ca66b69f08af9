// Dragging a body with the mouse.
#include <vector>

#include "engine/base/error.h"
#include "generated/api.h"
#include "viewer/scene/camera.h"

namespace supple {
namespace viewer {
namespace {

bool hasSelection(const mjModel& m, const mjvPerturb& perturb) {
  return perturb.select > 0 && perturb.select < m.nbody;
}

Pose inertialOffset(const mjModel& m, int body) {
  return {vectorAt(m.body_ipos, body), quatAt(m.body_iquat, body)};
}

Quatd principalAxes(const mjModel& m, const mjData& d, int body) {
  return quatAt(d.xquat, body) * quatAt(m.body_iquat, body);
}

Vec3d grabbedPoint(const mjData& d, const mjvPerturb& perturb) {
  return bodyPose(d, perturb.select) * vectorAt(perturb.localpos);
}

// The mean over three directions of the mass felt at a point: 3 / trace(J M^-1 J').
double massAt(const mjModel& m, mjData& d, int body, const Vec3d& point) {
  if (m.nv == 0) return 1;
  std::vector<double> jacobian(3 * m.nv), response(3 * m.nv);
  api::mj_jac(&m, &d, jacobian.data(), nullptr, &point.x, body);
  api::mj_solveM(&m, &d, response.data(), jacobian.data(), 3);
  double trace = 0;
  for (int i : upTo(3 * m.nv)) trace += jacobian[i] * response[i];
  return trace > mjMINVAL ? 3 / trace : 1;
}

void turnTarget(const mjModel& m, const mjData& d, const Vec3d& turn, mjvPerturb& perturb) {
  // Past a quarter turn from the body, the spring could flip to pulling the other way round.
  const Quatd current = principalAxes(m, d, perturb.select);
  const Vec3d lead = rotationBetween(current, fromRotationVector(turn) * quatAt(perturb.refquat));
  const double share = std::min(1.0, kPi / 2 / max(norm(lead), mjMINVAL));
  normalized(current * fromRotationVector(lead * share)).store(perturb.refquat);
}

}  // namespace
}  // namespace viewer

using namespace viewer;

void api::mjv_initPerturb(const mjModel* m, mjData* d, const mjvScene* scn, mjvPerturb* pert) {
  if (!hasSelection(*m, *pert)) return;
  const Vec3d point = grabbedPoint(*d, *pert);
  point.store(pert->refselpos);
  vectorAt(d->xipos, pert->select).store(pert->refpos);
  principalAxes(*m, *d, pert->select).store(pert->refquat);
  pert->localmass = massAt(*m, *d, pert->select, point);

  const Eye eye = eyeInModel(*scn);
  const double depth = scn->camera[0].orthographic ? 1 : dot(point - eye.pos, eye.forward);
  pert->scale = api::mjv_frustumHeight(scn) * depth;
}

void api::mjv_movePerturb(const mjModel* m, const mjData* d, int action, mjtNum reldx, mjtNum reldy,
                          const mjvScene* scn, mjvPerturb* pert) {
  if (!hasSelection(*m, *pert)) return;
  const Vec3d forward = eyeInModel(*scn).forward;
  const auto shift = [&](const Vec3d& by) {
    for (double* target : {pert->refpos, pert->refselpos}) (vectorAt(target) + by).store(target);
  };
  switch (action) {
    case mjMOUSE_NONE:
    case mjMOUSE_ZOOM: break;
    case mjMOUSE_ROTATE_V:
    case mjMOUSE_ROTATE_H:
      turnTarget(*m, *d, dragRotation(action, reldx, reldy, forward) * (2 * kPi), *pert);
      break;
    case mjMOUSE_MOVE_V:
    case mjMOUSE_MOVE_H:
      shift(dragDisplacement(action, reldx, reldy, forward) * pert->scale);
      break;
    case mjMOUSE_MOVE_V_REL:
    case mjMOUSE_MOVE_H_REL: {
      const Vec3d along =
          matrixAt(d->xmat, pert->select) * dragDisplacement(action, reldx, reldy, Vec3d::axis(0));
      shift(along * -pert->scale);
      break;
    }
    default: fail("mouse action {} cannot move a body", action);
  }
}

void api::mjv_applyPerturbPose(const mjModel* m, mjData* d, const mjvPerturb* pert,
                               int flg_paused) {
  if (!hasSelection(*m, *pert) || !(pert->active | pert->active2)) return;
  const int body = pert->select, root = m->body_rootid[body];
  const Pose target =
      Pose{vectorAt(pert->refpos), quatAt(pert->refquat)} * inertialOffset(*m, body).inverse();

  if (const int mocap = m->body_mocapid[body]; mocap >= 0) {
    target.pos.store(d->mocap_pos + 3 * mocap);
    target.quat.store(d->mocap_quat + 4 * mocap);
  } else if (flg_paused && m->body_jntnum[root] == 1 &&
             m->jnt_type[m->body_jntadr[root]] == mjJNT_FREE) {
    // The whole tree moves as one.
    const Pose moved = target * bodyPose(*d, body).inverse() * bodyPose(*d, root);
    double* qpos = d->qpos + m->jnt_qposadr[m->body_jntadr[root]];
    moved.pos.store(qpos);
    moved.quat.store(qpos + 3);
  }
}

void api::mjv_applyPerturbForce(const mjModel* m, mjData* d, const mjvPerturb* pert) {
  const int active = pert->active | pert->active2, body = pert->select;
  if (!hasSelection(*m, *pert) || !active) return;
  double velocity[6];
  api::mj_objectVelocity(m, d, mjOBJ_BODY, body, velocity, 0);
  const Vec3d spin = vectorAt(velocity);
  const double mobility = m->body_invweight0[2 * body + 1];
  const double inertia = mobility > 0 ? 1 / max(mobility, mjMINVAL) : 1;
  const double stiffness = m->vis.map.stiffness, twist_stiffness = m->vis.map.stiffnessrot;
  const double spin_damping = sqrt(twist_stiffness) * inertia;
  double* wrench = d->xfrc_applied + 6 * body;

  if (active & mjPERT_TRANSLATE) {
    const Vec3d point = grabbedPoint(*d, *pert), lever = point - vectorAt(d->xipos, body);
    const Vec3d stretch = vectorAt(pert->refselpos) - point;
    const Vec3d point_velocity = vectorAt(velocity, 1) + cross(spin, lever);
    const Vec3d force = (stretch * stiffness - point_velocity * sqrt(stiffness)) * pert->localmass;
    // A body that hangs from the spring would spin about it for ever.
    const Vec3d axis = normalized(stretch);
    force.store(wrench);
    (cross(lever, force) - axis * (spin_damping * dot(axis, spin))).store(wrench + 3);
  }
  if (active & mjPERT_ROTATE) {
    const Vec3d error =
        toRotationVector(quatAt(pert->refquat) * principalAxes(*m, *d, body).inverse());
    (error * (twist_stiffness * inertia) - spin * spin_damping).store(wrench + 3);
  }
}

}  // namespace supple
