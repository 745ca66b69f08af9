// Which parts of a model's step run in lanes.
#pragma once

#include <supple/batch.h>

#include <optional>
#include <vector>

#include "engine/batch/features.h"
#include "engine/batch/state_row.h"
#include "engine/data/callbacks.h"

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
  kRecords = 256,         // of the rows, by which their forces can be read
  kContacts = 512,        // records of those too, at any stage
  kAccelerations = 1024,  // cacc alone
};

// How much of the pipeline a sensor needs for each world alone. From lanes, it needs none: it reads
// a copy of what they have computed.
enum class SensorPath { kInLanes, kFromLanes, kAfterKinematics, kAfterForward };

struct BatchPlan {
  // `varied` lists the fields in which the worlds differ from the model.
  BatchPlan(const mjModel& shared, std::span<const ModelField* const> varied);
  BatchPlan(const BatchPlan&) = delete;
  BatchPlan& operator=(const BatchPlan&) = delete;

  // If so, `per_world` has the same reason for every stage.
  bool stepsAlone() const { return !per_world[mjBATCH_KINEMATICS].empty(); }

  // Whether any of some fields differs. `names` has spaces between them.
  bool varies(std::string_view names) const;
  // A world that does not takes its steps alone. Users write its numbers at any time.
  bool fits(const mjModel& world) const;

  // The extras that lanes need to compute a field of mjData, if they can.
  std::optional<unsigned> extrasFor(const Field& field) const;
  SensorPath pathOf(int sensor) const;

  // The shared model, but with none of the short cuts that only some of the worlds allow.
  const mjModel& model;
  StateRow row;
  std::vector<const ModelField*> varied;
  bool geoms_vary = false;  // in anything that bears on their contacts
  bool gains_by_regrouping = false;
  std::array<std::string, mjNBATCHSTAGE> per_world;
  int plugin_kinds = 0;  // mjtPluginCapabilityBit flags

 private:
  void dropShortCuts();

  Model adapted_;
  std::vector<mjtByte> no_same_frames_;
  std::vector<int> joint_drivers_, tendon_drivers_;
  std::vector<const ModelField*> must_be_zero_;
  bool has_spatial_tendons_;
  bool lanes_list_contacts_ = false;  // all that mj_collision would, and in its order
};

}  // namespace supple
