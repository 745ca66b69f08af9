// Picks the contacts of one world that suit a contact sensor.
#include <optional>
#include <span>

#include "engine/collision/surface_velocity.h"
#include "engine/constraint/constraint.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/body_contacts.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/sensor/contact_report.h"
#include "engine/sensor/frame.h"
#include "engine/sensor/sensor.h"
#include "engine/sensor/site_shapes.h"

namespace supple {
namespace {

// The contacts that may suit one of the sensor's objects, or nothing if all may.
std::optional<std::span<const int>> candidatesFor(const Reading& reading, int type, int id,
                                                  BodyContacts& contacts) {
  const Model& m = reading.m;
  switch (type) {
    case mjOBJ_GEOM: return contacts.of(m.geom_bodyid[id]);
    case mjOBJ_BODY: return contacts.of(id);
    case mjOBJ_XBODY: return contacts.ofSubtree(id);
    case mjOBJ_SITE: return contacts.within(reading.d.site_xpos[id], siteReach(m, id));
    default: return {};
  }
}

// 1 if the contact matches as it is, -1 if it does with its sides swapped, and 0 if it does not.
int directionOf(const Reading& reading, const mjContact& contact) {
  const Model& m = reading.m;
  const int type = m.sensor_objtype[reading.sensor];
  if (type == mjOBJ_SITE && !siteContains(m, reading.d, reading.object, Vec3d::load(contact.pos))) {
    return 0;
  }
  return contactDirection(m, reading.sensor, contact.geom,
                          [&](int side) { return contactBody(m, reading.d, contact, side); });
}

Motion<double> relativeVelocity(const Model& m, const WorldData& d, const mjContact& contact) {
  Motion<double> world = mocapMotionAt(m, d, contact).value_or(MocapMotion<double>{}).velocity;
  for (int side : upTo(2)) {
    forEachContactBody(m, d, contact, side, [&](int body, double weight) {
      const ContactGrip grip(m, d, contact, side, body, Vec3d::load(contact.pos));
      const Motion<double> own{grip.turns ? d.cvel[body].angular : Vec3d{},
                               pointVelocity(m, d, body, grip.point)};
      world += own * (side ? weight : -weight);
    });
  }
  const Mat3d frame = Mat3d::load(contact.frame);
  return {frame * world.angular, frame * world.linear};
}

ContactMatch<double> matchOf(const Reading& reading, int c, int direction) {
  const auto& [m, d, sensor, type, object, out] = reading;
  const mjContact& contact = d.contact[c];
  ContactMatch<double> match{
      true, {}, contact.dist, Vec3d::load(contact.pos), Mat3d::load(contact.frame)};
  if (m.sensor_needstage[sensor] == mjSTAGE_ACC) match.load = contactForce(d, c);
  if (wantsContactVelocity(m, sensor)) match.velocity = relativeVelocity(m, d, contact);
  if (direction < 0) match.swapSides();
  return match;
}

}  // namespace

void readContactSensor(const Reading& reading, BodyContacts& contacts) {
  const Model& m = reading.m;
  const WorldData& d = reading.d;
  auto listed = candidatesFor(reading, m.sensor_objtype[reading.sensor], reading.object, contacts);
  const int other = m.sensor_reftype[reading.sensor];
  if (!listed && other != mjOBJ_SITE)
    listed = candidatesFor(reading, other, m.sensor_refid[reading.sensor], contacts);
  Scratch scratch(d);
  auto* matches = scratch.array<ContactMatch<double>>(d.ncon + 1);
  int64_t count = 0;
  const int64_t candidates = listed ? std::ssize(*listed) : d.ncon;
  for (int i : upTo(candidates)) {
    const int c = listed ? (*listed)[i] : i, direction = directionOf(reading, d.contact[c]);
    if (direction != 0) matches[count++] = matchOf(reading, c, direction);
  }
  reportContacts<double>(m, reading.sensor, {matches, matches + count}, reading.out);
}

}  // namespace supple
