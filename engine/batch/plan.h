// Which parts of a model's step run in lanes.
#pragma once

#include <supple/batch.h>

#include <optional>
#include <vector>

#include "engine/batch/features.h"
#include "engine/batch/state_row.h"

namespace supple {

// What lanes compute only on request.
enum Extra : unsigned {
  kSensors = 1,
  kGeoms = 2,
  kSites = 4,
  kInertia = 8,
  kEnergy = 16,
  kMomenta = 32,
  kBodyForces = 64,
  kConstraintForce = 128,
  kRecords = 256,  // of the rows, by which their forces can be read
};

// How much of the pipeline a sensor needs for each world alone. From lanes, it needs none: it reads
// a copy of what they have computed.
enum class SensorPath { kInLanes, kFromLanes, kAfterKinematics, kAfterForward };

struct BatchPlan {
  // `varied` lists the fields in which the worlds differ from the model.
  BatchPlan(const mjModel& model, std::span<const ModelField* const> varied);

  // If so, `per_world` has the same reason for every stage.
  bool stepsAlone() const { return !per_world[mjBATCH_KINEMATICS].empty(); }

  // The extras that lanes need to compute a field of mjData, if they can.
  std::optional<unsigned> extrasFor(const Field& field) const;
  SensorPath pathOf(int sensor) const;

  const mjModel& model;
  StateRow row;
  std::vector<const ModelField*> varied_parameters;
  std::array<std::string, mjNBATCHSTAGE> per_world;
  int plugin_kinds = 0;  // mjtPluginCapabilityBit flags

 private:
  bool has_spatial_tendons_;
  bool lanes_list_contacts_ = false;  // all that mj_collision would, and in its order
};

// A callback of the user's takes one world's mjData. Gives the name of one that is set, or null.
const char* activeCallback();

}  // namespace supple
