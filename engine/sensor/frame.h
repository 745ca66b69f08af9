// The pose and motion of anything that has a frame.
#pragma once

#include "engine/dynamics/kinematics.h"

namespace supple {

struct ObjectFrame {
  // `type` is a body (its inertial frame), an xbody, a geom, a site or a camera.
  ObjectFrame(const Model& m, const State& d, int type, int id);

  Quatd orientation(const State& d) const { return d.xquat[body] * quat_in_body; }
  Motion<double> velocity(const Model& m, const State& d) const {
    return {d.cvel[body].angular, pointVelocity(m, d, body, pos)};
  }
  // As an accelerometer feels it, with gravity. Needs cacc.
  Motion<double> acceleration(const Model& m, const State& d) const {
    if (emulates312(m) && lastDof(m, body) < 0) return {};
    return {d.cacc[body].angular, pointAcceleration(m, d, body, pos, d.cacc[body])};
  }
  Motion<double> toLocal(const Motion<double>& v) const {
    return {axes.toLocal(v.angular), axes.toLocal(v.linear)};
  }

  int body;
  Vec3d pos;
  Mat3d axes;
  Quatd quat_in_body;
};

}  // namespace supple
