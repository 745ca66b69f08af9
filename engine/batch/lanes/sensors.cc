#include "engine/batch/lanes/sensors.h"

#include "engine/batch/lanes/transpose.h"
#include "engine/collision/mocap_motion.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/data/first_guess.h"
#include "engine/data/state.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/sensor/rangefinder.h"
#include "engine/step/pipeline.h"
#include "engine/step/smooth.h"

namespace supple::lanes {
namespace {

template <class T>
T touchForce(const Model& m, const Data<T>& d, const PackedRows<T>& rows, int site) {
  const int body = m.site_bodyid[site];
  T total = 0.0;
  for (const auto& contact : rows.contacts()) {
    if (contact.bodies[0] != body && contact.bodies[1] != body) continue;
    T pressure = max(rows.forceAt(contact.place, 0) * contact.scales[0] - contact.adhesion, 0.0);
    const Vec3<T> point = d.site_xmat[site].toLocal(contact.pos - d.site_xpos[site]);
    const Vec3<T> outward =
        d.site_xmat[site].toLocal(contact.bodies[1] == body ? -contact.frame[0] : contact.frame[0]);
    forEachBit((pressure > 0.0).bits(), [&](int i) {
      if (!zoneFeels(modelOfLane(d, i), site, lane(valueOf(point), i), lane(valueOf(outward), i)))
        setLane(pressure, i, 0);
    });
    total += pressure;
  }
  return total;
}

bool isLimitSensor(int type) {
  return type >= mjSENS_JOINTLIMITPOS && type <= mjSENS_TENDONLIMITFRC;
}

// Of the first row that a lane has for the limit.
template <class T>
T limitReading(const PackedRows<T>& rows, int type, int object) {
  const bool of_tendon = type >= mjSENS_TENDONLIMITPOS;
  const int quantity = type - (of_tendon ? mjSENS_TENDONLIMITPOS : mjSENS_JOINTLIMITPOS);
  T reading = 0.0;
  MaskOf<T> found = everywhere<T>(false);
  for (const auto& row : rows.rows()) {
    if (row.id != object || row.type != (of_tendon ? mjCNSTR_LIMIT_TENDON : mjCNSTR_LIMIT_JOINT))
      continue;
    const T value = quantity == 0   ? row.violation
                    : quantity == 1 ? row.velocity
                                    : rows.forceAt(row.place, 0);
    // A row that looks ahead may have a force before it is reached.
    const MaskOf<T> counts = quantity < 2 ? row.present && row.violation < 0.0 : row.present;
    reading = select(counts && !found, value, reading);
    found = found || counts;
  }
  return reading;
}

unsigned posesOf(const Model& m, int sensor) {
  unsigned poses = 0;
  for (int object : {m.sensor_objtype[sensor], m.sensor_reftype[sensor]}) {
    if (object == mjOBJ_GEOM) poses |= kGeoms;
    if (object == mjOBJ_SITE) poses |= kSites;
  }
  return poses;
}

// For a sensor that runs in lanes.
unsigned extrasOf(const Model& m, int sensor) {
  const int type = m.sensor_type[sensor];
  switch (type) {
    case mjSENS_TOUCH: return kRecords;
    case mjSENS_CONTACT:
      return m.sensor_needstage[sensor] == mjSTAGE_ACC ? kRecords : kRecords | kContacts;
    case mjSENS_ACCELEROMETER:
    case mjSENS_FRAMELINACC:
    case mjSENS_FRAMEANGACC: return kAccelerations;
    case mjSENS_FORCE:
    case mjSENS_TORQUE: return kBodyForces;
    case mjSENS_E_KINETIC: return kInertia;
    default: return isLimitSensor(type) ? unsigned{kRecords} : 0;
  }
}

template <class T>
void addContactForces(const Model& m, Data<T>& d, const PackedRows<T>& rows) {
  for (const auto& contact : rows.contacts()) {
    const Force<T> local = rows.contactForce(contact);
    const Vec3<T> force = contact.frame.toLocal(local.linear);
    const Vec3<T> torque = contact.frame.toLocal(local.angular);
    const auto [first, second] = contact.bodies;
    d.cfrc_ext[first] -= forceAt(m, d, first, contact.pos, force, torque);
    d.cfrc_ext[second] += forceAt(m, d, second, contact.pos, force, torque);
  }
}

template <class T>
void addAttachmentForces(const Model& m, Data<T>& d, const PackedRows<T>& rows) {
  for (const auto* row = rows.rows().begin(); row != rows.rows().end();) {
    if (row->type != mjCNSTR_EQUALITY || !isAttachment(m.eq_type[row->id])) {
      row++;
      continue;
    }
    const AttachmentOf<T> link(m, d, row->id);
    T forces[kMostBlockRows];
    for (int i : upTo(link.rowCount())) forces[i] = rows.forceAt(row[i].place, 0);
    for (int side : upTo(2)) d.cfrc_ext[link.bodies[side]] += link.forceOn(m, d, side, forces);
    row += link.rowCount();
  }
}

}  // namespace

template <class T>
void bodyForces(const Model& m, Data<T>& d, const PackedRows<T>& rows) {
  for (int b : rootToLeaves(m)) d.cfrc_ext[b] = userForce(m, d, b);
  addContactForces(m, d, rows);
  addAttachmentForces(m, d, rows);
  d.cfrc_ext[kWorld] = {};
  internalForces(m, d);
}
SUPPLE_INSTANTIATE_IN_LANES(bodyForces);

template <class T>
Sensors<T>::Sensors(const BatchPlan& plan, Data<T>& d, const PackedRows<T>& rows, Rays<T>& rays,
                    LoneWorld& lone)
    : m_(view(&plan.model)), d_(d), rows_(rows), rays_(rays), lone_(lone), view_(m_, d, rows) {
  if (disabled(m_, mjDSBL_SENSOR)) return;
  for (int s : upTo(m_.nsensor)) {
    if (m_.sensor_type[s] == mjSENS_CONTACT) {
      contacts_.reserve(firstGuessOfPackedContacts(m_));
      matches_.reserve(firstGuessOfPackedContacts(m_));
    }
    if (m_.sensor_type[s] == mjSENS_USER) continue;  // with no callback, it stays zero
    const SensorPath path = plan.pathOf(s);
    longest_path_ = std::max(longest_path_, path);
    if (path == SensorPath::kInLanes) {
      in_lanes_.push_back(s);
      extras_ |= extrasOf(m_, s);
    } else {
      per_world_.push_back(s);
      if (path == SensorPath::kFromLanes) planFromLanes(s);
    }
  }
  if (longest_path_ == SensorPath::kFromLanes) extras_ |= shown_poses_;
  if (longest_path_ < SensorPath::kAfterForward && shows_contacts_) extras_ |= kRecords;
}

template <class T>
void Sensors<T>::planFromLanes(int sensor) {
  const int type = m_.sensor_type[sensor];
  const bool on_contacts = type == mjSENS_CONTACT || type == mjSENS_TACTILE;
  shows_contacts_ |= on_contacts;
  shows_bodies_ |= type == mjSENS_TACTILE || type == mjSENS_INSIDESITE ||
                   (type == mjSENS_CONTACT && wantsContactVelocity(m_, sensor));
  shown_poses_ |=
      type == mjSENS_CONTACT ? posesOf(m_, sensor) & kSites : posesOf(m_, sensor) | kGeoms;
}

template <class T>
void Sensors<T>::readContactSensor(int sensor, T* out) {
  matches_.clear();
  for (const auto* contact : contacts_) {
    const int geoms[2] = {contact->pair.pair.first, contact->pair.pair.second};
    const int direction =
        contactDirection(m_, sensor, geoms, [&](int side) { return contact->bodies[side]; });
    if (direction == 0) continue;
    ContactMatch<T>& match = matches_.add();
    match = {contact->present, {}, contact->distance, contact->pos, contact->frame};
    if (m_.sensor_needstage[sensor] == mjSTAGE_ACC) match.load = rows_.contactForce(*contact);
    if (wantsContactVelocity(m_, sensor)) {
      const auto [first, second] = contact->bodies;
      Motion<T> world = relativeMocapMotion(m_, d_, first, second, match.pos).velocity;
      world += {d_.cvel[second].angular - d_.cvel[first].angular,
                pointVelocity(m_, d_, second, match.pos) - pointVelocity(m_, d_, first, match.pos)};
      match.velocity = {match.frame * world.angular, match.frame * world.linear};
    }
    if (direction < 0) match.swapSides();
  }
  reportContacts<T>(m_, sensor, {matches_.begin(), matches_.end()}, out);
}

template <class T>
void Sensors<T>::read(int stage) {
  bool contacts_are_listed = false;
  bool rays_are_ready = false;
  for (int s : in_lanes_) {
    if (m_.sensor_needstage[s] > stage) continue;
    const ReadingOf<T> reading{
        m_, d_, s, m_.sensor_type[s], m_.sensor_objid[s], d_.sensordata + m_.sensor_adr[s]};
    if (reading.type == mjSENS_TOUCH) {
      *reading.out = touchForce(m_, d_, rows_, reading.object);
    } else if (reading.type == mjSENS_CONTACT) {
      if (!std::exchange(contacts_are_listed, true)) rows_.listContacts(contacts_);
      readContactSensor(s, reading.out);
    } else if (reading.type == mjSENS_RANGEFINDER) {
      if (!std::exchange(rays_are_ready, true)) rays_.prepare({});
      readRangefinder(reading,
                      [&](const RayOf<T>& ray, int body) { return rays_.cast(ray, body); });
    } else if (isLimitSensor(reading.type)) {
      *reading.out = limitReading(rows_, reading.type, reading.object);
    } else if (!readStateSensor(reading) && !readFrameSensor(reading) && !readSiteSensor(reading)) {
      fail("sensor {} has the unknown type {}", s, reading.type);
    }
    applyCutoff(m_, s, parameters(m_, d_).sensor_cutoff[s], reading.out);
  }
}

template <class T>
void Sensors<T>::readEachLane(int stage, unsigned chosen, std::span<const mjModel* const> models,
                              std::span<double* const> states) {
  if (per_world_.empty()) return;
  // Lanes have contacts only once they have solved for their forces.
  const bool too_early =
      stage < mjSTAGE_ACC && std::ranges::any_of(per_world_, [&](int s) {
        return m_.sensor_type[s] == mjSENS_CONTACT && m_.sensor_needstage[s] <= stage;
      });
  const SensorPath path = too_early ? SensorPath::kAfterForward : longest_path_;
  const bool with_contacts =
      shows_contacts_ && stage == mjSTAGE_ACC && path < SensorPath::kAfterForward;
  if (with_contacts) view_.listContacts();
  forEachBit(chosen, [&](int i) {
    const Model& m = view(models[i]);
    WorldData& world = lone_.data();
    if (path == SensorPath::kFromLanes) {
      view_.showPoses(i, shown_poses_, world);
    } else {
      setState(*models[i], *raw(world), states[i], mjSTATE_INTEGRATION);
    }
    if (path == SensorPath::kAfterForward) {
      if (stage == mjSTAGE_ACC) scatter(d_.qacc, m.nv, i, world.qacc_warmstart);
      forward(m, world, mjSTAGE_NONE, m.nplugin > 0);
    } else {
      if (path == SensorPath::kAfterKinematics) placeEverything(m, world);
      if (shows_bodies_) view_.showBodies(i, world);
      if (with_contacts) view_.showContacts(i, world);
    }
    measure(m, world, per_world_, stage);
    for (int s : per_world_) {
      if (m.sensor_needstage[s] > stage) continue;
      for (int k : run(m.sensor_adr[s], m.sensor_dim[s]))
        setLane(d_.sensordata[k], i, world.sensordata[k]);
    }
  });
}

SUPPLE_INSTANTIATE_CLASS_IN_LANES(Sensors);

}  // namespace supple::lanes
