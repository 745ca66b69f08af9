#pragma once

#include "engine/data/view.h"

namespace supple {

// Fills sensordata for the sensors of one stage.
void readSensors(const Model& m, State& d, mjtStage stage);

// Adds the present readings to the sensors' histories. A step does so before it moves on.
void recordSensors(const Model& m, State& d);

bool siteContains(const Model& m, const State& d, int site, const Vec3d& point);

// cacc, cfrc_ext and cfrc_int.
void bodyForces(const Model& m, State& d);

inline void needBodyForces(const Model& m, State& d) {
  if (!d.flg_rnepost) bodyForces(m, d);
}

struct Reading {
  const Model& m;
  State& d;
  int sensor, type, object;
  double* out;
};

// A family of sensors. It gives false for a type that is not its own.
using SensorFamily = bool(const Reading& reading);
SensorFamily readStateSensor, readFrameSensor, readSiteSensor, readGeometrySensor,
    readContactSensor, readTactileSensor;

}  // namespace supple
