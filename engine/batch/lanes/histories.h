// The delays of a pack of worlds. A history stays in its world's row of the state, in doubles,
// since each world has its own time and reads only a sample or two.
#pragma once

#include <vector>

#include "engine/batch/lanes/transpose.h"
#include "engine/batch/plan.h"
#include "engine/data/history.h"
#include "engine/data/parameters.h"

namespace supple::lanes {

template <class T>
class Histories {
 public:
  Histories(const BatchPlan& plan, LaneData<T>& d)
      : m_(view(&plan.model)), row_(plan.row), d_(d), values_(std::max(m_.nu, m_.nsensordata)) {
    for (int s : upTo(m_.nsensor)) {
      if (m_.sensor_historyadr[s] >= 0) sensors_.push_back(s);
    }
  }

  // If so, every step must read the sensors.
  bool recordsSensors() const { return !sensors_.empty(); }

  // Fills arriving_ctrl. Spare lanes, and those that are `unfit`, get any controls.
  void delayControls(std::span<double* const> rows, unsigned unfit) {
    for (int i : upTo(T::kLanes)) {
      if (i < std::ssize(rows) && !(unfit >> i & 1)) {
        std::copy_n(rows[i] + row_.startOf(mjSTATE_CTRL), m_.nu, values_.data());
        pastOf(i, rows[i]).delayControls(values_.data());
      }
      for (int k : upTo(m_.nu)) setLane(d_.arriving_ctrl[k], i, values_[k]);
    }
  }

  // For one lane, replaces the present readings by those that delays and intervals leave. A step
  // then records the present ones, and the controls. The row must still have the time of its start.
  void finish(int i, double* row, int stage, bool is_step) {
    const Past past = pastOf(i, row);
    for (int s : sensors_) {
      if (m_.sensor_needstage[s] > stage) continue;
      T* readings = d_.sensordata + m_.sensor_adr[s];
      const int size = m_.sensor_dim[s];
      const bool shows_past = past.readSensor(s, values_.data());
      if (double* sample = is_step ? past.nextSample(s) : nullptr)
        scatter(readings, size, i, sample);
      if (!shows_past) continue;
      for (int k : upTo(size)) setLane(readings[k], i, values_[k]);
    }
    if (is_step) past.recordControls(row + row_.startOf(mjSTATE_CTRL));
  }

 private:
  Past pastOf(int i, double* row) const {
    return {modelOfLane(d_, i), row + row_.startOf(mjSTATE_HISTORY),
            row[row_.startOf(mjSTATE_TIME)]};
  }

  const Model& m_;
  const StateRow& row_;
  LaneData<T>& d_;
  std::vector<int> sensors_;  // that have a history
  std::vector<double> values_;
};

}  // namespace supple::lanes
