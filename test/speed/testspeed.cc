// testspeed MODEL: how fast a model steps, and where the time goes.
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <optional>

#include "test/speed/report.h"

namespace testspeed {
namespace {

constexpr int kBatchSteps = 1000;

// Flags that replace the model's own options, if they are given.
class Overrides {
 public:
  explicit Overrides(CLI::App& app) : app_(app) {
    keyword("--solver", &mjOption::solver, {"PGS", "CG", "Newton", "Wide"});
    keyword("--cone", &mjOption::cone, {"pyramidal", "elliptic"});
    keyword("--jacobian", &mjOption::jacobian, {"dense", "sparse", "auto"});
    keyword("--integrator", &mjOption::integrator,
            {"Euler", "RK4", "implicit", "implicitfast", "discrete"});
    number("--iterations", &mjOption::iterations);
    number("--tolerance", &mjOption::tolerance);
    number("--sleep_tolerance", &mjOption::sleep_tolerance);
    number("--noslip_iterations", &mjOption::noslip_iterations);
    number("--wide_substeps", &mjOption::wide_substeps);
    number("--wide_iterations", &mjOption::wide_iterations);
    number("--maxrecovery", &mjOption::maxrecovery);
    enable("--speculative", mjENBL_SPECULATIVE);
    enable("--hard", mjENBL_HARD);
  }

  void applyTo(mjOption& options) const {
    for (const auto& change : changes_) change(options);
  }

 private:
  static constexpr const char* kHelp = "Replaces the model's option";

  void keyword(const char* flag, int mjOption::*member, const std::vector<std::string>& words) {
    const auto choose = [=, this](const std::string& word) {
      const auto value = static_cast<int>(std::ranges::find(words, word) - words.begin());
      changes_.emplace_back([=](mjOption& options) { options.*member = value; });
    };
    app_.add_option_function<std::string>(flag, choose, kHelp)
        ->transform(CLI::IsMember(words, CLI::ignore_case));
  }

  void enable(const char* flag, int bit) {
    const auto set = [=, this](bool on) {
      changes_.emplace_back([=](mjOption& options) {
        options.enableflags = on ? options.enableflags | bit : options.enableflags & ~bit;
      });
    };
    app_.add_flag_function(
        flag, [=](std::int64_t count) { set(count > 0); },
        "Enables the flag, or with =false disables it");
  }

  template <class T>
  void number(const char* flag, T mjOption::*member) {
    const auto set = [=, this](const T& value) {
      changes_.emplace_back([=](mjOption& options) { options.*member = value; });
    };
    app_.add_option_function<T>(flag, set, kHelp)
        ->check(CLI::NonNegativeNumber.description("NONNEGATIVE"));
  }

  CLI::App& app_;
  std::vector<std::function<void(mjOption&)>> changes_;
};

void drawProgress(double share) {
  constexpr int kWidth = 40;
  fmt::print(stderr, "\r[{:<{}}] {:3.0f}%", std::string(static_cast<size_t>(share * kWidth), '#'),
             kWidth, 100 * share);
}

int run(int argc, char** argv) {
  CLI::App app(
      "Steps an MJCF model, from its keyframe 'test' if it has one, and reports the speed.");
  std::string path;
  Settings settings;
  bool json = false;
  app.option_defaults()->always_capture_default();
  app.add_option("model", path, "The MJCF file")->required();
  app.add_option("--nstep", settings.steps, "Steps per thread")
      ->check(CLI::Range(1, INT32_MAX).description("POSITIVE"));
  app.add_option("--nthread", settings.threads, "Simulations run side by side")
      ->check(CLI::Range(1, 512));
  app.add_option("--noisestd", settings.noise_size,
                 "Size of the control noise, as a share of half the range")
      ->check(CLI::Range(0.0, 1e6).description("NONNEGATIVE"));
  app.add_option("--noiserate", settings.noise_time,
                 "Time constant of the control noise, in seconds")
      ->check(CLI::Range(0.0, 1e6).description("NONNEGATIVE"));
  app.add_option("--nenginethread", settings.engine_threads, "Threads within one simulation")
      ->check(CLI::Range(0, 512));
  CLI::Option* worlds =
      app.add_option("--nworld", settings.worlds,
                     fmt::format("Step a batch of worlds on those threads, {} times by default",
                                 kBatchSteps))
          ->check(CLI::Range(1, INT32_MAX).description("POSITIVE"));
  app.add_flag("--single", settings.single, "Compute the batch in floats")->needs(worlds);
  app.add_flag("--json", json, "Print JSON");
  const Overrides overrides(app);
  CLI11_PARSE(app, argc, argv);

  char error[2000];
  const std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model(
      mj_loadXML(path.c_str(), nullptr, error, sizeof error), mj_deleteModel);
  if (!model) throw std::runtime_error(error);
  overrides.applyTo(model->opt);

  const bool watched = isatty(STDERR_FILENO);
  const auto print = [&](const auto& report) {
    if (watched) fmt::print(stderr, "\r\033[K");
    fmt::print("{}", json ? asJson(report) : asText(report));
  };
  const auto progress = watched ? drawProgress : nullptr;
  if (settings.worlds > 0) {
    if (app.count("--nstep") == 0) settings.steps = kBatchSteps;
    print(BatchReport{path, *model, settings, measureBatch(*model, settings, progress)});
  } else {
    print(Report{path, *model, settings, measure(*model, settings, progress)});
  }
  return 0;
}

}  // namespace
}  // namespace testspeed

int main(int argc, char** argv) {
  try {
    return testspeed::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "testspeed: %s\n", error.what());
    return 1;
  }
}
