#include "engine/lanes/sensors.h"

#include "engine/data/state.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/lanes/transpose.h"
#include "engine/sensor/sensor.h"
#include "engine/step/pipeline.h"
#include "engine/step/smooth.h"

namespace supple::lanes {
namespace {

template <class T>
T touchForce(const Model& m, const Data<T>& d, Rows<T>& rows, int site) {
  const int body = m.site_bodyid[site];
  T total = 0.0;
  for (const auto& contact : rows.contacts) {
    if (contact.bodies[0] != body && contact.bodies[1] != body) continue;
    T pressure = max(rows.forceAt(contact.place, 0) * contact.normal_scale, 0.0);
    const Vec3<T> point = d.site_xmat[site].toLocal(contact.pos - d.site_xpos[site]);
    const Vec3<T> outward =
        d.site_xmat[site].toLocal(contact.bodies[1] == body ? -contact.normal : contact.normal);
    forEachBit((pressure > 0.0).bits(), [&](int i) {
      if (!zoneFeels(m, site, lane(point, i), lane(outward, i))) setLane(pressure, i, 0);
    });
    total += pressure;
  }
  return total;
}

}  // namespace

template <class T>
void bodyForces(const Model& m, Data<T>& d, Rows<T>& rows) {
  for (int b : rootToLeaves(m)) d.cfrc_ext[b] = userForce(m, d, b);
  for (const auto& push : rows.pushes) {
    const T force = rows.forceAt(push.place, push.row);
    for (int side : upTo(2)) d.cfrc_ext[push.bodies[side]] += push.on[side] * force;
  }
  d.cfrc_ext[kWorld] = {};
  internalForces(m, d);
}
SUPPLE_INSTANTIATE_LANES(bodyForces);

template <class T>
Sensors<T>::Sensors(const BatchPlan& plan, LoneWorld& lone) : plan_(plan), lone_(lone) {
  const Model& m = view(&plan.model);
  for (int s : upTo(disabled(m, mjDSBL_SENSOR) ? 0 : m.nsensor)) {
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
void Sensors<T>::read(Data<T>& d, Rows<T>& rows, int stage) const {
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
