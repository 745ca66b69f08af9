// What can be plotted, and its values at each of the latest steps.
#pragma once

#include <supple/supple.h>

#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace supple::viewer {

struct Interval {
  double low = 0, high = 0;

  double length() const { return high - low; }
};

struct Point {
  double x, y;
};

// The signals of one plot. Each entry is a name such as "sensor/gyro[0]", or stands for all that
// are under it, as "sensor/gyro" and "sensor" do. So it outlasts a change of the model.
using Selection = std::vector<std::string>;

// A signal is known by its place in `names`.
class SignalLog {
 public:
  // Lists the signals of a model. What is recorded stays only if they are the same as before.
  void describe(const mjModel& m);
  // Adds the data as a step has left it, and drops whatever is not earlier. The energy is taken
  // only if it is current.
  void record(const mjData& d, bool has_energy);
  void clear() { rows_.clear(); }

  const std::vector<std::string>& names() const { return names_; }
  std::vector<int> find(const Selection& selection) const;

  // A signal's line over some time, with no more than the least and the greatest value in each of
  // `parts` equal parts. So a spike of one step shows at any zoom.
  std::vector<Point> outline(int signal, Interval times, int parts) const;
  // At the step nearest to a time, or NaN.
  double valueAt(int signal, double time) const;
  Interval times() const;

  // Writes CSV, with a row for each step.
  void save(std::span<const int> signals, const std::filesystem::path& path) const;

 private:
  struct Row {
    double time;
    std::vector<double> values;
  };

  size_t firstRowFrom(double time) const;

  std::vector<std::string> names_;
  std::vector<std::pair<mjtNum * mjData::*, int64_t>> arrays_;  // with their lengths
  std::deque<Row> rows_;
  mjTimerStat timers_[mjNTIMER]{};  // as of the last row
};

}  // namespace supple::viewer
