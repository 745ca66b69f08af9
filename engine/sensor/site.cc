// Instruments mounted at a site, which read in its axes.
#include "engine/collision/ray.h"
#include "engine/constraint/constraint.h"
#include "engine/dynamics/flex_points.h"
#include "engine/sensor/frame.h"
#include "engine/sensor/sensor.h"

namespace supple {
namespace {

// Soft contacts can sink out of the back of the zone, so one counts if the zone lies outward of it.
double touchForce(const Model& m, const State& d, int site) {
  const ObjectFrame zone(m, d, mjOBJ_SITE, site);
  double total = 0;
  for (int c : upTo(d.ncon)) {
    const mjContact& contact = d.contact[c];
    const bool is_second = contactBody(m, d, contact, 1) == zone.body;
    if (!is_second && contactBody(m, d, contact, 0) != zone.body) continue;
    const double pressure = contactForce(d, c).linear.x;
    const Ray outward{zone.axes.toLocal(Vec3d::load(contact.pos) - zone.pos),
                      zone.axes.toLocal(Vec3d::load(contact.frame)) * (is_second ? -1.0 : 1.0)};
    if (pressure > 0 && hitPrimitive(m.site_type[site], m.site_size[site], outward).t >= 0) {
      total += pressure;
    }
  }
  return total;
}

}  // namespace

bool readSiteSensor(const Reading& reading) {
  const auto& [m, d, sensor, type, object, out] = reading;
  if (type > mjSENS_MAGNETOMETER) return false;
  if (type == mjSENS_TOUCH) {
    *out = touchForce(m, d, object);
    return true;
  }
  if (m.sensor_needstage[sensor] == mjSTAGE_ACC) needBodyForces(m, d);
  const ObjectFrame site(m, d, mjOBJ_SITE, object);
  const Force<double>& load = d.cfrc_int[site.body];
  Vec3d value;
  switch (type) {
    case mjSENS_ACCELEROMETER: value = site.acceleration(m, d).linear; break;
    case mjSENS_VELOCIMETER: value = site.velocity(m, d).linear; break;
    case mjSENS_GYRO: value = d.cvel[site.body].angular; break;
    case mjSENS_FORCE: value = load.linear; break;
    case mjSENS_TORQUE: value = load.about(offsetIn(m, d, site.body, site.pos)); break;
    default: value = Vec3d::load(m.opt.magnetic);
  }
  site.axes.toLocal(value).store(out);
  return true;
}

}  // namespace supple
