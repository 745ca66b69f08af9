// Steps a model under noisy controls, on one or more threads, and tallies what happened.
#pragma once

#include <supple/supple.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace testspeed {

struct Settings {
  int steps = 10000;
  int threads = 1;
  int worlds = 0;  // in a batch, if there is one
  bool single = false;
  int engine_threads = 1;    // within each simulation
  double noise_size = 0.01;  // standard deviation, as a share of half the control range
  double noise_time = 0.1;   // seconds over which the noise forgets its past
};

// Of one thread. Counts are means per step.
struct Rollout {
  double seconds = 0;
  double median_step = 0, rare_step = 0,
         worst_step = 0;  // seconds; the second is the 99.9th percentile
  double iterations = 0, contacts = 0, constraints = 0;
  int64_t peak_bytes = 0;
  int warnings = 0;
  std::array<double, mjNTIMER> stage_seconds{};
};

struct Measurement {
  double seconds = 0;  // from the first thread's start to the last one's end
  std::vector<Rollout> rollouts;
};

// `progress`, which may be empty, is told the share that is done a few times a second.
Measurement measure(const mjModel& m, const Settings& settings,
                    const std::function<void(double)>& progress);

struct BatchMeasurement {
  double seconds = 0;
  int lanes = 1, warnings = 0;
  int64_t bytes_per_world = 0;
  std::array<std::string, mjNBATCHSTAGE> per_world;  // empty for a stage that ran in lanes
};

// The threads share the worlds, each of which gets its controls from another part of the noise.
BatchMeasurement measureBatch(const mjModel& m, const Settings& settings,
                              const std::function<void(double)>& progress);

}  // namespace testspeed
