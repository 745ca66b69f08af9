#include "viewer/app/signals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <utility>

#include "engine/base/range.h"
#include "viewer/app/world.h"

namespace supple::viewer {
namespace {

constexpr size_t kBudgetBytes = 100 << 20, kMostRows = 60000;
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

constexpr std::pair<mjtTimer, const char*> kStages[] = {{mjTIMER_STEP, "total"},
                                                        {mjTIMER_POS_COLLISION, "collision"},
                                                        {mjTIMER_POS_MAKE, "constraints"},
                                                        {mjTIMER_CONSTRAINT, "solver"},
                                                        {mjTIMER_POS_KINEMATICS, "kinematics"},
                                                        {mjTIMER_ADVANCE, "integration"}};

// An array of mjData, in which each element of one type owns a run of entries.
struct Source {
  const char* prefix;
  mjtNum* mjData::*array;
  int64_t length;
  mjtObj type;
  int64_t elements;
  const int* starts;
};

void addNames(const mjModel& m, const Source& source, std::vector<std::string>& names) {
  for (int id : upTo(source.elements)) {
    const int64_t end = id + 1 < source.elements ? source.starts[id + 1] : source.length;
    const int64_t width = end - source.starts[id];
    const std::string name =
        fmt::format("{}/{}", source.prefix, nameOf(m, source.type, id, mju_type2Str(source.type)));
    for (int i : upTo(width)) names.push_back(width > 1 ? fmt::format("{}[{}]", name, i) : name);
  }
}

bool isUnder(std::string_view name, std::string_view entry) {
  if (!name.starts_with(entry)) return false;
  return name.size() == entry.size() || name[entry.size()] == '/' || name[entry.size()] == '[';
}

// As RFC 4180 has it. No name starts as a formula does, since each starts with its kind.
std::string csvField(const std::string& text) {
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string field = "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

}  // namespace

void SignalLog::describe(const mjModel& m) {
  const Source sources[] = {
      {"qpos", &mjData::qpos, m.nq, mjOBJ_JOINT, m.njnt, m.jnt_qposadr},
      {"qvel", &mjData::qvel, m.nv, mjOBJ_JOINT, m.njnt, m.jnt_dofadr},
      {"ctrl", &mjData::ctrl, m.nu, mjOBJ_ACTUATOR, m.nactuator, m.actuator_ctrladr},
      {"force", &mjData::actuator_force, m.nout, mjOBJ_ACTUATOR, m.nactuator, m.actuator_outadr},
      {"sensor", &mjData::sensordata, m.nsensordata, mjOBJ_SENSOR, m.nsensor, m.sensor_adr}};
  std::vector<std::string> names;
  arrays_.clear();
  for (const Source& source : sources) {
    addNames(m, source, names);
    arrays_.emplace_back(source.array, source.length);
  }
  names.insert(names.end(), {"energy/total", "energy/potential", "energy/kinetic"});
  for (const auto& [stage, name] : kStages) names.push_back(std::string("timing/") + name);
  if (names != names_) clear();
  names_ = std::move(names);
}

void SignalLog::record(const mjData& d, bool has_energy) {
  while (!rows_.empty() && !(rows_.back().time < d.time)) rows_.pop_back();
  std::vector<double> values;
  if (rows_.size() >=
      std::clamp<size_t>(kBudgetBytes / (names_.size() * sizeof(double)), 2, kMostRows)) {
    values = std::move(rows_.front().values);
    rows_.pop_front();
  }
  values.clear();
  values.reserve(names_.size());
  for (const auto& [array, length] : arrays_)
    values.insert(values.end(), d.*array, d.*array + length);
  for (const double energy : {d.energy[0] + d.energy[1], d.energy[0], d.energy[1]})
    values.push_back(has_energy ? energy : kMissing);

  const auto spent = [&](mjtTimer stage) {
    return d.timer[stage].duration - timers_[stage].duration;
  };
  const int steps = d.timer[mjTIMER_STEP].number - timers_[mjTIMER_STEP].number;
  const bool timed = steps > 0 && spent(mjTIMER_STEP) > 0;
  for (const auto& [stage, name] : kStages)
    values.push_back(timed ? spent(stage) / steps : kMissing);
  std::ranges::copy(d.timer, timers_);
  rows_.push_back({d.time, std::move(values)});
}

std::vector<int> SignalLog::find(const Selection& selection) const {
  std::vector<int> found;
  std::vector<bool> taken(names_.size());
  for (const std::string& entry : selection) {
    for (int signal : upTo(names_.size())) {
      if (taken[signal] || !isUnder(names_[signal], entry)) continue;
      taken[signal] = true;
      found.push_back(signal);
    }
  }
  return found;
}

size_t SignalLog::firstRowFrom(double time) const {
  return std::ranges::lower_bound(rows_, time, {}, &Row::time) - rows_.begin();
}

std::vector<Point> SignalLog::outline(int signal, Interval times, int parts) const {
  // With one more row at each end, the line runs to the edges.
  auto row = rows_.begin() + (std::max<size_t>(firstRowFrom(times.low), 1) - 1);
  const auto end = rows_.begin() + std::min(firstRowFrom(times.high) + 1, rows_.size());
  const auto partOf = [&](const Row& one) { return std::floor(one.time / times.length() * parts); };
  std::vector<Point> points;
  while (row < end) {
    const double part = partOf(*row);
    Point least{row->time, row->values[signal]}, most = least;
    for (row++; row < end && partOf(*row) == part; row++) {
      const Point point{row->time, row->values[signal]};
      if (point.y < least.y || std::isnan(least.y)) least = point;
      if (point.y > most.y || std::isnan(most.y)) most = point;
    }
    points.push_back(least.x < most.x ? least : most);
    if (least.x != most.x) points.push_back(least.x < most.x ? most : least);
  }
  return points;
}

double SignalLog::valueAt(int signal, double time) const {
  if (rows_.empty()) return kMissing;
  size_t row = std::min(firstRowFrom(time), rows_.size() - 1);
  if (row > 0 && time - rows_[row - 1].time < rows_[row].time - time) row--;
  return rows_[row].values[signal];
}

Interval SignalLog::times() const {
  return rows_.empty() ? Interval{} : Interval{rows_.front().time, rows_.back().time};
}

void SignalLog::save(std::span<const int> signals, const std::filesystem::path& path) const {
  std::ofstream file(path);
  file << "time";
  for (const int signal : signals) file << ',' << csvField(names_[signal]);
  file << '\n';
  for (const auto& [time, values] : rows_) {
    file << fmt::to_string(time);
    for (const int signal : signals)
      file << ',' << (std::isnan(values[signal]) ? "nan" : fmt::to_string(values[signal]));
    file << '\n';
  }
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path.string());
}

}  // namespace supple::viewer
