// simulate [MODEL]: the interactive viewer.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "viewer/app/show.h"

namespace supple::viewer {
namespace {

struct Start {
  std::string model, key;
  double time = 0;
};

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
  for (int64_t steps = std::lround(start.time / session.m().opt.timestep); steps > 0; steps--)
    session.step();
  session.refresh();
}

int simulate(int argc, char** argv) {
  CLI::App app(
      "Shows a model, and simulates it in real time. Press F1 in the window for the controls.",
      "simulate");
  Session session;
  Document document;
  WindowOptions options;
  Start start;
  std::string screenshot;
  CLI::Option* model = app.add_option("model", start.model, "An MJCF, URDF, MJZ or MJB file");
  app.add_flag("--paused", session.paused, "Waits for Space before it runs");
  app.add_option("--key", start.key, "Starts from the keyframe of this name")->needs(model);
  app.add_option("--time", start.time, "First simulates this many seconds")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->needs(model);
  app.add_option("--width", options.width, "Of the window")
      ->check(CLI::Range(100, 16384))
      ->capture_default_str();
  app.add_option("--height", options.height, "Of the window")
      ->check(CLI::Range(100, 16384))
      ->capture_default_str();
  app.add_option("--screenshot", screenshot, "Saves the window to this PNG file, and exits")
      ->type_name("FILE");
  app.set_version_flag("--version", "Supple " SUPPLE_VERSION);
  CLI11_PARSE(app, argc, argv);

  options.screenshot = screenshot;
  if (!start.model.empty()) {
    document.open(std::filesystem::path(start.model));
    if (!screenshot.empty() || !start.key.empty() || start.time > 0)
      prepare(start, session, document);
    if (!screenshot.empty() && !session.error.empty()) return 1;
  }
  show(session, document, options);
  return !screenshot.empty() && !session.error.empty();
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
