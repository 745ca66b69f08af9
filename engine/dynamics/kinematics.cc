#include "engine/dynamics/kinematics.h"

#include "engine/data/parameters.h"
#include "engine/data/sleep.h"
#include "engine/data/workspace.h"
#include "engine/math/pack.h"

namespace supple {
namespace {

// Sines and cosines of half of each joint's travel. One world fills the lanes with its joints.
template <Scalar T>
struct HalfAngles {
  T *sine, *cosine;

  HalfAngles(const Model& m, const Data<T>& d, Scratch& scratch)
      : sine(scratch.array<T>(m.njnt + Pack::kLanes)),
        cosine(scratch.array<T>(m.njnt + Pack::kLanes)) {
    for (int j : upTo(m.njnt)) {
      const int q = m.jnt_qposadr[j];
      sine[j] =
          m.jnt_type[j] == mjJNT_HINGE ? 0.5 * (d.qpos[q] - parameters(m, d).qpos0[q]) : T(0.0);
    }
    if constexpr (kOneWorld<T>) {
      std::fill_n(sine + m.njnt, Pack::kLanes, 0.0);
      for (int j = 0; j < m.njnt; j += Pack::kLanes) {
        Pack s, c;
        sinCos(Pack::load(sine + j), s, c);
        s.store(sine + j), c.store(cosine + j);
      }
    } else {
      for (int j : upTo(m.njnt)) sinCos(sine[j], sine[j], cosine[j]);
    }
  }
};

// Moves a body's frame through one of its joints.
template <Scalar T>
[[gnu::always_inline]] inline void applyJoint(const Model& m, Data<T>& d, const HalfAngles<T>& half,
                                              int j, Vec3<T>& pos, Quat<T>& quat) {
  const int type = m.jnt_type[j], q = m.jnt_qposadr[j];
  if (type == mjJNT_FREE) {
    d.xanchor[j] = pos = Vec3<T>::load(d.qpos + q);
    d.xaxis[j] = m.jnt_axis[j];
    quat = normalized(Quat<T>::load(d.qpos + q + 3));
    return;
  }
  const bool centered = isZero(m.jnt_pos[j]);
  const Vec3<T> anchor = centered ? pos : pos + quat * m.jnt_pos[j];
  const Vec3<T> axis = quat * m.jnt_axis[j];
  d.xanchor[j] = anchor;
  d.xaxis[j] = axis;
  if (type == mjJNT_SLIDE) {
    pos += axis * (d.qpos[q] - parameters(m, d).qpos0[q]);
    return;
  }
  quat = quat * (type == mjJNT_HINGE ? Quat<T>::of(half.cosine[j], m.jnt_axis[j] * half.sine[j])
                                     : normalized(Quat<T>::load(d.qpos + q)));
  if (!centered) pos = anchor - quat * m.jnt_pos[j];
}

template <Scalar T>
[[gnu::always_inline]] inline void placeOnBody(const Data<T>& d, int body, const auto& pos,
                                               const Quatd& quat, Vec3<T>& xpos, Mat3<T>& xmat) {
  xpos = d.xpos[body] + d.xmat[body] * pos;
  if (isIdentity(quat)) {
    xmat = d.xmat[body];
  } else {
    xmat = (d.xquat[body] * quat).matrix();
  }
}

// The axes of a camera at `eye` that looks down its -z at `target`, with its x level.
template <Scalar T>
Mat3<T> lookAt(const Vec3<T>& eye, const Vec3<T>& target) {
  const Vec3<T> z = normalized(eye - target);
  const Vec3<T> x = normalized(cross(Vec3d::axis(2), z));
  return Mat3<T>::fromColumns(x, normalized(cross(z, x)), z);
}

bool tracks(int mode) { return mode == mjCAMLIGHT_TRACK || mode == mjCAMLIGHT_TRACKCOM; }
bool aims(int mode) { return mode == mjCAMLIGHT_TARGETBODY || mode == mjCAMLIGHT_TARGETBODYCOM; }

template <Scalar T>
const Vec3<T>& followedPoint(const Data<T>& d, int mode, int body) {
  return mode == mjCAMLIGHT_TRACK || mode == mjCAMLIGHT_TARGETBODY ? d.xpos[body]
                                                                   : d.subtree_com[body];
}

}  // namespace

template <Scalar T>
void kinematics(const Model& m, Data<T>& d) {
  Scratch scratch(d);
  const HalfAngles<T> half(m, d, scratch);
  const auto& own = parameters(m, d);

  d.xpos[kWorld] = d.xipos[kWorld] = {};
  d.xquat[kWorld] = Quat<T>::identity();
  d.xmat[kWorld] = d.ximat[kWorld] = Mat3<T>::identity();

  for (int b : rootToLeaves(m)) {
    const int parent = m.body_parentid[b], mocap = m.body_mocapid[b];
    Vec3<T> pos = d.xpos[parent] + d.xmat[parent] * own.body_pos[b];
    Quat<T> quat = d.xquat[parent];
    if (mocap >= 0) {
      pos = d.mocap_pos[mocap];
      quat = normalized(d.mocap_quat[mocap]);
    } else if (!isIdentity(m.body_quat[b])) {
      // Users write rough quaternions into the model. Scaling the constant keeps the root and the
      // division off the chain from parent to child.
      quat = quat * normalized(m.body_quat[b]);
    }
    for (int j : jointsOf(m, b)) applyJoint(m, d, half, j, pos, quat);
    d.xpos[b] = pos;
    d.xquat[b] = quat;
    d.xmat[b] = quat.matrix();
    placeOnBody(d, b, own.body_ipos[b], m.body_iquat[b], d.xipos[b], d.ximat[b]);
  }
  for (int g : upTo(m.ngeom)) {
    placeOnBody(d, m.geom_bodyid[g], own.geom_pos[g], m.geom_quat[g], d.geom_xpos[g],
                d.geom_xmat[g]);
  }
  for (int s : upTo(m.nsite)) {
    placeOnBody(d, m.site_bodyid[s], m.site_pos[s], m.site_quat[s], d.site_xpos[s], d.site_xmat[s]);
  }
}
SUPPLE_INSTANTIATE(kinematics);

template <Scalar T>
void centerOnTrees(const Model& m, Data<T>& d) {
  const auto& own = parameters(m, d);
  for (int b : upTo(m.nbody)) d.subtree_com[b] = d.xipos[b] * own.body_mass[b];
  for (int b : downFrom(m.nbody)) {
    const Vec3<T> moment = d.subtree_com[b];
    if (b != kWorld) d.subtree_com[m.body_parentid[b]] += moment;
    const T mass = own.body_subtreemass[b];
    d.subtree_com[b] = moment / mass;
    if (any(mass < mjMINVAL)) d.subtree_com[b] = select(mass < mjMINVAL, d.xipos[b], moment / mass);
  }

  d.cinert[kWorld] = {};
  for (int b : rootToLeaves(m)) {
    if (bodyAsleep(d, b)) continue;
    const Vec3<T> origin = d.subtree_com[m.body_rootid[b]];
    d.cinert[b] =
        Inertia<T>::of(own.body_mass[b], own.body_inertia[b], d.ximat[b], d.xipos[b] - origin);

    for (int j : jointsOf(m, b)) {
      Motion<T>* dof = d.cdof + m.jnt_dofadr[j];
      const Vec3<T> lever = origin - d.xanchor[j];
      const auto turning = [&](const Vec3<T>& axis) { return Motion<T>{axis, cross(axis, lever)}; };
      switch (m.jnt_type[j]) {
        case mjJNT_HINGE: *dof = turning(d.xaxis[j]); break;
        case mjJNT_SLIDE: *dof = Motion<T>::translation(d.xaxis[j]); break;
        case mjJNT_FREE:
          for (int k : upTo(3)) *dof++ = Motion<T>::translation(Vec3<T>::axis(k));
          [[fallthrough]];
        default:
          for (int k : upTo(3)) *dof++ = turning(d.xmat[b].column(k));
      }
    }
  }
}
SUPPLE_INSTANTIATE(centerOnTrees);

template <Scalar T>
void placeCamerasAndLights(const Model& m, Data<T>& d) {
  for (int c : upTo(m.ncam)) {
    const int mode = m.cam_mode[c], body = m.cam_bodyid[c], target = m.cam_targetbodyid[c];
    if (tracks(mode)) {
      d.cam_xpos[c] = followedPoint(d, mode, body) +
                      (mode == mjCAMLIGHT_TRACK ? m.cam_pos0[c] : m.cam_poscom0[c]);
      d.cam_xmat[c] = m.cam_mat0[c];
      continue;
    }
    placeOnBody(d, body, m.cam_pos[c], m.cam_quat[c], d.cam_xpos[c], d.cam_xmat[c]);
    if (aims(mode) && target >= 0) {
      d.cam_xmat[c] = lookAt(d.cam_xpos[c], followedPoint(d, mode, target));
    }
  }
  for (int l : upTo(m.nlight)) {
    const int mode = m.light_mode[l], body = m.light_bodyid[l], target = m.light_targetbodyid[l];
    Vec3<T> direction = d.xmat[body] * m.light_dir[l];
    d.light_xpos[l] = d.xpos[body] + d.xmat[body] * m.light_pos[l];
    if (tracks(mode)) {
      d.light_xpos[l] = followedPoint(d, mode, body) +
                        (mode == mjCAMLIGHT_TRACK ? m.light_pos0[l] : m.light_poscom0[l]);
      direction = m.light_dir0[l];
    } else if (aims(mode) && target >= 0) {
      direction = followedPoint(d, mode, target) - d.light_xpos[l];
    }
    d.light_xdir[l] = normalized(direction);
  }
}
SUPPLE_INSTANTIATE(placeCamerasAndLights);

template <Scalar T>
void bodyVelocities(const Model& m, Data<T>& d) {
  d.cvel[kWorld] = {};
  for (int b : rootToLeaves(m)) {
    if (bodyAsleep(d, b)) continue;
    Motion<T> velocity = d.cvel[m.body_parentid[b]];
    for (int j : jointsOf(m, b)) {
      const int type = m.jnt_type[j];
      int first = m.jnt_dofadr[j];
      if (type == mjJNT_FREE) {
        std::fill_n(d.cdof_dot + first, 3, Motion<T>{});
        velocity.linear += Vec3<T>::load(d.qvel + first);
        first += 3;
      }
      // A ball's own rotation is left out: its terms cancel in the sum over the three axes.
      const Motion<T> carrier = velocity;
      for (int i : run(first, type == mjJNT_HINGE || type == mjJNT_SLIDE ? 1 : 3)) {
        d.cdof_dot[i] = cross(carrier, d.cdof[i]);
        velocity += d.cdof[i] * d.qvel[i];
      }
    }
    d.cvel[b] = velocity;
  }
}
SUPPLE_INSTANTIATE(bodyVelocities);

template <Scalar T>
void subtreeMomentum(const Model& m, Data<T>& d) {
  Scratch scratch(d);
  auto* momentum = scratch.array<Force<T>>(m.nbody);
  for (int b : upTo(m.nbody)) momentum[b] = d.cinert[b] * d.cvel[b];

  for (int b : downFrom(m.nbody)) {
    const int parent = m.body_parentid[b];
    d.subtree_linvel[b] = momentum[b].linear / max(parameters(m, d).body_subtreemass[b], mjMINVAL);
    d.subtree_angmom[b] = momentum[b].about(offsetIn(m, d, b, d.subtree_com[b]));
    if (b == kWorld) break;
    momentum[parent] += parent != kWorld
                            ? momentum[b]
                            : Force<T>::acting(offsetIn(m, d, kWorld, d.subtree_com[b]),
                                               momentum[b].linear, momentum[b].angular);
  }
  d.flg_subtreevel = true;
}
SUPPLE_INSTANTIATE(subtreeMomentum);

}  // namespace supple
