#include "engine/data/history.h"

#include <vector>

#include "engine/data/quirks.h"
#include "generated/api.h"

namespace supple {
namespace {

// Times that differ by less are one.
constexpr double kInstant = mjMINVAL;

std::vector<double> timesEndingAt(double last, double period, int count) {
  std::vector<double> times(count);
  for (int i : upTo(count)) times[i] = last - (count - 1 - i) * period;
  return times;
}

bool isDue(const Model& m, int sensor, const History& history, double time) {
  const double period = m.sensor_interval[sensor][0];
  return period <= 0 || history.lastDue() + period <= time;
}

}  // namespace

// With h the timestep, the newest sample is at least a step old, and each older one adds max(h,
// period):
//   h + (samples - 1) max(h, period) >= h ceil(delay / h)
double History::samplesFor(double delay, double timestep, double period) {
  constexpr double kRounding = 1e-6;  // of a step, so that a whole number of them is not one more
  const double steps = std::ceil(delay / timestep - kRounding);
  return 1 + std::ceil((steps - 1) * timestep / max(timestep, period) - kRounding);
}

History History::ofActuator(const Model& m, double* histories, int actuator) {
  checkId(actuator, m.nactuator, "actuator");
  const int start = m.actuator_historyadr[actuator];
  if (start < 0) fail("actuator {} has no history: give it an nsample", actuator);
  return {histories + start, m.actuator_history[actuator], m.actuator_ctrlnum[actuator]};
}

History History::ofSensor(const Model& m, double* histories, int sensor) {
  checkId(sensor, m.nsensor, "sensor");
  const int start = m.sensor_historyadr[sensor];
  if (start < 0) fail("sensor {} has no history: give it an nsample", sensor);
  return {histories + start, m.sensor_history[sensor], m.sensor_dim[sensor]};
}

// The newest slot is part of the state, where the user may have put anything.
int History::slotOf(int sample) const {
  const int slot = static_cast<int>(clamp(block_[1], 0, size_ - 1)) + 1 + sample;
  return slot < size_ ? slot : slot - size_;
}

int History::firstNotBefore(double time) const {
  // The samples of a short history are counted, in whatever order its slots have them.
  constexpr int kMostCounted = 24;
  if (size_ <= kMostCounted) {
    int before = 0;
    for (int slot : upTo(size_)) before += block_[2 + slot] < time - kInstant;
    return before;
  }
  if (timeOf(size_ - 1) < time - kInstant) return size_;  // as for each new sample
  int low = 0;
  int high = size_ - 1;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (timeOf(middle) < time - kInstant) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

double* History::insert(double time) const {
  int sample = firstNotBefore(time);
  if (sample < size_ && timeOf(sample) <= time + kInstant) return valuesOf(sample);
  if (sample == size_) {
    block_[1] = slotOf(0);
  } else {
    for (int i : upTo(sample - 1)) {
      timeOf(i) = timeOf(i + 1);
      std::copy_n(valuesOf(i + 1), width_, valuesOf(i));
    }
  }
  sample = std::max(sample - 1, 0);
  timeOf(sample) = time;
  return valuesOf(sample);
}

const double* History::read(double time, int order, double* blended) const {
  if (order < 0) order = order_;
  const int after = firstNotBefore(time), before = after - 1;
  if (after < size_ && (after == 0 || timeOf(after) <= time + kInstant)) return valuesOf(after);
  if (after == size_ || order == 0) return valuesOf(before);

  const double span = timeOf(after) - timeOf(before), x = (time - timeOf(before)) / span;
  for (int k : upTo(width_)) {
    const double start = valuesOf(before)[k], rise = valuesOf(after)[k] - start;
    // Catmull-Rom: a sample's slope is that of the chord between its neighbors, and 0 at the ends.
    const auto slope = [&](int i) {
      if (i == 0 || i == size_ - 1) return 0.0;
      return span * (valuesOf(i + 1)[k] - valuesOf(i - 1)[k]) / (timeOf(i + 1) - timeOf(i - 1));
    };
    blended[k] = start + x * rise;
    if (order > 1) {
      blended[k] += x * (1 - x) * ((1 - x) * (slope(before) - rise) - x * (slope(after) - rise));
    }
  }
  return blended;
}

void History::readInto(double time, double* out) const {
  if (const double* values = read(time, -1, out); values != out) std::copy_n(values, width_, out);
}

void History::assign(const double* times, const double* values) const {
  std::vector<double> sorted(size_);
  for (int i : upTo(size_)) {
    sorted[i] = times ? times[i] : timeOf(i);
    if (times && i > 0 && !(sorted[i] > sorted[i - 1])) fail("the times of a history must rise");
  }
  block_[1] = size_ - 1;
  std::ranges::copy(sorted, &timeOf(0));
  if (values) std::copy_n(values, int64_t{size_} * width_, valuesOf(0));
}

void resetHistories(const Model& m, WorldData& d) {
  if (m.nhistory == 0) return;
  const double step = m.opt.timestep;
  if (!(step > 0)) fail("histories need a positive timestep");
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_historyadr[a] < 0) continue;
    const std::vector<double> times = timesEndingAt(-step, step, m.actuator_history[a][0]);
    History::ofActuator(m, d.history, a).assign(times.data(), nullptr);
  }
  for (int s : upTo(m.nsensor)) {
    if (m.sensor_historyadr[s] < 0) continue;
    const auto [period, phase] = m.sensor_interval[s];
    const History history = History::ofSensor(m, d.history, s);
    history.lastDue() = period <= 0 ? -step : phase != 0 ? phase : -period;
    std::vector<double> times =
        timesEndingAt(history.lastDue(), max(period, step), m.sensor_history[s][0]);
    // A sample is taken at the first step after it is due.
    for (double& time : times) time = period > step ? std::ceil(time / step) * step : time;
    history.assign(times.data(), nullptr);
  }
}

void checkDelays(const Model& m, const WorldData& d) {
  if (hasQuirk(m.opt, quirk::kDelaysCutShort)) return;
  const auto check = [&](const char* kind, int id, const History& history, int samples,
                         double delay, double period) {
    // It may still reach, if only the last few steps were short.
    if (history.oldestTime() <= d.time - delay) return;
    const double needed = History::samplesFor(delay, m.opt.timestep, period);
    if (needed <= samples) return;
    fail(
        "{} {} keeps {} samples, but at a timestep of {} its delay of {} needs {}: compile the "
        "model with that nsample, or shorten the delay",
        kind, id, samples, m.opt.timestep, delay, needed);
  };
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_historyadr[a] < 0 || m.actuator_delay[a] <= 0) continue;
    if (disabled(m, mjDSBL_ACTUATION)) break;
    check("actuator", a, History::ofActuator(m, d.history, a), m.actuator_history[a][0],
          m.actuator_delay[a], 0);
  }
  for (int s : upTo(m.nsensor)) {
    if (m.sensor_historyadr[s] < 0 || m.sensor_delay[s] <= 0) continue;
    if (disabled(m, mjDSBL_SENSOR)) break;
    check("sensor", s, History::ofSensor(m, d.history, s), m.sensor_history[s][0],
          m.sensor_delay[s], m.sensor_interval[s][0]);
  }
}

bool delaysFit(const Model& m) {
  if (hasQuirk(m.opt, quirk::kDelaysCutShort)) return true;
  const auto fits = [&](double delay, double period, int samples) {
    return delay <= 0 || History::samplesFor(delay, m.opt.timestep, period) <= samples;
  };
  bool all = true;
  for (int a : upTo(m.nactuator)) all &= fits(m.actuator_delay[a], 0, m.actuator_history[a][0]);
  for (int s : upTo(m.nsensor))
    all &= fits(m.sensor_delay[s], m.sensor_interval[s][0], m.sensor_history[s][0]);
  return all;
}

void Past::delayControls(double* controls) const {
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_delay[a] <= 0 || m.actuator_ctrlnum[a] == 0) continue;
    History::ofActuator(m, histories, a)
        .readInto(time - m.actuator_delay[a], controls + m.actuator_ctrladr[a]);
  }
}

void Past::recordControls(const double* controls) const {
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_historyadr[a] < 0 || m.actuator_ctrlnum[a] == 0) continue;
    std::copy_n(controls + m.actuator_ctrladr[a], m.actuator_ctrlnum[a],
                History::ofActuator(m, histories, a).insert(time));
  }
}

bool Past::readSensor(int sensor, double* out) const {
  if (m.sensor_historyadr[sensor] < 0) return false;
  const History history = History::ofSensor(m, histories, sensor);
  if (m.sensor_delay[sensor] <= 0 && isDue(m, sensor, history, time)) return false;
  history.readInto(time - m.sensor_delay[sensor], out);
  return true;
}

double* Past::nextSample(int sensor) const {
  if (m.sensor_historyadr[sensor] < 0) return nullptr;
  const History history = History::ofSensor(m, histories, sensor);
  if (!isDue(m, sensor, history, time)) return nullptr;
  history.lastDue() += m.sensor_interval[sensor][0];
  return history.insert(time);
}

const mjtNum* api::mj_readCtrl(const mjModel* m, const mjData* d, int id, mjtNum time,
                               mjtNum* result, int interp) {
  checkId(id, view(m).nactuator, "actuator");
  if (m->actuator_ctrlnum[id] == 0) fail("actuator {} has no control", id);
  if (m->actuator_historyadr[id] < 0) return d->ctrl + m->actuator_ctrladr[id];
  const double* values = History::ofActuator(view(m), view(d).history, id)
                             .read(time - m->actuator_delay[id], interp, result);
  return values == result ? nullptr : values;
}

const mjtNum* api::mj_readSensor(const mjModel* m, const mjData* d, int id, mjtNum time,
                                 mjtNum* result, int interp) {
  checkId(id, view(m).nsensor, "sensor");
  if (m->sensor_historyadr[id] < 0) return d->sensordata + m->sensor_adr[id];
  const double* values = History::ofSensor(view(m), view(d).history, id)
                             .read(time - m->sensor_delay[id], interp, result);
  return values == result ? nullptr : values;
}

void api::mj_initCtrlHistory(const mjModel* m, mjData* d, int id, const mjtNum* times,
                             const mjtNum* values) {
  History::ofActuator(view(m), view(d).history, id).assign(times, values);
}

void api::mj_initSensorHistory(const mjModel* m, mjData* d, int id, const mjtNum* times,
                               const mjtNum* values, mjtNum phase) {
  const History history = History::ofSensor(view(m), view(d).history, id);
  history.assign(times, values);
  history.lastDue() = phase;
}

}  // namespace supple
