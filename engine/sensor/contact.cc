// The contact sensor: picks contacts, reduces them to a fixed number, and reports chosen fields.
#include <optional>
#include <span>

#include "engine/constraint/constraint.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/body_contacts.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/sensor/frame.h"
#include "engine/sensor/sensor.h"
#include "engine/sensor/site_shapes.h"

namespace supple {
namespace {

enum Reduction { kFirst, kDeepest, kStrongest, kNetForce };

// A contact as seen from the sensor's first object toward its second.
struct Match {
  Force<double> load;  // in the axes of `frame`
  double distance;
  Vec3d pos;
  Mat3d frame;              // rows: the normal and two tangents
  Motion<double> velocity;  // of the second side against the first, in the same axes
};

bool descendsFrom(const Model& m, int body, int ancestor) {
  while (body > ancestor) body = m.body_parentid[body];
  return body == ancestor;
}

bool suits(const Reading& reading, const mjContact& contact, int side, int type, int id) {
  if (type == mjOBJ_UNKNOWN || type == mjOBJ_SITE) return true;
  if (type == mjOBJ_GEOM) return contact.geom[side] == id;
  const int body = contactBody(reading.m, reading.d, contact, side);
  return type == mjOBJ_BODY ? body == id : descendsFrom(reading.m, body, id);
}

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
  const auto matchesFrom = [&](int side) {
    return suits(reading, contact, side, type, reading.object) &&
           suits(reading, contact, 1 - side, m.sensor_reftype[reading.sensor],
                 m.sensor_refid[reading.sensor]);
  };
  return matchesFrom(0) ? 1 : matchesFrom(1) ? -1 : 0;
}

Motion<double> relativeVelocity(const Model& m, const WorldData& d, const mjContact& contact) {
  Motion<double> world{};
  for (int side : upTo(2)) {
    forEachContactBody(m, d, contact, side, [&](int body, double weight) {
      const Motion<double> own{d.cvel[body].angular,
                               pointVelocity(m, d, body, Vec3d::load(contact.pos))};
      world += own * (side ? weight : -weight);
    });
  }
  const Mat3d frame = Mat3d::load(contact.frame);
  return {frame * world.angular, frame * world.linear};
}

// Swapping the sides negates the force, the velocity, the normal and the first tangent. So of the
// components of the first two, only the last changes sign.
Match matchOf(const Reading& reading, int c, int direction) {
  const auto& [m, d, sensor, type, object, out] = reading;
  const mjContact& contact = d.contact[c];
  Match match{{}, contact.dist, Vec3d::load(contact.pos), Mat3d::load(contact.frame)};
  if (m.sensor_needstage[sensor] == mjSTAGE_ACC) match.load = contactForce(d, c);
  if (m.sensor_intprm[sensor][0] & (1 << mjCONDATA_LINVEL | 1 << mjCONDATA_ANGVEL)) {
    match.velocity = relativeVelocity(m, d, contact);
    match.velocity.linear.z *= direction;
    match.velocity.angular.z *= direction;
  }
  for (int i : upTo(2)) match.frame[i] = match.frame[i] * static_cast<double>(direction);
  match.load.linear.z *= direction;
  match.load.angular.z *= direction;
  return match;
}

// One contact in world axes, at the centroid of the forces.
Match netForce(std::span<const Match> matches) {
  Match net{.frame = Mat3d::identity()};
  double weight = 0;
  for (const Match& match : matches) {
    net.pos += match.pos * norm(match.load.linear);
    weight += norm(match.load.linear);
  }
  net.pos = net.pos / max(weight, mjMINVAL);
  for (const Match& match : matches) {
    net.load += Force<double>::acting(match.pos - net.pos, match.frame.toLocal(match.load.linear),
                                      match.frame.toLocal(match.load.angular));
  }
  return net;
}

double* write(const Match& match, int64_t found, int fields, double* out) {
  const auto vector = [&](mjtConDataField field, const Vec3d& value) {
    if (fields & 1 << field) value.store(std::exchange(out, out + 3));
  };
  if (fields & 1 << mjCONDATA_FOUND) *out++ = static_cast<double>(found);
  vector(mjCONDATA_FORCE, match.load.linear);
  vector(mjCONDATA_TORQUE, match.load.angular);
  if (fields & 1 << mjCONDATA_DIST) *out++ = match.distance;
  vector(mjCONDATA_POS, match.pos);
  vector(mjCONDATA_NORMAL, match.frame[0]);
  vector(mjCONDATA_TANGENT, match.frame[1]);
  vector(mjCONDATA_LINVEL, match.velocity.linear);
  vector(mjCONDATA_ANGVEL, match.velocity.angular);
  return out;
}

}  // namespace

void readContactSensor(const Reading& reading, BodyContacts& contacts) {
  const Model& m = reading.m;
  const WorldData& d = reading.d;
  const auto [fields, reduction, slots] = m.sensor_intprm[reading.sensor];
  auto listed = candidatesFor(reading, m.sensor_objtype[reading.sensor], reading.object, contacts);
  const int other = m.sensor_reftype[reading.sensor];
  if (!listed && other != mjOBJ_SITE)
    listed = candidatesFor(reading, other, m.sensor_refid[reading.sensor], contacts);
  Scratch scratch(d);
  auto* matches = scratch.array<Match>(d.ncon + 1);
  int64_t count = 0;
  const int64_t candidates = listed ? std::ssize(*listed) : d.ncon;
  for (int i : upTo(candidates)) {
    const int c = listed ? (*listed)[i] : i, direction = directionOf(reading, d.contact[c]);
    if (direction != 0) matches[count++] = matchOf(reading, c, direction);
  }

  double* out = reading.out;
  std::fill_n(out, reading.m.sensor_dim[reading.sensor], 0.0);
  if (reduction == kNetForce) {
    write(netForce({matches, matches + count}), count, fields, out);
    return;
  }
  const bool deepest = reduction == kDeepest;
  const auto rank = [&](const Match& match) {
    return deepest ? match.distance : -squaredNorm(match.load.linear);
  };
  for (int i : upTo(std::min<int64_t>(count, slots))) {
    if (reduction != kFirst) {
      Match* best = std::ranges::min_element(matches + i, matches + count, {}, rank);
      std::rotate(matches + i, best, best + 1);
    }
    out = write(matches[i], count, fields, out);
  }
}

}  // namespace supple
