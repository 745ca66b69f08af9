// The past controls of an actuator or readings of a sensor: a ring of samples, ordered by time.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Its part of mjData.history holds the time at which a periodic sensor was last due, the slot of
// the newest sample, the time of each slot, and the values of each slot.
class History {
 public:
  static int64_t sizeFor(int64_t samples, int64_t width) { return 2 + samples * (1 + width); }

  // How many samples reach `delay` into the past, if one is taken each step, or each `period`.
  static double samplesFor(double delay, double timestep, double period);

  // `histories` is mjData.history. These fail if it keeps no samples.
  static History ofActuator(const Model& m, double* histories, int actuator);
  static History ofSensor(const Model& m, double* histories, int sensor);

  double& lastDue() const { return block_[0]; }

  // Gives the values to fill. They replace those of the same time, or else the oldest.
  double* insert(double time) const;

  // The values at a time; before or after all samples, those at that end. `order` is 0 to hold, 1
  // for lines, 2 for cubics, or negative for the element's own choice. The result is a sample, or
  // `blended`.
  const double* read(double time, int order, double* blended) const;
  void readInto(double time, double* out) const;

  double oldestTime() const { return timeOf(0); }

  // From the oldest to the newest. A null array leaves its part as it is.
  void assign(const double* times, const double* values) const;

 private:
  History(double* block, const std::array<int, 2>& shape, int width)
      : block_(block), size_(shape[0]), order_(shape[1]), width_(width) {}

  // Samples count from the oldest.
  int slotOf(int sample) const;
  double& timeOf(int sample) const { return block_[2 + slotOf(sample)]; }
  double* valuesOf(int sample) const {
    return block_ + 2 + size_ + int64_t{width_} * slotOf(sample);
  }
  int firstNotBefore(double time) const;

  double* block_;
  int size_, order_, width_;
};

// Fills every history with zeros that lead up to time zero.
void resetHistories(const Model& m, WorldData& d);

// Fails if a history is too short for its delay, as it can be once the timestep or the delay has
// been edited. The compiler makes each long enough.
void checkDelays(const Model& m, const WorldData& d);

// Whether that cannot happen, since each history has the samples that its delay needs.
bool delaysFit(const Model& m);

// All the histories of one world, as a step that starts at `time` uses them.
struct Past {
  // Replaces the controls that are delayed by those that arrive now.
  void delayControls(double* controls) const;
  void recordControls(const double* controls) const;

  // Gives false, and writes nothing, if the sensor shows its present reading.
  bool readSensor(int sensor, double* out) const;
  // Where the present reading is to be kept, or null if no sample is due.
  double* nextSample(int sensor) const;

  const Model& m;
  double* histories;
  double time;
};

}  // namespace supple
