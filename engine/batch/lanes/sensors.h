// The sensors of a pack of worlds.
#pragma once

#include "engine/batch/lanes/lane_view.h"
#include "engine/batch/lanes/lone_world.h"
#include "engine/batch/lanes/rays.h"
#include "engine/batch/plan.h"
#include "engine/constraint/sinks/packed_rows.h"
#include "engine/sensor/contact_report.h"

namespace supple::lanes {

// cacc, cfrc_ext and cfrc_int, from rows that have kept their records.
template <class T>
void bodyForces(const Model& m, Data<T>& d, const PackedRows<T>& rows);

template <class T>
class Sensors {
 public:
  Sensors(const BatchPlan& plan, Data<T>& d, const PackedRows<T>& rows, Rays<T>& rays,
          LoneWorld& lone);

  // What must have been computed before they are read.
  unsigned extras() const { return extras_; }

  // Those of the stages up to `stage` that run in lanes.
  void read(int stage);

  // The others, for the lanes that are `chosen`, from their models and their states.
  void readEachLane(int stage, unsigned chosen, std::span<const mjModel* const> models,
                    std::span<double* const> states);

 private:
  void planFromLanes(int sensor);
  void readContactSensor(int sensor, T* out);

  const Model& m_;
  Data<T>& d_;
  const PackedRows<T>& rows_;
  Rays<T>& rays_;
  LoneWorld& lone_;
  LaneView<T> view_;
  std::vector<const typename PackedRows<T>::ContactRecord*> contacts_;
  ReusedList<ContactMatch<T>> matches_;
  unsigned extras_ = 0;
  std::vector<int> in_lanes_, per_world_;
  SensorPath longest_path_ = SensorPath::kInLanes;
  // What those per world read of the lanes.
  unsigned shown_poses_ = 0;
  bool shows_bodies_ = false, shows_contacts_ = false;
};

}  // namespace supple::lanes
