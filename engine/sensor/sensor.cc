#include "engine/sensor/sensor.h"

#include <algorithm>
#include <optional>

#include "engine/collision/ray/ray_caster.h"
#include "engine/data/callbacks.h"
#include "engine/data/extensions.h"
#include "engine/data/history.h"
#include "engine/data/plugins.h"
#include "engine/data/sleep.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/body_contacts.h"
#include "engine/dynamics/tree/kinematics.h"
#include "engine/sensor/rangefinder.h"

namespace supple {
namespace {

constexpr SensorFamily* kFamilies[] = {readStateSensor<double>, readFrameSensor<double>,
                                       readSiteSensor<double>,  readRowSensor,
                                       readGeometrySensor,      readTactileSensor};

double* dataOf(const Model& m, const WorldData& d, int sensor) {
  return d.sensordata + m.sensor_adr[sensor];
}

bool isExternal(int type) { return type == mjSENS_USER || type == mjSENS_PLUGIN; }

// `type` is mjSENS_USER or mjSENS_PLUGIN.
void measureExternal(const Model& m, WorldData& d, mjtStage stage, mjtSensor type) {
  if (stage == mjSTAGE_VEL && !d.flg_subtreevel) subtreeMomentum(m, d);
  if (stage == mjSTAGE_ACC) needBodyForces(m, d);
  if (type == mjSENS_PLUGIN) runSensorPlugins(raw(m), raw(d), stage);
  if (type == mjSENS_USER && mjcb_sensor) callBack(mjcb_sensor, raw(m), raw(d), stage);
  for (int s : upTo(m.nsensor)) {
    if (m.sensor_type[s] == type && m.sensor_needstage[s] == stage)
      applyCutoff(m, s, m.sensor_cutoff[s], dataOf(m, d, s));
  }
}

int sleepStateOf(const Model& m, const WorldData& d, int type, int id) {
  switch (type) {
    case mjOBJ_UNKNOWN:
    case mjOBJ_MESH: return mjS_STATIC;
    case mjOBJ_BODY:
    case mjOBJ_XBODY: return d.body_awake[id];
    case mjOBJ_GEOM: return d.body_awake[m.geom_bodyid[id]];
    case mjOBJ_SITE: return d.body_awake[m.site_bodyid[id]];
    case mjOBJ_JOINT: return d.body_awake[m.jnt_bodyid[id]];
    case mjOBJ_TENDON: return tendonAsleep(m, d, id) ? mjS_ASLEEP : mjS_AWAKE;
    default: return mjS_AWAKE;
  }
}

// It then keeps its last reading, which the contacts and forces that sleep drops went into.
bool sleeps(const Model& m, const WorldData& d, int sensor) {
  const int type = m.sensor_type[sensor], object = m.sensor_objtype[sensor];
  if (type == mjSENS_RANGEFINDER || (type == mjSENS_CONTACT && object == mjOBJ_SITE)) return false;
  return std::max(sleepStateOf(m, d, object, m.sensor_objid[sensor]),
                  sleepStateOf(m, d, m.sensor_reftype[sensor], m.sensor_refid[sensor])) ==
         mjS_ASLEEP;
}

// Reads the sensors of one state.
class Meter {
 public:
  Meter(const Model& m, WorldData& d)
      : m_(m), d_(d), scratch_(d), contacts_(m, d, scratch_.arena()) {}

  void measure(int sensor, double* out) {
    const Reading reading{m_, d_, sensor, m_.sensor_type[sensor], m_.sensor_objid[sensor], out};
    if (reading.type == mjSENS_TOUCH) {
      readTouchSensor(reading, contacts_);
    } else if (reading.type == mjSENS_CONTACT) {
      readContactSensor(reading, contacts_);
    } else if (reading.type == mjSENS_RANGEFINDER) {
      if (!caster_) caster_.emplace(m_, d_, countRays(m_), scratch_.arena());
      readRangefinder(reading, [&](const Ray& ray, int body) {
        return caster_->cast(ray, {.excluded_body = body});
      });
    } else if (std::ranges::none_of(kFamilies, [&](SensorFamily* read) { return read(reading); })) {
      fail("sensor {} has the unknown type {}", sensor, reading.type);
    }
    applyCutoff(m_, sensor, m_.sensor_cutoff[sensor], out);
  }

 private:
  const Model& m_;
  WorldData& d_;
  Scratch scratch_;
  BodyContacts contacts_;
  std::optional<RayCaster> caster_;
};

}  // namespace

void measure(const Model& m, WorldData& d, std::span<const int> sensors, int stage) {
  Meter meter(m, d);
  for (int s : sensors) {
    if (m.sensor_needstage[s] <= stage && !isExternal(m.sensor_type[s]))
      meter.measure(s, dataOf(m, d, s));
  }
}

void readSensors(const Model& m, WorldData& d, mjtStage stage) {
  if (m.nsensor == 0 || disabled(m, mjDSBL_SENSOR)) return;
  Meter meter(m, d);
  const Past past{m, d.history, d.time};
  bool has_user_sensor = false, has_plugin_sensor = false;
  for (int s : upTo(m.nsensor)) {
    // The solve can add the contacts of geoms that are about to meet.
    const bool again =
        stage == mjSTAGE_ACC && m.sensor_type[s] == mjSENS_CONTACT && needs(m, kSweptContacts);
    if (m.sensor_needstage[s] != stage && !again) continue;
    if (m.sensor_type[s] == mjSENS_PLUGIN) {
      has_plugin_sensor = true;
    } else if (m.sensor_type[s] == mjSENS_USER) {
      std::fill_n(dataOf(m, d, s), m.sensor_dim[s], 0.0);
      has_user_sensor = true;
    } else if (m.nhistory > 0 && past.readSensor(s, dataOf(m, d, s))) {
      continue;
    } else if (!anyAsleep(m, d) || !sleeps(m, d, s)) {
      meter.measure(s, dataOf(m, d, s));
    }
  }
  if (has_user_sensor) measureExternal(m, d, stage, mjSENS_USER);
  if (has_plugin_sensor) measureExternal(m, d, stage, mjSENS_PLUGIN);
}

// A delayed sensor has shown only its past so far, and is measured now.
void recordSensors(const Model& m, WorldData& d) {
  Meter meter(m, d);
  for (int s : upTo(m.nsensor)) {
    double* sample = Past{m, d.history, d.time}.nextSample(s);
    if (!sample) continue;
    if (m.sensor_delay[s] > 0 && !isExternal(m.sensor_type[s])) {
      meter.measure(s, sample);
    } else {
      std::copy_n(dataOf(m, d, s), m.sensor_dim[s], sample);
    }
  }
}

}  // namespace supple
