#include "test/speed/report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace testspeed {
namespace {

struct Figure {
  const char *label, *key;
  double value;
  int decimals;
  const char* unit = "";
};

std::vector<Figure> speedOf(const auto& report, double seconds, double steps) {
  return {
      {"Simulation time", "seconds", seconds, 2, "s"},
      {"Steps per second", "steps_per_second", steps / seconds, 0},
      {"Realtime factor", "realtime_factor", steps * report.model.opt.timestep / seconds, 2, "x"},
      {"Time per step", "microseconds_per_step", 1e6 * seconds / steps, 1, "us"}};
}

std::vector<Figure> totalFigures(const Report& report) {
  return speedOf(report, report.measurement.seconds,
                 static_cast<double>(report.settings.steps) * report.settings.threads);
}

std::vector<Figure> threadFigures(const Report& report) {
  const Rollout& first = report.measurement.rollouts.front();
  std::vector<Figure> figures = speedOf(report, first.seconds, report.settings.steps);
  figures.insert(
      figures.end(),
      {{"Median step", "median_microseconds", 1e6 * first.median_step, 1, "us"},
       {"99.9th percentile", "p999_microseconds", 1e6 * first.rare_step, 1, "us"},
       {"Worst step", "worst_microseconds", 1e6 * first.worst_step, 1, "us"},
       {"Solver iterations / step", "iterations_per_step", first.iterations, 2},
       {"Contacts / step", "contacts_per_step", first.contacts, 2},
       {"Constraints / step", "constraints_per_step", first.constraints, 2},
       {"Degrees of freedom", "degrees_of_freedom", static_cast<double>(report.model.nv), 0},
       {"Peak memory", "peak_kibibytes", static_cast<double>(first.peak_bytes) / 1024, 0, "KiB"},
       {"Warnings", "warnings", static_cast<double>(first.warnings), 0}});
  return figures;
}

struct Stage {
  const char* name;
  int depth;
  double seconds;
};

std::vector<Stage> stagesOf(const Report& report) {
  const auto& time = report.measurement.rollouts.front().stage_seconds;
  double other = time[mjTIMER_STEP];
  for (int stage = mjTIMER_POSITION; stage <= mjTIMER_ADVANCE; stage++) other -= time[stage];
  return {{"step", 0, time[mjTIMER_STEP]},
          {"position", 1, time[mjTIMER_POSITION]},
          {"kinematics", 2, time[mjTIMER_POS_KINEMATICS]},
          {"inertia", 2, time[mjTIMER_POS_INERTIA]},
          {"collision", 2, time[mjTIMER_POS_COLLISION]},
          {"broadphase", 3, time[mjTIMER_COL_BROAD]},
          {"narrowphase", 3, time[mjTIMER_COL_NARROW]},
          {"make", 2, time[mjTIMER_POS_MAKE]},
          {"project", 2, time[mjTIMER_POS_PROJECT]},
          {"velocity", 1, time[mjTIMER_VELOCITY]},
          {"actuation", 1, time[mjTIMER_ACTUATION]},
          {"constraint", 1, time[mjTIMER_CONSTRAINT]},
          {"advance", 1, time[mjTIMER_ADVANCE]},
          {"other", 1, other}};
}

std::string table(const std::vector<Figure>& figures) {
  std::string text;
  for (const Figure& figure : figures) {
    text += fmt::format("  {:<25}: {:.{}f}{}{}\n", figure.label, figure.value, figure.decimals,
                        *figure.unit ? " " : "", figure.unit);
  }
  return text;
}

constexpr const char* kBatchStages[mjNBATCHSTAGE] = {"kinematics",  "collision", "forces",
                                                     "constraints", "sensors",   "integration"};

std::vector<Figure> batchFigures(const BatchReport& report) {
  const BatchMeasurement& measured = report.measurement;
  const double steps = static_cast<double>(report.settings.steps) * report.settings.worlds;
  std::vector<Figure> figures = speedOf(report, measured.seconds, steps);
  figures.back().decimals = 2;
  figures.insert(figures.end(),
                 {{"Worlds", "worlds", static_cast<double>(report.settings.worlds), 0},
                  {"Lanes", "lanes", static_cast<double>(measured.lanes), 0},
                  {"State per world", "bytes_per_world",
                   static_cast<double>(measured.bytes_per_world), 0, "bytes"},
                  {"Warnings", "warnings", static_cast<double>(measured.warnings), 0}});
  return figures;
}

std::string heading(const auto& report) {
  return fmt::format("{}: {} steps of {:g} s\n\n", report.path, report.settings.steps,
                     report.model.opt.timestep);
}

nlohmann::ordered_json settingsOf(const auto& report) {
  return {{"model", report.path},
          {"steps", report.settings.steps},
          {"threads", report.settings.threads},
          {"timestep", report.model.opt.timestep}};
}

// A file name need not be valid UTF-8.
std::string dump(const nlohmann::ordered_json& json) {
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string asText(const BatchReport& report) {
  std::string text = heading(report) + table(batchFigures(report)) + "\nStages\n";
  for (int stage = 0; const std::string& reason : report.measurement.per_world) {
    text += fmt::format("  {:<25}: {}{}\n", kBatchStages[stage++],
                        reason.empty() ? "in lanes" : "per world, for ", reason);
  }
  return text;
}

std::string asJson(const BatchReport& report) {
  nlohmann::ordered_json json = settingsOf(report);
  json["precision"] = report.settings.single ? "single" : "double";
  for (const Figure& figure : batchFigures(report)) json[figure.key] = figure.value;
  json["per_world"] = nlohmann::json::object();
  for (int stage = 0; stage < mjNBATCHSTAGE; stage++) {
    const std::string& reason = report.measurement.per_world[stage];
    if (!reason.empty()) json["per_world"][kBatchStages[stage]] = reason;
  }
  return dump(json);
}

std::string asText(const Report& report) {
  const Settings& settings = report.settings;
  std::string text = heading(report);
  if (settings.threads > 1) {
    text += fmt::format("All {} threads\n{}\nFirst thread\n", settings.threads,
                        table(totalFigures(report)));
  }
  text += table(threadFigures(report)) + "\nTime per step by stage\n";
  const std::vector<Stage> stages = stagesOf(report);
  for (const Stage& stage : stages) {
    text += fmt::format(
        "  {:<25}: {:8.2f} us {:6.1f}%\n", std::string(int64_t{2} * stage.depth, ' ') + stage.name,
        1e6 * stage.seconds, stage.seconds > 0 ? 100 * stage.seconds / stages.front().seconds : 0);
  }
  return text;
}

std::string asJson(const Report& report) {
  nlohmann::ordered_json json = settingsOf(report);
  for (const Figure& figure : threadFigures(report)) json[figure.key] = figure.value;
  for (const Figure& figure : totalFigures(report)) json["all_threads"][figure.key] = figure.value;
  for (const Stage& stage : stagesOf(report))
    json["stage_microseconds"][stage.name] = 1e6 * stage.seconds;
  return dump(json);
}

}  // namespace testspeed
