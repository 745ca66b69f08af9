// Sensors of the pose and motion of a frame.
#include "engine/sensor/frame.h"

#include "engine/math/scalar/lane_scalars.h"
#include "engine/sensor/sensor.h"

namespace supple {

template <Scalar T>
bool readFrameSensor(const ReadingOf<T>& reading) {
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
      const Motion<T> acceleration = frame.acceleration(m, d);
      (type == mjSENS_FRAMELINACC ? acceleration.linear : acceleration.angular).store(out);
      break;
    }
    default: base.axes.toLocal(frame.axes.column(type - mjSENS_FRAMEXAXIS)).store(out);
  }
  return true;
}
SUPPLE_INSTANTIATE(readFrameSensor);

}  // namespace supple
