#include "engine/batch/lanes/sensors.h"

#include "engine/batch/lanes/transpose.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/data/state.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/sensor/sensor.h"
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
    T pressure = max(rows.forceAt(contact.place, 0) * contact.scales[0], 0.0);
    const Vec3<T> point = d.site_xmat[site].toLocal(contact.pos - d.site_xpos[site]);
    const Vec3<T> outward =
        d.site_xmat[site].toLocal(contact.bodies[1] == body ? -contact.frame[0] : contact.frame[0]);
    forEachBit((pressure > 0.0).bits(), [&](int i) {
      if (!zoneFeels(m, site, lane(point, i), lane(outward, i))) setLane(pressure, i, 0);
    });
    total += pressure;
  }
  return total;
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
template void bodyForces(const Model&, Data<Pack>&, const PackedRows<Pack>&);
template void bodyForces(const Model&, Data<FloatPack>&, const PackedRows<FloatPack>&);

template <class T>
Sensors<T>::Sensors(const BatchPlan& plan, LoneWorld& lone) : plan_(plan), lone_(lone) {
  const Model& m = view(&plan.model);
  if (disabled(m, mjDSBL_SENSOR)) return;
  for (int s : upTo(m.nsensor)) {
    const int type = m.sensor_type[s];
    if (type == mjSENS_USER) continue;  // with no callback, it stays zero
    const SensorPath path = plan.pathOf(s);
    (path == SensorPath::kInLanes ? in_lanes_ : per_world_).push_back(s);
    needs_forward_ |= path == SensorPath::kAfterForward;
    if (path != SensorPath::kInLanes) continue;
    for (int object : {m.sensor_objtype[s], m.sensor_reftype[s]})
      extras_ |= object == mjOBJ_GEOM ? kGeoms : object == mjOBJ_SITE ? kSites : 0U;
    if (type == mjSENS_E_KINETIC) extras_ |= kInertia;
    if (type <= mjSENS_TORQUE ? m.sensor_needstage[s] == mjSTAGE_ACC
                              : type == mjSENS_FRAMELINACC || type == mjSENS_FRAMEANGACC)
      extras_ |= kBodyForces;
  }
}

template <class T>
void Sensors<T>::read(Data<T>& d, const PackedRows<T>& rows, int stage) const {
  const Model& m = view(&plan_.model);
  for (int s : in_lanes_) {
    if (m.sensor_needstage[s] > stage) continue;
    const ReadingOf<T> reading{
        m, d, s, m.sensor_type[s], m.sensor_objid[s], d.sensordata + m.sensor_adr[s]};
    if (reading.type == mjSENS_TOUCH) {
      *reading.out = touchForce(m, d, rows, reading.object);
    } else if (!readStateSensor(reading) && !readFrameSensor(reading) && !readSiteSensor(reading)) {
      fail("sensor {} has the unknown type {}", s, reading.type);
    }
    applyCutoff(m, s, reading.out);
  }
}

template <class T>
void Sensors<T>::readEachLane(Data<T>& d, int stage, unsigned chosen,
                              std::span<const mjModel* const> models,
                              std::span<double* const> states) {
  if (per_world_.empty()) return;
  forEachBit(chosen, [&](int i) {
    const Model& m = view(models[i]);
    WorldData& world = lone_.data();
    setState(*models[i], *raw(world), states[i], mjSTATE_INTEGRATION);
    if (needs_forward_) {
      if (stage == mjSTAGE_ACC) scatter(d.qacc, m.nv, i, world.qacc_warmstart);
      forward(m, world, mjSTAGE_NONE, m.nplugin > 0);
    } else {
      placeEverything(m, world);
    }
    for (int s : per_world_) {
      if (m.sensor_needstage[s] > stage) continue;
      if (m.sensor_type[s] != mjSENS_PLUGIN)
        measure(m, world, s, world.sensordata + m.sensor_adr[s]);
      for (int k : run(m.sensor_adr[s], m.sensor_dim[s]))
        setLane(d.sensordata[k], i, world.sensordata[k]);
    }
  });
}

template class Sensors<Pack>;
template class Sensors<FloatPack>;

}  // namespace supple::lanes
