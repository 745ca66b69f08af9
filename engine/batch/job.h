// What one call of a batch is to do.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "engine/data/model_fields.h"

namespace supple {

// Where a field of mjData, or a state, is written for each world.
struct Target {
  // Null if mjData has no such field of fixed size.
  static const Field* findField(std::string_view name);
  static size_t countOf(const Field& field, const mjModel& m) {
    return field.storage == Storage::kBuffer ? field.rows(m, nullptr) * field.columns(m)
                                             : field.width;
  }

  const Field* field = nullptr;
  const Field* member = nullptr;  // of the contacts, if they are the field
  int spec = 0;                   // of a state, if there is no field
  std::byte* start = nullptr;
  size_t bytes = 0;                // for one world at one step
  std::optional<unsigned> extras;  // what lanes need for the field, if they have it
};

struct Job {
  int worldAt(int position) const { return ids ? ids[position] : position; }
  const double* controlAt(int position, int step) const {
    return control + position * control_world_stride + step * control_step_stride;
  }

  const int* ids = nullptr;  // null for all the worlds
  int count = 0;

  // In this order: a reset, steps, and the stages of the new state.
  bool resets = false;
  const int* keys = nullptr;  // for each position; null for `key`
  int key = -1;
  int steps = 0;
  int stage = mjSTAGE_NONE;

  bool stops_at_warning = false;
  // The first data that was lent is left as mj_step would leave it for the last world.
  bool leaves_data = false;
  // A stride may be zero.
  const double* control = nullptr;
  int64_t control_world_stride = 0, control_step_stride = 0;
  int control_spec = 0;
  std::span<Target> records;  // positions x steps
};

// The gradient of a loss of the rollouts from the worlds' present states. All arrays are by
// position, and any may be null.
struct GradientJob {
  struct OfField {
    const ModelField* field;
    double* gradient;
  };

  Job rollout;
  // The gradients that are given, by what each step records: mjSTATE_FULLPHYSICS and sensordata.
  const double *by_states = nullptr, *by_readings = nullptr;
  // Those that are found.
  double *by_first_state = nullptr, *by_controls = nullptr;
  std::span<const OfField> by_fields;
};

// mj_ray, for the same number of rays in each world. The arrays are by position, then by ray.
struct RayJob {
  static constexpr int kRayNumbers = 6;  // its origin and its direction
  static constexpr int kHitNumbers = 5;  // its distance, its geom and its normal

  const int* ids = nullptr;  // null for all the worlds
  int count = 0;
  int64_t rays = 0;
  const double* lines = nullptr;
  const int* excluded_bodies = nullptr;
  const mjtByte* groups = nullptr;
  bool with_static = true;
  double* hits = nullptr;
};

}  // namespace supple
