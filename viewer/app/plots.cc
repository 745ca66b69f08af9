#include "viewer/app/plots.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "engine/base/range.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

constexpr int kPointsKept = 300, kMostSensorLines = 12;

double milliseconds() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

template <size_t kSize>
void setText(char (&buffer)[kSize], const std::string& text) {
  mju_strncpy(buffer, text.c_str(), kSize);
}

void append(mjvFigure& figure, int line, const std::string& name, double x, double y) {
  setText(figure.linename[line], name);
  float* points = figure.linedata[line];
  int& count = figure.linepnt[line];
  if (count == kPointsKept) std::copy(points + 2, points + 2 * count--, points);
  points[2 * count] = x;
  points[2 * count + 1] = y;
  count++;
}

void clear(mjvFigure& figure) { std::ranges::fill(figure.linepnt, 0); }

}  // namespace

Plots::Plots() {
  constexpr const char* kTitles[] = {"Sensors", "Energy", "Convergence (log10) by iteration",
                                     "Milliseconds per step"};
  for (int kind : upTo(kKinds)) {
    mjvFigure& figure = figures_[kind];
    mjv_defaultFigure(&figure);
    setText(figure.title, kTitles[kind]);
    setText(figure.xformat, kind == kSolver ? "%.3g" : "%.1f s");
    setText(figure.yformat, "%.3g");
    setText(figure.minwidth, "-0.0000");
    figure.range[0][1] = figure.range[1][1] = 0;
    figure.gridsize[0] = figure.gridsize[1] = 3;
    figure.linewidth = 1.5f;
    std::ranges::copy(std::array{0.09f, 0.1f, 0.12f, 0.88f}, figure.figurergba);
    figure.panergba[3] = 0;
    figure.legendrgba[3] = 0.5f;
    std::ranges::fill(figure.gridrgb, 0.3f);
  }
}

Plots::~Plots() { keepClock(false); }

// Reading the clock slows each step, so it is done only while someone looks.
void Plots::keepClock(bool wanted) {
  if (wanted && !mjcb_time) mjcb_time = milliseconds;
  if (!wanted && mjcb_time == milliseconds) mjcb_time = nullptr;
}

void Plots::sample(Session& session) {
  const mjModel& m = session.m();
  mjData& d = session.d();
  keepClock(shown[kTiming]);
  const bool new_world = std::exchange(generation_, session.generation) != session.generation;
  if (new_world) sensor_ = -1;
  for (int kind : upTo(kKinds)) {
    if (new_world || d.time < time_ || !shown[kind]) clear(figures_[kind]);
  }
  if (shown[kSolver]) sampleSolver(d);
  if (std::exchange(time_, d.time) == d.time) return;
  if (shown[kSensors]) sampleSensors(m, d);
  if (shown[kTiming]) sampleTiming(d);
  std::ranges::copy(d.timer, timers_);
  if (shown[kEnergy]) {
    if (!(m.opt.enableflags & mjENBL_ENERGY)) {
      mj_energyPos(&m, &d);
      mj_energyVel(&m, &d);
    }
    append(figures_[kEnergy], 0, "total", d.time, d.energy[0] + d.energy[1]);
    append(figures_[kEnergy], 1, "potential", d.time, d.energy[0]);
    append(figures_[kEnergy], 2, "kinetic", d.time, d.energy[1]);
  }
}

void Plots::sampleSensors(const mjModel& m, const mjData& d) {
  int line = 0;
  for (int sensor : upTo(m.nsensor)) {
    if (sensor_ >= 0 && sensor != sensor_) continue;
    for (int i : upTo(std::min(m.sensor_dim[sensor], kMostSensorLines - line))) {
      const std::string name = nameOf(m, mjOBJ_SENSOR, sensor, "sensor");
      append(figures_[kSensors], line++,
             m.sensor_dim[sensor] > 1 ? fmt::format("{} {}", name, i) : name, d.time,
             d.sensordata[m.sensor_adr[sensor] + i]);
    }
  }
}

// Of the island that took longest.
void Plots::sampleSolver(const mjData& d) {
  mjvFigure& figure = figures_[kSolver];
  const int* counts = d.solver_niter;
  const int64_t island =
      std::max_element(counts, counts + std::clamp(d.nisland, 1, mjNISLAND)) - counts;
  // One point makes no line, so the last solve that had two stays up.
  if (counts[island] < 2) return;
  clear(figure);
  for (int i : upTo(std::min(counts[island], mjNSOLVER))) {
    const mjSolverStat& iteration = d.solver[island * mjNSOLVER + i];
    append(figure, 0, "improvement", i + 1, std::log10(std::max(iteration.improvement, mjMINVAL)));
    append(figure, 1, "gradient", i + 1, std::log10(std::max(iteration.gradient, mjMINVAL)));
  }
}

void Plots::sampleTiming(const mjData& d) {
  constexpr std::pair<mjtTimer, const char*> kStages[] = {{mjTIMER_STEP, "total"},
                                                          {mjTIMER_POS_COLLISION, "collision"},
                                                          {mjTIMER_POS_MAKE, "constraints"},
                                                          {mjTIMER_CONSTRAINT, "solver"},
                                                          {mjTIMER_POS_KINEMATICS, "kinematics"},
                                                          {mjTIMER_ADVANCE, "integration"}};
  const int steps = d.timer[mjTIMER_STEP].number - timers_[mjTIMER_STEP].number;
  if (steps <= 0 || d.timer[mjTIMER_STEP].duration <= timers_[mjTIMER_STEP].duration) return;
  int line = 0;
  for (const auto& [stage, name] : kStages)
    append(figures_[kTiming], line++, name, d.time,
           (d.timer[stage].duration - timers_[stage].duration) / steps);
}

void Plots::sensorChoice(const mjModel& m) {
  if (!shown[kSensors] || m.nsensor == 0 || sensor_ >= m.nsensor) return;
  const auto label = [&](int sensor) {
    return sensor < 0 ? "All" : nameOf(m, mjOBJ_SENSOR, sensor, "sensor");
  };
  if (!ImGui::BeginCombo(row("Sensor plotted").c_str(), label(sensor_).c_str())) return;
  forVisibleRows(m.nsensor + 1, [&](int i) {
    if (ImGui::Selectable(label(i - 1).c_str())) {
      sensor_ = i - 1;
      clear(figures_[kSensors]);
    }
  });
  ImGui::EndCombo();
}

// They are stacked from the lower right.
void Plots::draw(mjrRect viewport, const mjrContext& context) {
  const int gap = context.charHeight / 3, count = std::ranges::count(shown, true);
  const int width = std::min(22 * context.charHeight, viewport.width - 2 * gap);
  const int height =
      std::min(12 * context.charHeight, (viewport.height - gap) / std::max(count, 1) - gap);
  int bottom = viewport.bottom + gap;
  for (int kind : downFrom(kKinds)) {
    if (!shown[kind]) continue;
    mjr_figure({viewport.left + viewport.width - width - gap, bottom, width, height},
               &figures_[kind], &context);
    bottom += height + gap;
  }
}

}  // namespace supple::viewer
