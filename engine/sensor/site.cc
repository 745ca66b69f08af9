// Instruments mounted at a site, which read in its axes.
#include "engine/math/scalar/lane_scalars.h"
#include "engine/sensor/frame.h"
#include "engine/sensor/sensor.h"

namespace supple {

template <Scalar T>
bool readSiteSensor(const ReadingOf<T>& reading) {
  const auto& [m, d, sensor, type, object, out] = reading;
  if (type < mjSENS_ACCELEROMETER || type > mjSENS_MAGNETOMETER) return false;
  if (m.sensor_needstage[sensor] == mjSTAGE_ACC) needBodyForces(m, d);
  const ObjectFrame site(m, d, mjOBJ_SITE, object);
  const Force<T>& load = d.cfrc_int[site.body];
  Vec3<T> value;
  switch (type) {
    case mjSENS_ACCELEROMETER: value = site.acceleration(m, d).linear; break;
    case mjSENS_VELOCIMETER: value = site.velocity(m, d).linear; break;
    case mjSENS_GYRO: value = d.cvel[site.body].angular; break;
    case mjSENS_FORCE: value = load.linear; break;
    case mjSENS_TORQUE: value = load.about(offsetIn(m, d, site.body, site.pos)); break;
    default: value = Vec3<T>::load(parameters(m, d).opt.magnetic);
  }
  site.axes.toLocal(value).store(out);
  return true;
}
SUPPLE_INSTANTIATE(readSiteSensor);

}  // namespace supple
