// simulate [MODEL]: the interactive viewer.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "viewer/app/show.h"

namespace supple::viewer {
namespace {

struct Start {
  std::string model, key;
  double time = 0;
  std::optional<double> duration;
  std::vector<std::string> plots;
};

std::filesystem::path programFolder() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
}

// Loads the model now, and brings it to the state asked for.
void prepare(const Start& start, Session& session, Document& document) {
  for (document.poll(session); document.loading(); document.poll(session))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (!session.world) return;
  if (!start.key.empty()) {
    const int key = mj_name2id(&session.m(), mjOBJ_KEY, start.key.c_str());
    if (key < 0) throw std::runtime_error("the model has no keyframe '" + start.key + "'");
    session.reset(key);
  }
  for (const std::string& names : start.plots) session.addChart(names);
  for (int64_t steps = std::lround(start.time / session.m().opt.timestep); steps > 0; steps--)
    session.step();
  session.refresh();
  if (start.duration) session.end_time = session.d().time + *start.duration;
}

int simulate(int argc, char** argv) {
  CLI::App app(
      "Shows a model, and simulates it in real time. Press F1 in the window for the controls.",
      "simulate");
  const ThrowingErrors throwing(ThrowingErrors::kAllThreads);
  Session session;
  Document document;
  WindowOptions options;
  Start start;
  std::string screenshot, video;
  std::vector<std::string> plugins;
  CLI::Option* model = app.add_option("model", start.model, "An MJCF, URDF, MJZ or MJB file");
  app.add_flag("--paused", session.paused, "Waits for Space before it runs");
  app.add_option("--key", start.key, "Starts from the keyframe of this name")->needs(model);
  app.add_option("--time", start.time, "First simulates this many seconds")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->needs(model);
  app.add_option("--plugin", plugins,
                 "Loads a library of plugins, or each in a folder; may be repeated")
      ->check(CLI::ExistingPath.description(""))
      ->type_name("PATH")
      ->allow_extra_args(false);
  app.add_option("--plot", start.plots, "Plots signals, as in ctrl/knee,qpos/knee; may be repeated")
      ->type_name("SIGNALS")
      ->allow_extra_args(false)
      ->needs(model);
  app.add_option("--noise", session.noise.scale,
                 "Adds noise to the controls, as a share of half their range")
      ->check(CLI::Range(0.0, 1e6).description(""));
  app.add_option("--threads", session.threads, "For each step")
      ->check(CLI::Range(1, 1024).description(""));
  app.add_option("--width", options.width, "Of the window")
      ->check(CLI::Range(100, 16384))
      ->capture_default_str();
  app.add_option("--height", options.height, "Of the window")
      ->check(CLI::Range(100, 16384))
      ->capture_default_str();
  CLI::Option* still =
      app.add_option("--screenshot", screenshot, "Saves the window to this PNG file, and exits")
          ->type_name("FILE");
  app.add_option("--record", video, "Records the scene to this video file, through ffmpeg")
      ->type_name("FILE")
      ->needs(model)
      ->excludes(still);
  app.add_option("--duration", start.duration,
                 "Exits after simulating this many seconds in the window")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->needs(model)
      ->excludes(still);
  app.set_version_flag("--version", "Supple " SUPPLE_VERSION);
  CLI11_PARSE(app, argc, argv);

  // Not the working folder's or the model's, since opening a model must not run code that came
  // with it.
  const std::filesystem::path beside = programFolder() / "mujoco_plugin";
  if (beside.is_absolute() && is_directory(beside)) loadPlugins(beside);
  for (const std::string& path : plugins) loadPlugins(path);

  options.screenshot = screenshot;
  options.video = video;
  const bool unattended = !screenshot.empty() || start.duration;
  if (!start.model.empty()) {
    document.open(std::filesystem::path(start.model));
    if (unattended || !start.key.empty() || start.time > 0 || !start.plots.empty() ||
        !video.empty())
      prepare(start, session, document);
    if ((unattended || !video.empty()) && !session.error.empty()) return 1;
  }
  show(session, document, options);
  return unattended && !session.error.empty();
}

}  // namespace
}  // namespace supple::viewer

int main(int argc, char** argv) {
  try {
    return supple::viewer::simulate(argc, argv);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "simulate: {}\n", failure.what());
    return 1;
  }
}
