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
};

// How much of the pipeline a sensor needs for each world alone.
enum class SensorPath { kInLanes, kAfterKinematics, kAfterForward };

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
};

// A callback of the user's takes one world's mjData. Gives the name of one that is set, or null.
const char* activeCallback();

}  // namespace supple
