// Sensors of limits and of touch, which read the constraint rows.
#include "engine/collision/ray.h"
#include "engine/constraint/constraint.h"
#include "engine/dynamics/flex_points.h"
#include "engine/sensor/frame.h"
#include "engine/sensor/sensor.h"

namespace supple {
namespace {

// `quantity` is 0 for position, 1 for velocity and 2 for force.
double readLimit(const State& d, mjtConstraint type, int object, int quantity) {
  for (int r : run(d.ne + d.nf, d.nl)) {
    if (d.efc_type[r] != type || d.efc_id[r] != object) continue;
    if (quantity < 2 && d.efc_pos[r] >= d.efc_margin[r]) continue;  // it is not reached yet
    return quantity == 0   ? d.efc_pos[r] - d.efc_margin[r]
           : quantity == 1 ? d.efc_vel[r]
                           : d.efc_force[r];
  }
  return 0;
}

double touchForce(const Model& m, const State& d, int site) {
  const ObjectFrame zone(m, d, mjOBJ_SITE, site);
  double total = 0;
  for (int c : upTo(d.ncon)) {
    const mjContact& contact = d.contact[c];
    const bool is_second = contactBody(m, d, contact, 1) == zone.body;
    if (!is_second && contactBody(m, d, contact, 0) != zone.body) continue;
    const double pressure = contactForce(d, c).linear.x;
    if (pressure > 0 &&
        zoneFeels(m, site, zone.axes.toLocal(Vec3d::load(contact.pos) - zone.pos),
                  zone.axes.toLocal(Vec3d::load(contact.frame)) * (is_second ? -1.0 : 1.0))) {
      total += pressure;
    }
  }
  return total;
}

}  // namespace

bool zoneFeels(const Model& m, int site, const Vec3d& local_point, const Vec3d& local_normal) {
  return hitPrimitive(m.site_type[site], m.site_size[site], Ray{local_point, local_normal}).t >= 0;
}

bool readRowSensor(const Reading& reading) {
  const auto& [m, d, sensor, type, object, out] = reading;
  if (type == mjSENS_TOUCH) {
    *out = touchForce(m, d, object);
  } else if (type >= mjSENS_JOINTLIMITPOS && type <= mjSENS_JOINTLIMITFRC) {
    *out = readLimit(d, mjCNSTR_LIMIT_JOINT, object, type - mjSENS_JOINTLIMITPOS);
  } else if (type >= mjSENS_TENDONLIMITPOS && type <= mjSENS_TENDONLIMITFRC) {
    *out = readLimit(d, mjCNSTR_LIMIT_TENDON, object, type - mjSENS_TENDONLIMITPOS);
  } else {
    return false;
  }
  return true;
}

}  // namespace supple
