#include "test/speed/measure.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <future>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>

namespace testspeed {
namespace {

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Reading the clock some thirty times would slow a short step by a good part. So stages are timed
// on one step in several, and the total time on all of them.
constexpr int kStepsPerTimedStep = 16;
thread_local bool timing_stages = false;

double stageClock() { return timing_stages ? now() : 0; }

using DataPtr = std::unique_ptr<mjData, decltype(&mj_deleteData)>;

DataPtr startingState(const mjModel& m) {
  DataPtr d(mj_makeData(&m), mj_deleteData);
  mj_resetDataKeyframe(&m, d.get(), mj_name2id(&m, mjOBJ_KEY, "test"));
  return d;
}

// An Ornstein-Uhlenbeck process about the keyframe's controls, or else the middle of each range.
// It repeats after a while, so that its memory does not grow with the length of the run.
std::vector<double> noisyControls(const mjModel& m, const Settings& settings) {
  constexpr int64_t kMostSteps = 100000;
  const int64_t steps =
      settings.worlds > 0 ? kMostSteps : std::min<int64_t>(settings.steps, kMostSteps);
  const int key = mj_name2id(&m, mjOBJ_KEY, "test");
  const double memory = std::exp(-m.opt.timestep / settings.noise_time);
  std::mt19937 random(0);  // runs must be comparable
  std::normal_distribution<double> normal;

  std::vector<double> controls(steps * m.nu);
  for (int64_t i = 0; i < m.nu; i++) {
    const bool limited = m.actuator_ctrllimited[i];
    const double low = m.actuator_ctrlrange[2 * i], high = m.actuator_ctrlrange[2 * i + 1];
    const double center = key >= 0 ? m.key_ctrl[key * m.nu + i] : limited ? (low + high) / 2 : 0;
    const double size = settings.noise_size * (limited ? (high - low) / 2 : 1);
    double noise = 0;
    for (int64_t step = 0; step < steps; step++) {
      noise = memory * noise + size * std::sqrt(1 - memory * memory) * normal(random);
      controls[step * m.nu + i] = limited ? std::clamp(center + noise, low, high) : center + noise;
    }
  }
  return controls;
}

// The least of the durations that this share of them does not exceed.
double percentile(std::vector<float>& durations, double share) {
  const auto rank = static_cast<int64_t>(std::ceil(share * static_cast<double>(durations.size())));
  std::ranges::nth_element(durations, durations.begin() + (rank - 1));
  return durations[rank - 1];
}

Rollout roll(const mjModel& m, const Settings& settings, const std::vector<double>& controls,
             std::atomic<int>* done) {
  const DataPtr d = startingState(m);
  mju_threadpool(d.get(), settings.engine_threads - 1);
  const int steps = settings.steps;
  Rollout result;
  // Of the latest steps, so that memory does not grow with the length of the run.
  constexpr int kMostDurations = 10'000'000;
  std::vector<float> durations(std::min(steps, kMostDurations));
  const double start = now();
  double step_start = start;
  for (int step = 0; step < steps; step++) {
    if (m.nu) std::copy_n(&controls[step * m.nu % std::ssize(controls)], m.nu, d->ctrl);
    timing_stages = step % kStepsPerTimedStep == (steps - 1) % kStepsPerTimedStep;
    mj_step(&m, d.get());
    const int islands = std::clamp(d->nisland, 1, mjNISLAND);
    result.iterations += std::accumulate(d->solver_niter, d->solver_niter + islands, 0.0) / islands;
    result.contacts += d->ncon;
    result.constraints += d->nefc;
    if (done) done->store(step + 1, std::memory_order_relaxed);
    const double step_end = now();
    const auto duration = static_cast<float>(step_end - std::exchange(step_start, step_end));
    durations[step % kMostDurations] = duration;
    result.worst_step = std::max<double>(result.worst_step, duration);
  }
  result.seconds = step_start - start;
  result.median_step = percentile(durations, 0.5);
  result.rare_step = percentile(durations, 0.999);

  for (double* total : {&result.iterations, &result.contacts, &result.constraints}) *total /= steps;
  result.peak_bytes = d->nbuffer + d->maxuse_arena;
  for (const mjWarningStat& warning : d->warning) result.warnings += warning.number;
  const double timed = d->timer[mjTIMER_STEP].duration;
  for (int stage = 0; stage < mjNTIMER && timed > 0; stage++) {
    result.stage_seconds[stage] = d->timer[stage].duration / timed * result.seconds / steps;
  }
  return result;
}

}  // namespace

Measurement measure(const mjModel& m, const Settings& settings,
                    const std::function<void(double)>& progress) {
  const std::vector<double> controls = noisyControls(m, settings);
  mjcb_time = stageClock;
  std::atomic<int> done = 0;
  std::vector<std::future<Rollout>> threads(settings.threads);
  const double start = now();
  for (auto& thread : threads) {
    std::atomic<int>* counter = &thread == threads.data() ? &done : nullptr;
    thread = std::async(std::launch::async,
                        [&, counter] { return roll(m, settings, controls, counter); });
  }

  Measurement result;
  if (progress) progress(0);
  for (auto& thread : threads) {
    while (thread.wait_for(std::chrono::milliseconds(200)) == std::future_status::timeout) {
      if (progress) progress(static_cast<double>(done) / settings.steps);
    }
    result.rollouts.push_back(thread.get());
  }
  result.seconds = now() - start;
  return result;
}

BatchMeasurement measureBatch(const mjModel& m, const Settings& settings,
                              const std::function<void(double)>& progress) {
  const std::vector<double> controls = noisyControls(m, settings);
  const mjBatchConfig config{.nthread = settings.threads, .single = settings.single};
  char error[1000];
  const std::unique_ptr<mjBatch, decltype(&mjb_deleteBatch)> batch(
      mjb_makeBatch(&m, settings.worlds, &config, error, sizeof error), mjb_deleteBatch);
  if (!batch) throw std::runtime_error(error);
  const std::vector<int> keys(settings.worlds, mj_name2id(&m, mjOBJ_KEY, "test"));
  mjb_reset(batch.get(), nullptr, 0, keys.data(), mjSTAGE_NONE);

  constexpr int64_t kStepsBetweenWorlds = 997;
  const int64_t stride = mjb_nstate(batch.get());
  double* ctrl = mjb_stateComponent(batch.get(), mjSTATE_CTRL, nullptr);
  const double start = now();
  double next_report = start;
  for (int step = 0; step < settings.steps; step++) {
    for (int64_t world = 0; world < settings.worlds && m.nu > 0; world++) {
      const int64_t first = (step + world * kStepsBetweenWorlds) * m.nu % std::ssize(controls);
      std::copy_n(&controls[first], m.nu, ctrl + world * stride);
    }
    if (mjb_step(batch.get(), nullptr, 0, 1, mjSTAGE_NONE) > 0) {
      const int* status = mjb_status(batch.get());
      const auto world = std::find(status, status + settings.worlds, 1) - status;
      throw std::runtime_error(mjb_error(batch.get(), static_cast<int>(world)));
    }
    if (progress && now() >= next_report) {
      progress(static_cast<double>(step) / settings.steps);
      next_report = now() + 0.2;
    }
  }

  BatchMeasurement result{.seconds = now() - start, .lanes = mjb_nlane(batch.get())};
  result.bytes_per_world = stride * static_cast<int64_t>(sizeof(double));
  for (int64_t i = 0; i < int64_t{mjNWARNING} * settings.worlds; i++)
    result.warnings += mjb_warning(batch.get())[i].number;
  for (int stage = 0; stage < mjNBATCHSTAGE; stage++) {
    if (const char* reason = mjb_perWorld(batch.get(), stage)) result.per_world[stage] = reason;
  }
  return result;
}

}  // namespace testspeed
