#include "engine/dynamics/tree/kinematics.h"

#include "engine/data/fixed_poses.h"
#include "engine/data/parameters.h"
#include "engine/dynamics/tree/adjoints/adjoints.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/placed_run.h"
#include "engine/dynamics/tree/same_frame.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

// Sines and cosines of half of each hinge's travel. One world fills the lanes with its hinges.
template <Scalar T>
class HalfAngles {
 public:
  HalfAngles(const Model& m, const Data<T>& d, const BodyRun& bodies, Scratch& scratch)
      : sine_(scratch.array<T>(m.njnt + Pack::kLanes)),
        cosine_(scratch.array<T>(m.njnt + Pack::kLanes)) {
    int count = 0;
    for (int j : bodies.joints(m)) {
      if (m.jnt_type[j] != mjJNT_HINGE) continue;
      const int q = m.jnt_qposadr[j];
      sine_[count++] = 0.5 * (d.qpos[q] - parameters(m, d).qpos0[q]);
    }
    if constexpr (kOneWorld<T>) {
      Pack(0.0).store(sine_ + count);
      for (int k = 0; k < count; k += Pack::kLanes) {
        Pack s, c;
        sinCos(Pack::load(sine_ + k), s, c);
        s.store(sine_ + k);
        c.store(cosine_ + k);
      }
    } else {
      for (int k : upTo(count)) sinCos(sine_[k], sine_[k], cosine_[k]);
    }
  }

  // The turn of the next hinge.
  Quat<T> next(const Vec3<T>& axis) { return Quat<T>::of(*cosine_++, axis * *sine_++); }

 private:
  T *sine_, *cosine_;
};

// Moves a body's frame through a hinge, ball or slide. `axes` is the matrix of `quat`, and stays
// so.
template <Scalar T>
[[gnu::always_inline]] inline void applyJoint(const Model& m, Data<T>& d, HalfAngles<T>& half,
                                              int j, Vec3<T>& pos, Quat<T>& quat, Mat3<T>& axes) {
  const int type = m.jnt_type[j], q = m.jnt_qposadr[j];
  const auto& own = parameters(m, d);
  const bool centered = !any(isNonzero(own.jnt_pos[j]));
  const Vec3<T> anchor = centered ? pos : pos + axes * own.jnt_pos[j];
  const Vec3<T> axis = axes * own.jnt_axis[j];
  d.xanchor[j] = anchor;
  d.xaxis[j] = axis;
  if (type == mjJNT_SLIDE) {
    pos += axis * (d.qpos[q] - own.qpos0[q]);
    return;
  }
  quat = quat *
         (type == mjJNT_HINGE ? half.next(own.jnt_axis[j]) : normalized(Quat<T>::load(d.qpos + q)));
  axes = quat.matrix();
  if (!centered) pos = anchor - axes * own.jnt_pos[j];
}

// Users write rough quaternions into the model.
template <Scalar T>
[[gnu::always_inline]] inline Quat<T> roughlyUnit(const Quat<T>& q) {
  if constexpr (std::is_same_v<T, Taped>) return normalized(q);  // it may be an input
  // Of a unit quaternion's squared length.
  constexpr double kRounding = kSinglePrecision<T> ? 3e-7 : 1e-15;
  const MaskOf<T> unit = abs(q.w * q.w + squaredNorm(q.vector()) - 1.0) < kRounding;
  return any(!unit) ? selectQuat(unit, q, normalized(q)) : q;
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

template <Scalar T>
[[gnu::always_inline]] inline void placeBody(const Model& m, Data<T>& d, HalfAngles<T>& half,
                                             int b) {
  const int parent = m.body_parentid[b], mocap = m.body_mocapid[b], joint = m.body_jntadr[b];
  const auto& own = parameters(m, d);
  Vec3<T> pos;
  Quat<T> quat;
  Mat3<T>& axes = d.xmat[b];
  if (joint >= 0 && m.jnt_type[joint] == mjJNT_FREE) {
    const T* q = d.qpos + m.jnt_qposadr[joint];
    d.xanchor[joint] = pos = Vec3<T>::load(q);
    d.xaxis[joint] = own.jnt_axis[joint];
    axes = (quat = normalized(Quat<T>::load(q + 3))).matrix();
  } else if (mocap >= 0) {
    pos = d.mocap_pos[mocap];
    axes = (quat = normalized(d.mocap_quat[mocap])).matrix();
  } else {
    pos = d.xpos[parent] + d.xmat[parent] * own.body_pos[b];
    quat = d.xquat[parent];
    if (const MaskOf<T> turned = isTurned(own.body_quat[b]); any(turned)) {
      axes = (quat = quat * roughlyUnit(own.body_quat[b])).matrix();
      keepUnturned(turned, d.xmat[parent], axes);
    } else {
      axes = d.xmat[parent];
    }
    for (int j : jointsOf(m, b)) applyJoint(m, d, half, j, pos, quat, axes);
  }
  d.xpos[b] = pos;
  d.xquat[b] = quat;
}

// What keeps the pose that it has.
struct Kept {
  bool fixed = false;     // all that is fixed to the world
  bool sleeping = false;  // the inertial frames, geoms and sites of sleeping bodies
};

template <Scalar T>
[[gnu::flatten]] void placeRun(const Model& m, Data<T>& d, const BodyRun& bodies, Kept kept = {}) {
  const auto isKeptFixed = [&](int body) {
    return kOneWorld<T> && kept.fixed && m.body_weldid[body] == kWorld;
  };
  const auto stays = [&](int body) {
    return isKeptFixed(body) || (kept.sleeping && bodyAsleep(d, body));
  };
  Scratch scratch(d);
  HalfAngles<T> half(m, d, bodies, scratch);
  const auto& own = mounts(m, d);
  for (int b : bodies.rootToLeaves()) {
    bodies.pace();
    if (isKeptFixed(b)) continue;
    placeBody(m, d, half, b);
    if (stays(b)) continue;
    placeOnBody(d, b, m.body_sameframe[b], own.body_ipos[b], own.body_iquat[b], d.xipos[b],
                d.ximat[b], d.xiquat[b]);
  }
  if (m.ngeom == 0 && m.nsite == 0) return;
  const Counter<1> geoms = bodies.geoms(m);
  const int of_world = isKeptFixed(kWorld) ? m.body_geomnum[kWorld] : 0;
  for (int g : Counter<1>(std::max<int>(*geoms.begin(), of_world), *geoms.end())) {
    if (stays(m.geom_bodyid[g])) continue;
    placeOnBody(d, m.geom_bodyid[g], m.geom_sameframe[g], own.geom_pos[g], own.geom_quat[g],
                d.geom_xpos[g], d.geom_xmat[g], d.geom_xquat[g]);
  }
  for (int s : bodies.sites(m)) {
    if (stays(m.site_bodyid[s])) continue;
    placeOnBody(d, m.site_bodyid[s], m.site_sameframe[s], own.site_pos[s], own.site_quat[s],
                d.site_xpos[s], d.site_xmat[s], d.site_xquat[s]);
  }
}

// Turns the moment of a subtree's mass, in subtree_com, into its center.
template <Scalar T>
[[gnu::always_inline]] inline void divideByMass(const Model& m, Data<T>& d, int b) {
  const T mass = parameters(m, d).body_subtreemass[b];
  d.subtree_com[b] = d.subtree_com[b] / mass;
  if (any(mass < mjMINVAL))
    d.subtree_com[b] = select(mass < mjMINVAL, d.xipos[b], d.subtree_com[b]);
}

template <Scalar T>
void centerRun(const Model& m, Data<T>& d, const BodyRun& bodies) {
  const auto& own = parameters(m, d);
  // A spring bone swings though its tree sleeps.
  const bool any_stays = anyAsleep(m, d) && m.nspringbone == 0;
  const auto stays = [&](int body) { return any_stays && bodyAsleep(d, body); };
  for (int b : bodies.rootToLeaves()) {
    if (!stays(b)) d.subtree_com[b] = d.xipos[b] * own.body_mass[b];
  }
  for (int b : bodies.leavesToRoot()) {
    const int parent = m.body_parentid[b];
    if (stays(b)) {
      if (parent != kWorld && !stays(parent))
        d.subtree_com[parent] += d.subtree_com[b] * own.body_subtreemass[b];
      continue;
    }
    if (parent != kWorld) d.subtree_com[parent] += d.subtree_com[b];
    divideByMass(m, d, b);
  }
  for (int b : bodies.rootToLeaves()) {
    bodies.pace();
    if (bodyAsleep(d, b)) continue;
    const Vec3<T> origin = d.subtree_com[m.body_rootid[b]];
    d.cinert[b] =
        Inertia<T>::of(own.body_mass[b], own.body_inertia[b], d.ximat[b], d.xipos[b] - origin);

    for (int j : jointsOf(m, b)) {
      Motion<T>* dof = d.cdof + m.jnt_dofadr[j];
      const int type = m.jnt_type[j];
      const auto turning = [&](const Vec3<T>& axis) {
        return Motion<T>{axis, cross(axis, origin - d.xanchor[j])};
      };
      if (type == mjJNT_HINGE) {
        *dof = turning(d.xaxis[j]);
      } else if (type == mjJNT_SLIDE) {
        *dof = Motion<T>::translation(d.xaxis[j]);
      } else {
        if (type == mjJNT_FREE) {
          for (int k : upTo(3)) *dof++ = Motion<T>::translation(Vec3<T>::axis(k));
        }
        for (int k : upTo(3)) *dof++ = turning(d.xmat[b].column(k));
      }
    }
  }
}

void listPoses(const Model& m, const WorldData& d, const BodyRun& bodies, ReadAhead& ahead) {
  ahead.add(bodies.rootToLeaves(), m.body_parentid, m.body_rootid, m.body_mocapid, m.body_jntadr,
            m.body_jntnum, m.body_sameframe, m.body_ipos, m.body_iquat, m.body_mass,
            m.body_subtreemass, m.body_inertia, d.xpos, d.xquat, d.xmat, d.xipos, d.xiquat, d.ximat,
            d.subtree_com, d.cinert, d.body_awake);
  ahead.add(bodies.joints(m), m.jnt_type, m.jnt_qposadr, m.jnt_dofadr, m.jnt_axis, d.xanchor,
            d.xaxis);
  ahead.add(bodies.geoms(m), m.geom_bodyid, m.geom_sameframe, m.geom_pos, m.geom_quat, d.geom_xpos,
            d.geom_xquat, d.geom_xmat);
  ahead.add(bodies.dofs(), d.cdof);
}

template <Scalar T>
void placeWorld(Data<T>& d) {
  d.xpos[kWorld] = d.xipos[kWorld] = {};
  d.xquat[kWorld] = d.xiquat[kWorld] = Quat<T>::identity();
  d.xmat[kWorld] = d.ximat[kWorld] = Mat3<T>::identity();
}

template <Scalar T>
void centerWorld(const Model& m, Data<T>& d) {
  Vec3<T> moment{};
  for (int b : rootToLeaves(m)) {
    if (m.body_parentid[b] == kWorld)
      moment += d.subtree_com[b] * parameters(m, d).body_subtreemass[b];
  }
  d.subtree_com[kWorld] = moment;
  divideByMass(m, d, kWorld);
  d.cinert[kWorld] = {};
}

}  // namespace

template <Scalar T>
void moveRun(const Model& m, Data<T>& d, const BodyRun& bodies) {
  for (int b : bodies.rootToLeaves()) {
    bodies.pace();
    if (bodyAsleep(d, b)) continue;
    if (kOneWorld<T> && m.body_weldid[b] == kWorld) {
      d.cvel[b] = {};
      continue;
    }
    if (isParticle(m, b)) {
      Vec3<T> linear{};
      for (int i : dofsOf(m, b)) {
        linear += d.cdof[i].linear * d.qvel[i];
        d.cdof_dot[i] = {};
      }
      d.cvel[b] = Motion<T>::translation(linear);
      continue;
    }
    Motion<T> velocity = d.cvel[m.body_parentid[b]];
    for (int j : jointsOf(m, b)) {
      const int type = m.jnt_type[j];
      int first = m.jnt_dofadr[j];
      if (type == mjJNT_HINGE || type == mjJNT_SLIDE) {
        d.cdof_dot[first] = cross(velocity, d.cdof[first]);
        velocity += d.cdof[first] * d.qvel[first];
        continue;
      }
      if (type == mjJNT_FREE) {
        for (int k = 0; k < 3; k++) d.cdof_dot[first + k] = {};
        velocity.linear += Vec3<T>::load(d.qvel + first);
        first += 3;
      }
      // A ball's own rotation is left out: its terms cancel in the sum over the three axes.
      for (int i : run(first, 3)) d.cdof_dot[i] = cross(velocity, d.cdof[i]);
      for (int i : run(first, 3)) velocity += d.cdof[i] * d.qvel[i];
    }
    d.cvel[b] = velocity;
  }
}
SUPPLE_INSTANTIATE(moveRun);

void kinematics(const Model& m, WorldData& d, bool resting) {
  const Kept kept{.fixed = resting && keepsFixedPoses(m, d), .sleeping = resting};
  placeWorld(d);
  forEachBodyRun(m, d, [&](const BodyRun& bodies) { placeRun(m, d, bodies, kept); });
}

void centerOnTrees(const Model& m, WorldData& d) {
  forEachBodyRun(m, d, [&](const BodyRun& bodies) { centerRun(m, d, bodies); });
  centerWorld(m, d);
}

template <Scalar T>
void centeredKinematics(const Model& m, Data<T>& d) {
  const Kept kept{.fixed = keepsFixedPoses(m, d)};
  placeWorld(d);
  forEachBodyRun(m, d,
                 [&](const BodyRun& bodies) {
                   placeRun(m, d, bodies, kept);
                   centerRun(m, d, bodies);
                 },
                 {2, listPoses});
  centerWorld(m, d);
}
SUPPLE_INSTANTIATE(centeredKinematics);

template <Scalar T>
void placeAndCenterRun(const Model& m, Data<T>& d, const BodyRun& bodies) {
  placeWorld(d);
  placeRun(m, d, bodies);
  centerRun(m, d, bodies);
}
template void placeAndCenterRun(const Model&, Data<DualPack>&, const BodyRun&);

void centeredKinematics(const Model& m, Data<Taped>& d, const Data<Pack>& values) {
  if (m.ngeom > 0 || m.nsite > 0 || !adjoints::placeBodies(m, d, values))
    return centeredKinematics(m, d);
  placeWorld(d);
  d.cinert[kWorld] = {};
}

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
    Quat<T> unused;
    placeOnBody(d, body, mjSAMEFRAME_NONE, Vec3<T>(m.cam_pos[c]), Quat<T>(m.cam_quat[c]),
                d.cam_xpos[c], d.cam_xmat[c], unused);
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

void bodyVelocities(const Model& m, WorldData& d) {
  d.cvel[kWorld] = {};
  forEachBodyRun(m, d, [&](const BodyRun& bodies) { moveRun(m, d, bodies); });
}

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
