// The pose and motion of anything that has a frame.
#pragma once

#include "engine/data/names.h"
#include "engine/data/parameters.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/tree/kinematics.h"

namespace supple {

template <Scalar T>
struct ObjectFrame {
  // `type` is a body (its inertial frame), an xbody, a geom, a site or a camera.
  ObjectFrame(const Model& m, const Data<T>& d, int type, int id) {
    const auto set = [&](int64_t count, const int* bodies, const Vec3<T>* positions,
                         const Mat3<T>* rotations, const Quat<T>* quats) {
      if (id < 0 || id >= count) checkId(id, count, namedKind(type)->word);
      body = bodies ? bodies[id] : id;
      pos = positions[id];
      axes = rotations[id];
      quat_in_body = quats ? quats[id] : Quat<T>::identity();
    };
    const auto& own = parameters(m, d);
    switch (type) {
      case mjOBJ_BODY: set(m.nbody, nullptr, d.xipos, d.ximat, own.body_iquat); break;
      case mjOBJ_XBODY: set(m.nbody, nullptr, d.xpos, d.xmat, nullptr); break;
      case mjOBJ_GEOM: set(m.ngeom, m.geom_bodyid, d.geom_xpos, d.geom_xmat, own.geom_quat); break;
      case mjOBJ_SITE: set(m.nsite, m.site_bodyid, d.site_xpos, d.site_xmat, own.site_quat); break;
      case mjOBJ_CAMERA: set(m.ncam, m.cam_bodyid, d.cam_xpos, d.cam_xmat, own.cam_quat); break;
      default: fail("objects of type {} have no frame", type);
    }
  }

  Quat<T> orientation(const Data<T>& d) const { return d.xquat[body] * quat_in_body; }
  Motion<T> velocity(const Model& m, const Data<T>& d) const {
    return {d.cvel[body].angular, pointVelocity(m, d, body, pos)};
  }
  // As an accelerometer feels it, with gravity. Needs cacc.
  Motion<T> acceleration(const Model& m, const Data<T>& d) const {
    if (hasQuirk(m.opt, quirk::kWeightlessFixedBodies) && lastDof(m, body) < 0) return {};
    return {d.cacc[body].angular, pointAcceleration(m, d, body, pos, d.cacc[body])};
  }
  Motion<T> toLocal(const Motion<T>& v) const {
    return {axes.toLocal(v.angular), axes.toLocal(v.linear)};
  }

  int body;
  Vec3<T> pos;
  Mat3<T> axes;
  Quat<T> quat_in_body;
};

}  // namespace supple
