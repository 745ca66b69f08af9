#include <algorithm>

#include "engine/base/range.h"
#include "viewer/app/application.h"

namespace supple::viewer {
namespace {

constexpr double kSpeeds[] = {0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2,
                              0.3,   0.5,   0.75,  1,    1.5,  2,    4,   10};

}  // namespace

void Application::handleKey(const Event& event) {
  const int key = event.code;
  const bool shift = event.modifiers & GLFW_MOD_SHIFT, repeated = event.kind == Event::kRepeat;
  if (event.modifiers & (GLFW_MOD_ALT | GLFW_MOD_SUPER)) return;
  if (repeated && key != GLFW_KEY_LEFT && key != GLFW_KEY_RIGHT) return;
  if (event.modifiers & GLFW_MOD_CONTROL) return handleShortcut(key, shift);
  const auto flip = [](bool& flag) { flag = !flag; };
  switch (key) {
    case GLFW_KEY_TAB: return flip(shift ? right_panel_ : left_panel_);
    case GLFW_KEY_F1: return flip(show_help_);
    case GLFW_KEY_F2: return flip(show_statistics_);
    case GLFW_KEY_F3: flip(plots_.show_solver); return plots_.show("timing", plots_.show_solver);
    case GLFW_KEY_F4: return plots_.show("sensor", !plots_.shows("sensor"));
    case GLFW_KEY_F5: return window_.toggleFullScreen();
    case GLFW_KEY_F6: session_.options.frame = (session_.options.frame + 1) % mjNFRAME; return;
    case GLFW_KEY_F7: session_.options.label = (session_.options.label + 1) % mjNLABEL; return;
    case GLFW_KEY_ESCAPE:
      session_.camera.type = mjCAMERA_FREE;
      show_help_ = false;
      return;
    default: break;
  }
  if (!session_.world) return;
  switch (key) {
    case GLFW_KEY_F8: return plots_.addChart();
    case GLFW_KEY_SPACE: return flip(session_.paused);
    case GLFW_KEY_BACKSPACE: return session_.reset(kNoKey);
    case GLFW_KEY_LEFT: return stepBy(-1);
    case GLFW_KEY_RIGHT: return stepBy(1);
    case GLFW_KEY_MINUS:
    case GLFW_KEY_KP_SUBTRACT: return changeSpeed(-1);
    case GLFW_KEY_EQUAL:
    case GLFW_KEY_KP_ADD: return changeSpeed(1);
    case GLFW_KEY_LEFT_BRACKET: return cycleCamera(-1);
    case GLFW_KEY_RIGHT_BRACKET: return cycleCamera(1);
    case GLFW_KEY_PAGE_UP:
      return session_.select(session_.m().body_parentid[std::clamp<int>(session_.perturb.select, 0,
                                                                        session_.m().nbody - 1)]);
    default: return toggleFlag(key, shift);
  }
}

void Application::handleShortcut(int key, bool shift) {
  switch (key) {
    case GLFW_KEY_Q: session_.closing = true; return;
    case GLFW_KEY_O: return chooseFileToOpen();
    case GLFW_KEY_S: return chooseFileToSave(false);
    case GLFW_KEY_B: return chooseFileToSave(true);
    case GLFW_KEY_M: return print(true);
    case GLFW_KEY_D: return print(false);
    case GLFW_KEY_E: return savePlots();
    case GLFW_KEY_K: return addKeyframe();
    case GLFW_KEY_R: return toggleRecording();
    case GLFW_KEY_L: return document_.reload();
    case GLFW_KEY_C: return shift ? copyCamera() : copyState();
    case GLFW_KEY_P: wants_screenshot_ = true; return;
    case GLFW_KEY_A: return session_.world ? session_.frameModel() : void();
    case GLFW_KEY_MINUS: zoom_ = std::max(zoom_ - 0.125f, 0.75f); return;
    case GLFW_KEY_EQUAL: zoom_ = std::min(zoom_ + 0.125f, 3.0f); return;
    default: return;
  }
}

// GLFW numbers the keys of letters, digits and signs as ASCII does.
void Application::toggleFlag(int key, bool shift) {
  mjvOption& options = session_.options;
  if (key >= '0' && key < '0' + mjNGROUP)
    (shift ? options.sitegroup : options.geomgroup)[key - '0'] ^= 1;
  if (shift) return;
  for (int flag : upTo(mjNVISFLAG)) {
    if (*mjVISSTRING[flag][2] != key) continue;
    options.flags[flag] ^= 1;
    return;
  }
  for (int flag : upTo(mjNRNDFLAG)) session_.effects[flag] ^= *mjRNDSTRING[flag][2] == key;
}

void Application::chooseFileToOpen() {
  if (!session_.passive) picker_.start(false, document_.path().parent_path(), "");
}

// Forward it replays what is recorded, and simulates past the end.
void Application::stepBy(int steps) {
  if (session_.passive) return;
  const int wanted = session_.history.position() + steps;
  if (wanted < session_.history.size()) return session_.visit(wanted);
  session_.paused = true;
  session_.step();
  session_.refresh();
}

void Application::changeSpeed(int notches) {
  const auto* nearest = std::ranges::min_element(
      kSpeeds, {}, [&](double speed) { return std::abs(speed - session_.speed); });
  session_.speed = session_.achieved_speed =
      kSpeeds[std::clamp<int64_t>(nearest - kSpeeds + notches, 0, std::size(kSpeeds) - 1)];
}

// The free camera comes before the model's.
void Application::cycleCamera(int direction) {
  mjvCamera& camera = session_.camera;
  const int choices = session_.m().ncam + 1,
            current = camera.type == mjCAMERA_FIXED ? camera.fixedcamid + 1 : 0;
  camera.fixedcamid = (current + direction + choices) % choices - 1;
  camera.type = camera.fixedcamid < 0 ? mjCAMERA_FREE : mjCAMERA_FIXED;
}

void Application::notify(const std::string& text) {
  constexpr double kNoticeSeconds = 4;
  notice_ = text;
  notice_until_ = glfwGetTime() + kNoticeSeconds;
  session_.changed = true;
}

}  // namespace supple::viewer
