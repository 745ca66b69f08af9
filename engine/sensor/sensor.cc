#include "engine/sensor/sensor.h"

#include <supple/callbacks.h>

#include <algorithm>

#include "engine/data/plugins.h"
#include "engine/dynamics/kinematics.h"

namespace supple {
namespace {

constexpr SensorFamily* kFamilies[] = {readStateSensor, readFrameSensor, readSiteSensor,
                                       readGeometrySensor};

void applyCutoff(const Model& m, State& d, int sensor) {
  const double cutoff = m.sensor_cutoff[sensor];
  const int kind = m.sensor_datatype[sensor];
  // For the segment between two geoms, the cutoff is only the range of the search.
  if (cutoff <= 0 || kind > mjDATATYPE_POSITIVE || m.sensor_type[sensor] == mjSENS_GEOMFROMTO)
    return;
  for (int i : run(m.sensor_adr[sensor], m.sensor_dim[sensor])) {
    d.sensordata[i] = clamp(d.sensordata[i], kind == mjDATATYPE_REAL ? -cutoff : -INFINITY, cutoff);
  }
}

// `type` is mjSENS_USER or mjSENS_PLUGIN.
void readUserSensors(const Model& m, State& d, mjtStage stage, mjtSensor type) {
  if (stage == mjSTAGE_VEL && !d.flg_subtreevel) subtreeMomentum(m, d);
  if (stage == mjSTAGE_ACC) needBodyForces(m, d);
  if (type == mjSENS_PLUGIN) runSensorPlugins(raw(m), raw(d), stage);
  if (type == mjSENS_USER && mjcb_sensor) mjcb_sensor(raw(m), raw(d), stage);
  for (int s : upTo(m.nsensor)) {
    if (m.sensor_type[s] == type && m.sensor_needstage[s] == stage) applyCutoff(m, d, s);
  }
}

}  // namespace

void readSensors(const Model& m, State& d, mjtStage stage) {
  if (disabled(m, mjDSBL_SENSOR)) return;
  bool has_user_sensor = false, has_plugin_sensor = false;
  for (int s : upTo(m.nsensor)) {
    if (m.sensor_needstage[s] != stage) continue;
    const Reading reading{
        m, d, s, m.sensor_type[s], m.sensor_objid[s], d.sensordata + m.sensor_adr[s]};
    if (reading.type == mjSENS_PLUGIN) {
      has_plugin_sensor = true;
      continue;
    }
    if (reading.type == mjSENS_USER) {
      std::fill_n(reading.out, m.sensor_dim[s], 0.0);
      has_user_sensor = true;
      continue;
    }
    if (std::ranges::none_of(kFamilies, [&](SensorFamily* read) { return read(reading); })) {
      fail("sensor {} has the unknown type {}", s, reading.type);
    }
    applyCutoff(m, d, s);
  }
  if (has_user_sensor) readUserSensors(m, d, stage, mjSENS_USER);
  if (has_plugin_sensor) readUserSensors(m, d, stage, mjSENS_PLUGIN);
}

}  // namespace supple
