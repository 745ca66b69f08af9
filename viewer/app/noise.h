#pragma once

#include <supple/supple.h>

#include <random>
#include <vector>

namespace supple::viewer {

// Smooth noise that is added to the controls for a step, and taken off again, so that the sliders
// stay where they are.
class ControlNoise {
 public:
  void add(const mjModel& m, mjData& d);
  void remove(mjData& d);

  double scale = 0;               // standard deviation, as a share of half the range, or else of 1
  double correlation_time = 0.1;  // seconds

 private:
  std::mt19937 generator_;
  std::vector<double> process_, clean_, noisy_;
};

}  // namespace supple::viewer
