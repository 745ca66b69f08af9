// The sensors of a pack of worlds.
#pragma once

#include "engine/batch/lanes/lone_world.h"
#include "engine/batch/plan.h"
#include "engine/constraint/sinks/packed_rows.h"

namespace supple::lanes {

// cacc, cfrc_ext and cfrc_int, from rows that have kept their records.
template <class T>
void bodyForces(const Model& m, Data<T>& d, const PackedRows<T>& rows);

template <class T>
class Sensors {
 public:
  Sensors(const BatchPlan& plan, LoneWorld& lone);

  // What must have been computed before they are read.
  unsigned extras() const { return extras_; }

  // Those of the stages up to `stage` that run in lanes.
  void read(Data<T>& d, const PackedRows<T>& rows, int stage) const;

  // The others, for the lanes that are `chosen`, from their models and their states.
  void readEachLane(Data<T>& d, int stage, unsigned chosen, std::span<const mjModel* const> models,
                    std::span<double* const> states);

 private:
  const BatchPlan& plan_;
  LoneWorld& lone_;
  unsigned extras_ = 0;
  std::vector<int> in_lanes_, per_world_;
  bool needs_forward_ = false;
};

}  // namespace supple::lanes
