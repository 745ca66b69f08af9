// Sensors of the pose and motion of a frame.
#include "engine/sensor/frame.h"

#include "engine/data/names.h"
#include "engine/sensor/sensor.h"

namespace supple {

ObjectFrame::ObjectFrame(const Model& m, const State& d, int type, int id) {
  const auto set = [&](long count, const int* bodies, const Vec3d* positions,
                       const Mat3d* rotations, const Quatd* quats) {
    if (id < 0 || id >= count) checkId(id, count, namedKind(type)->word);
    body = bodies ? bodies[id] : id;
    pos = positions[id];
    axes = rotations[id];
    quat_in_body = quats ? quats[id] : Quatd::identity();
  };
  switch (type) {
    case mjOBJ_BODY: set(m.nbody, nullptr, d.xipos, d.ximat, m.body_iquat); break;
    case mjOBJ_XBODY: set(m.nbody, nullptr, d.xpos, d.xmat, nullptr); break;
    case mjOBJ_GEOM: set(m.ngeom, m.geom_bodyid, d.geom_xpos, d.geom_xmat, m.geom_quat); break;
    case mjOBJ_SITE: set(m.nsite, m.site_bodyid, d.site_xpos, d.site_xmat, m.site_quat); break;
    case mjOBJ_CAMERA: set(m.ncam, m.cam_bodyid, d.cam_xpos, d.cam_xmat, m.cam_quat); break;
    default: fail("objects of type {} have no frame", type);
  }
}

bool readFrameSensor(const Reading& reading) {
  const auto& [m, d, sensor, type, object, out] = reading;
  if (type < mjSENS_FRAMEPOS || type > mjSENS_FRAMEANGACC) return false;
  const ObjectFrame frame(m, d, m.sensor_objtype[sensor], object);
  const bool relative = m.sensor_refid[sensor] >= 0;
  const ObjectFrame base(m, d, relative ? m.sensor_reftype[sensor] : mjOBJ_XBODY,
                         relative ? m.sensor_refid[sensor] : kWorld);
  switch (type) {
    case mjSENS_FRAMEPOS: base.axes.toLocal(frame.pos - base.pos).store(out); break;
    case mjSENS_FRAMEQUAT: (base.orientation(d).inverse() * frame.orientation(d)).store(out); break;
    case mjSENS_FRAMELINVEL:
      base.axes.toLocal(frame.velocity(m, d).linear - base.velocity(m, d).at(frame.pos - base.pos))
          .store(out);
      break;
    case mjSENS_FRAMEANGVEL:
      base.axes.toLocal(d.cvel[frame.body].angular - d.cvel[base.body].angular).store(out);
      break;
    case mjSENS_FRAMELINACC:
    case mjSENS_FRAMEANGACC: {
      needBodyForces(m, d);
      const Motion<double> acceleration = frame.acceleration(m, d);
      (type == mjSENS_FRAMELINACC ? acceleration.linear : acceleration.angular).store(out);
      break;
    }
    default: base.axes.toLocal(frame.axes.column(type - mjSENS_FRAMEXAXIS)).store(out);
  }
  return true;
}

}  // namespace supple
