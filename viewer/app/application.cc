#include "viewer/app/application.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "viewer/app/physics_thread.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

constexpr double kFrameSeconds = 1.0 / 60;
// The interface takes this many frames to come to rest after a change.
constexpr int kSettlingFrames = 3;

}  // namespace

Application::Application(Session& session, Document& document, const WindowOptions& options)
    : session_(session),
      document_(document),
      options_(options),
      window_(options.width, options.height),
      left_panel_(options.left_panel),
      right_panel_(options.right_panel) {}

void Application::run() {
  if (!options_.screenshot.empty()) {
    for (int frame = 1; frame < kSettlingFrames; frame++) {
      update();
      ImGui::EndFrame();
    }
    update();
    draw();
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    return stage_.save({0, 0, int(size.x), int(size.y)}, options_.screenshot);
  }
  std::optional<PhysicsThread> physics;
  int frames_owed = 0;
  bool started = false;
  while (!session_.closing && !glfwWindowShouldClose(window_.handle())) {
    const double start = glfwGetTime();
    glfwPollEvents();
    document_.poll(session_);
    const bool expired = !notice_.empty() && start > notice_until_;
    if (expired) notice_.clear();
    if (session_.changed.exchange(false) || window_.hasEvents() || window_.exposed || expired ||
        picker_.active())
      frames_owed = kSettlingFrames;
    window_.exposed = false;

    if (frames_owed > 0) {
      frames_owed--;
      // Events that have piled up behind a slow frame are worked off without drawing.
      for (update(); window_.hasEvents(); update()) ImGui::EndFrame();
      if (!std::exchange(started, true) && !options_.video.empty()) {
        const std::lock_guard lock(session_.mutex);
        startRecording(options_.video);
      }
      draw();
      glfwSwapBuffers(window_.handle());
    }
    // Not before now, or the first moments would pass unseen while the shaders compile.
    if (!physics && !session_.passive) physics.emplace(session_);
    if (options_.on_tick) options_.on_tick();
    // A swap waits for the display, if the driver honors that.
    const double spare = start + (frames_owed > 0 ? 0.5 : 1) * kFrameSeconds - glfwGetTime();
    if (spare > 0 && !window_.hasEvents())
      std::this_thread::sleep_for(std::chrono::duration<double>(spare));
  }
  physics.reset();
  const std::lock_guard lock(session_.mutex);
  if (video_) stopRecording();
}

void Application::update() {
  const bool waiting = picker_.opening() || plots_.opening();
  const auto events = waiting ? std::vector<Event>() : window_.takeEvents();
  gui_.beginFrame(events, scale());
  const bool typed = typing();
  respond(events);
  for (const Event& event : events) {
    if (options_.on_key && event.kind == Event::kKey && event.down && !typed)
      options_.on_key(event.code);
  }
}

void Application::draw() {
  try {
    stage_.draw(viewport_);
    if (std::exchange(wants_screenshot_, false)) saveScreenshot();
  } catch (const std::exception& failure) {
    const std::lock_guard lock(session_.mutex);
    session_.complain(failure.what());
  }
  try {
    if (video_) recordFrame();
  } catch (const std::exception& failure) {
    const std::lock_guard lock(session_.mutex);
    video_.reset();
    session_.hold_at.reset();
    session_.complain(failure.what());
  }
  Gui::draw();
}

void Application::respond(const std::vector<Event>& events) {
  const std::lock_guard lock(session_.mutex);
  const ImGuiIO& io = ImGui::GetIO();
  const bool was_editing = ImGui::IsAnyItemActive();
  for (const Event& event : events) {
    session_.attempt([&] {
      mouse_.handle(event, !io.WantCaptureMouse, scene_area_, stage_.scene(), session_);
      if (event.kind == Event::kDrop && !session_.passive) document_.open(event.path);
      const bool key = event.kind == Event::kKey || event.kind == Event::kRepeat;
      if (key && event.down && !typing() && !picker_.active()) handleKey(event);
    });
  }
  layOut();
  session_.viewport = viewport_ = {int(scene_area_.left),
                                   int(io.DisplaySize.y - scene_area_.top - scene_area_.height),
                                   int(scene_area_.width), int(scene_area_.height)};
  session_.attempt([&] {
    const bool edited =
        !events.empty() && (was_editing || ImGui::IsAnyItemActive() || session_.perturb.active);
    if (session_.world && !session_.passive && session_.paused && edited) {
      session_.applyPull(session_.m(), session_.d(), true);
      session_.refresh();
    }
    stage_.update(session_,
                  std::clamp<int>(std::lround(100 * scale()), mjFONTSCALE_50, mjFONTSCALE_300),
                  show_targets_);
  });
  played_when_staged_ = session_.played;
  // The model's own name comes first among its names.
  window_.setTitle(session_.world ? std::string(session_.m().names) + " - Supple" : "Supple");
}

void show(Session& session, Document& document, const WindowOptions& options) {
  static std::mutex only_one;
  const std::unique_lock turn(only_one, std::try_to_lock);
  if (!turn) throw std::runtime_error("another viewer is already open");
  const ThrowingErrors throwing(ThrowingErrors::kThisThread);
  std::make_unique<Application>(session, document, options)->run();
}

}  // namespace supple::viewer
