#pragma once

#include <array>

#include "viewer/app/session.h"

namespace supple::viewer {

// Live plots of sensors, energy, the solver's convergence and the time of each stage.
class Plots {
 public:
  enum Kind { kSensors, kEnergy, kSolver, kTiming, kKinds };
  static constexpr const char* kNames[kKinds] = {"Sensors", "Energy", "Solver", "Timing"};

  Plots();
  Plots(const Plots&) = delete;
  Plots& operator=(const Plots&) = delete;
  ~Plots();

  void sample(Session& session);
  void sensorChoice(const mjModel& m);
  void draw(mjrRect viewport, const mjrContext& context);

  std::array<bool, kKinds> shown{};

 private:
  void sampleSensors(const mjModel& m, const mjData& d);
  void sampleSolver(const mjData& d);
  void sampleTiming(const mjData& d);
  void keepClock(bool wanted);

  std::vector<mjvFigure> figures_{kKinds};
  int generation_ = 0;
  int sensor_ = -1;  // or all
  double time_ = 0;
  mjTimerStat timers_[mjNTIMER]{};
};

}  // namespace supple::viewer
