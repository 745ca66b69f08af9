// Sensors of limits and of touch, which read the constraint rows.
#include "engine/collision/ray/ray.h"
#include "engine/constraint/constraint.h"
#include "engine/dynamics/tree/body_contacts.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/sensor/frame.h"
#include "engine/sensor/sensor.h"
#include "engine/sensor/site_shapes.h"

namespace supple {
namespace {

// `quantity` is 0 for position, 1 for velocity and 2 for force.
double readLimit(const WorldData& d, mjtConstraint type, int object, int quantity) {
  // Limits are in order of their type, and then of their object.
  if (d.nl == 0) return 0;
  const auto keyOf = [&](const int& id) { return std::pair(d.efc_type[&id - d.efc_id], id); };
  const std::span<const int> ids(d.efc_id + d.ne + d.nf, d.nl);
  for (const int& id :
       std::ranges::equal_range(ids, std::pair<int, int>(type, object), {}, keyOf)) {
    const int64_t r = &id - d.efc_id;
    if (quantity < 2 && d.efc_pos[r] >= d.efc_margin[r]) continue;  // it is not reached yet
    return quantity == 0   ? d.efc_pos[r] - d.efc_margin[r]
           : quantity == 1 ? d.efc_vel[r]
                           : d.efc_force[r];
  }
  return 0;
}

}  // namespace

void readTouchSensor(const Reading& reading, BodyContacts& contacts) {
  const auto& [m, d, sensor, type, site, out] = reading;
  const ObjectFrame zone(m, d, mjOBJ_SITE, site);
  double total = 0;
  for (int c : contacts.of(zone.body)) {
    const mjContact& contact = d.contact[c];
    const bool is_second = contactBody(m, d, contact, 1) == zone.body;
    const double pressure = contactForce(d, c).linear.x;
    if (pressure > 0 &&
        zoneFeels(m, site, zone.axes.toLocal(Vec3d::load(contact.pos) - zone.pos),
                  zone.axes.toLocal(Vec3d::load(contact.frame)) * (is_second ? -1.0 : 1.0))) {
      total += pressure;
    }
  }
  *out = total;
}

bool zoneFeels(const Model& m, int site, const Vec3d& local_point, const Vec3d& local_normal) {
  if (m.site_type[site] == mjGEOM_MESH) return meshSiteIsHit(m, site, local_point, local_normal);
  if (m.site_type[site] == mjGEOM_BOX && largest(abs(local_point) - m.site_size[site]) < 0)
    return true;
  return hitPrimitive(m.site_type[site], m.site_size[site], Ray{local_point, local_normal}).t >= 0;
}

bool readRowSensor(const Reading& reading) {
  const auto& [m, d, sensor, type, object, out] = reading;
  if (type >= mjSENS_JOINTLIMITPOS && type <= mjSENS_JOINTLIMITFRC) {
    *out = readLimit(d, mjCNSTR_LIMIT_JOINT, object, type - mjSENS_JOINTLIMITPOS);
  } else if (type >= mjSENS_TENDONLIMITPOS && type <= mjSENS_TENDONLIMITFRC) {
    *out = readLimit(d, mjCNSTR_LIMIT_TENDON, object, type - mjSENS_TENDONLIMITPOS);
  } else {
    return false;
  }
  return true;
}

}  // namespace supple
