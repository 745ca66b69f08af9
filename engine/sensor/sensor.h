#pragma once

#include <span>

#include "engine/data/view.h"

namespace supple {

// Fills sensordata for the sensors of one stage.
void readSensors(const Model& m, WorldData& d, mjtStage stage);

// Adds the present readings to the sensors' histories. A step does so before it moves on.
void recordSensors(const Model& m, WorldData& d);

bool siteContains(const Model& m, const WorldData& d, int site, const Vec3d& point);

// cacc, cfrc_ext and cfrc_int.
void bodyForces(const Model& m, WorldData& d);

// cacc alone.
template <Scalar T>
void bodyAccelerations(const Model& m, Data<T>& d);

// cacc and cfrc_int, given cfrc_ext.
template <Scalar T>
void internalForces(const Model& m, Data<T>& d);

// Lanes compute them before they read such a sensor.
template <Scalar T>
void needBodyForces([[maybe_unused]] const Model& m, [[maybe_unused]] Data<T>& d) {
  if constexpr (kOneWorld<T>) {
    if (!d.flg_rnepost) bodyForces(m, d);
  }
}

template <Scalar T>
struct ReadingOf {
  const Model& m;
  Data<T>& d;
  int sensor, type, object;
  T* out;
};
using Reading = ReadingOf<double>;

// A family of sensors. It gives false for a type that is not its own.
using SensorFamily = bool(const Reading& reading);
SensorFamily readRowSensor, readGeometrySensor, readTactileSensor;

// Sensors of these types share a search structure.
class BodyContacts;
int64_t countRays(const Model& m);
void readTouchSensor(const Reading& reading, BodyContacts& contacts);
void readContactSensor(const Reading& reading, BodyContacts& contacts);

// These families run in lanes too.
template <Scalar T>
bool readStateSensor(const ReadingOf<T>& reading);
template <Scalar T>
bool readFrameSensor(const ReadingOf<T>& reading);
template <Scalar T>
bool readSiteSensor(const ReadingOf<T>& reading);

// Fills sensordata for those of them up to a stage, whatever their histories. It passes over the
// user's and the plugins'.
void measure(const Model& m, WorldData& d, std::span<const int> sensors, int stage);

// Whether a touch sensor counts a contact, whose normal points away from the site's body. Soft
// contacts can sink out of the back of the zone, so one counts if the zone lies outward of it.
bool zoneFeels(const Model& m, int site, const Vec3d& local_point, const Vec3d& local_normal);

// `cutoff` is the sensor's sensor_cutoff.
template <Scalar T>
void applyCutoff(const Model& m, int sensor, T cutoff, T* values) {
  if (!any(cutoff > 0.0)) return;
  const int kind = m.sensor_datatype[sensor], type = m.sensor_type[sensor];
  // For the segment between two geoms, the cutoff is only the range of the search.
  if (kind > mjDATATYPE_POSITIVE || type == mjSENS_GEOMFROMTO || type == mjSENS_CONTACT) return;
  const T low = kind == mjDATATYPE_REAL ? -cutoff : T(-INFINITY);
  for (int i : upTo(m.sensor_dim[sensor]))
    values[i] = select(cutoff > 0.0, clamp(values[i], low, cutoff), values[i]);
}

}  // namespace supple
