#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/range.h"
#include "viewer/app/application.h"
#include "viewer/app/panels.h"
#include "viewer/app/theme.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

constexpr int kFixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                       ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing;

using Fact = std::pair<const char*, std::string>;

void docked(const char* id, ImVec2 corner, ImVec2 size, int flags,
            const std::function<void()>& contents) {
  ImGui::SetNextWindowPos(corner);
  ImGui::SetNextWindowSize(size);
  if (ImGui::Begin(id, nullptr, kFixed | ImGuiWindowFlags_NoBringToFrontOnFocus | flags))
    contents();
  ImGui::End();
}

// A card over the scene. `anchor` is (0, 0) at the upper left and (1, 1) at the lower right.
void floating(const char* id, Mouse::Area area, ImVec2 anchor, unsigned color, int flags,
              const std::function<void()>& contents) {
  const float margin = em(0.6f);
  ImGui::SetNextWindowPos({float(area.left + margin + anchor.x * (area.width - 2 * margin)),
                           float(area.top + margin + anchor.y * (area.height - 2 * margin))},
                          ImGuiCond_Always, anchor);
  ImGui::PushStyleColor(ImGuiCol_WindowBg, shade(color, 0.92f));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.35f));
  if (ImGui::Begin(id, nullptr, kFixed | ImGuiWindowFlags_AlwaysAutoResize | flags)) {
    ImGui::PushTextWrapPos(std::max<float>(area.width - em(3), em(10)));
    contents();
    ImGui::PopTextWrapPos();
  }
  ImGui::End();
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
}

void facts(std::span<const Fact> list, float column) {
  for (const auto& [name, value] : list) {
    ImGui::TextDisabled("%s", name);
    ImGui::SameLine(column);
    ImGui::TextUnformatted(value.c_str());
  }
}

bool command(const char* label, const char* keys, bool enabled = true, float width = 0) {
  ImGui::BeginDisabled(!enabled);
  const bool pressed = ImGui::Button(label, {width, 0});
  ImGui::EndDisabled();
  tooltip(keys);
  ImGui::SameLine();
  return pressed;
}

}  // namespace

void Application::layOut() {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const bool loaded = static_cast<bool>(session_.world), bars = left_panel_ || right_panel_;
  const float bar =
      bars ? std::round(ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y) : 0;
  const float foot = loaded ? bar : 0, height = std::max(screen.y - bar - foot, 1.0f);
  const bool has_sliders =
      loaded &&
      session_.m().nu + session_.m().njnt + session_.m().neq + session_.parameters.size() > 0;
  const float left = loaded && left_panel_ ? em(17) : 0,
              right = has_sliders && right_panel_ ? em(18) : 0;
  scene_area_ = {left, bar, std::max(screen.x - left - right, 1.0f), height};

  constexpr int kUnscrolled = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;
  if (bar > 0) docked("toolbar", {0, 0}, {screen.x, bar}, kUnscrolled, [&] { toolbar(); });
  if (foot > 0)
    docked("timeline", {0, bar + height}, {screen.x, foot}, kUnscrolled, [&] { timeline(); });
  if (left > 0) {
    docked("left", {0, bar}, {left, height}, 0, [&] {
      viewSection(session_);
      physicsSection(session_);
      simulationSection(session_);
      watchSection(session_, watch_);
      renderingSection(session_, show_targets_);
      visualSection(session_);
      groupSection(session_);
      bodySection(session_);
    });
  }
  if (right > 0) {
    docked("right", {screen.x - right, bar}, {right, height}, 0, [&] {
      parameterSection(session_);
      controlSection(session_);
      jointSection(session_);
      equalitySection(session_);
    });
  }
  if (loaded && plots_.draw(scene_area_)) session_.attempt([&] { savePlots(); });
  messages();
  if (show_statistics_ && loaded) statistics();
  if (show_help_) help();
  if (const auto path = picker_.draw())
    session_.attempt([&] { picker_.saving() ? saveModel(*path) : document_.open(*path); });
}

void Application::fileMenu() {
  ImGui::SetNextWindowPos({ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y});
  if (!ImGui::BeginPopup("file")) return;
  const bool loaded = static_cast<bool>(session_.world), has_spec = session_.world.spec != nullptr;
  const auto item = [&](const char* label, const char* keys, bool enabled, auto action) {
    if (ImGui::MenuItem(label, keys, false, enabled)) session_.attempt(action);
  };
  item("Open…", "Ctrl+O", !session_.passive, [&] { chooseFileToOpen(); });
  item("Save XML…", "Ctrl+S", has_spec, [&] { chooseFileToSave(false); });
  item("Save binary…", "Ctrl+B", loaded, [&] { chooseFileToSave(true); });
  item("Save plots as CSV", "Ctrl+E", !session_.charts.empty(), [&] { savePlots(); });
  item("Print model", "Ctrl+M", loaded, [&] { print(true); });
  item("Print data", "Ctrl+D", loaded, [&] { print(false); });
  ImGui::Separator();
  item("Add keyframe", "Ctrl+K", has_spec, [&] { addKeyframe(); });
  item("Copy state", "Ctrl+C", loaded, [&] { copyState(); });
  item("Copy camera", "Ctrl+Shift+C", loaded, [&] { copyCamera(); });
  ImGui::EndPopup();
}

void Application::toolbar() {
  constexpr std::pair<const char*, const char*> kKinds[] = {
      {"Sensors", "sensor"}, {"Energy", "energy"}, {"Timing", "timing"}};
  const bool loaded = static_cast<bool>(session_.world);
  if (command("File", "")) ImGui::OpenPopup("file");
  fileMenu();
  if (!session_.passive && command("Reload", "Ctrl+L", document_.reloadable())) document_.reload();
  if (command("Screenshot", "Ctrl+P")) wants_screenshot_ = true;
  ImGui::PushStyleColor(ImGuiCol_Button,
                        video_ ? shade(kAlarmShade) : ImGui::GetStyleColorVec4(ImGuiCol_Button));
  if (command(video_ ? "Stop###record" : "Record###record", "Ctrl+R", loaded, em(4)))
    session_.attempt([&] { toggleRecording(); });
  ImGui::PopStyleColor();
  ImGui::TextDisabled("     Plot");
  ImGui::SameLine();
  if (command("New", "F8", loaded)) plots_.addChart();
  for (const auto& [label, kind] : kKinds) {
    if (bool shown = plots_.shows(kind); toggleButton(label, shown)) plots_.show(kind, shown);
    ImGui::SameLine();
  }
  toggleButton("Solver", plots_.show_solver);
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() - em(6.6f)));
  toggleButton("Info", show_statistics_);
  tooltip("F2");
  ImGui::SameLine();
  toggleButton("Help", show_help_);
  tooltip("F1");
}

void Application::timeline() {
  const bool own_physics = !session_.passive;
  if (own_physics && command(session_.paused ? "Run###run" : "Pause###run", "Space", true, em(4)))
    session_.paused = !session_.paused;
  if (own_physics && command("Step", "Right arrow")) session_.attempt([&] { stepBy(1); });
  if (command("Reset", "Backspace")) session_.attempt([&] { session_.reset(kNoKey); });
  const std::string time = fmt::format("{:.3f} s", session_.d().time);
  if (!own_physics) return ImGui::TextUnformatted(time.c_str());

  // In floats, since a slider of a few whole numbers has a grab as wide as a share of them.
  float position = session_.history.position();
  ImGui::SetNextItemWidth(std::max(ImGui::GetContentRegionAvail().x - em(12), em(4)));
  if (ImGui::SliderFloat("##history", &position, 0, std::max(session_.history.size() - 1, 1),
                         time.c_str(),
                         ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat) ||
      ImGui::IsItemActivated())
    session_.attempt([&] { session_.visit(std::lround(position)); });
  ImGui::SameLine();
  if (command("–", "Slower: -", true, em(1.6f))) changeSpeed(-1);
  if (command("+", "Faster: +", true, em(1.6f))) changeSpeed(1);
  if (!session_.paused && session_.achieved_speed < 0.9 * session_.speed) {
    ImGui::TextColored(shade(kCautionShade), "%.2g× of %g×", session_.achieved_speed,
                       session_.speed);
    tooltip("The simulation cannot keep up");
  } else {
    ImGui::Text("%g× real time", session_.speed);
  }
}

void Application::messages() {
  if (session_.world) {
    for (int kind : upTo(mjNWARNING)) {
      const mjWarningStat& tally = session_.d().warning[kind];
      if (std::exchange(warnings_seen_[kind], tally.number) < tally.number)
        notify(mju_warningText(kind, tally.lastinfo));
    }
  }
  const auto say = [&](const char* id, ImVec2 anchor, const std::string& text) {
    floating(id, scene_area_, anchor, kPanelShade, ImGuiWindowFlags_NoInputs,
             [&] { ImGui::TextUnformatted(text.c_str()); });
  };
  if (document_.loading()) {
    say("loading", {0.5f, 0.5f}, "Loading…");
  } else if (!session_.world) {
    say("empty", {0.5f, 0.5f}, "Drop an MJCF or URDF file here, or press Ctrl+O.");
  }
  if (!notice_.empty()) say("notice", {0.5f, 1}, notice_);
  if (session_.error.empty()) return;
  floating("error", scene_area_, {0.5f, 0}, kAlarmShade, 0, [&] {
    ImGui::TextUnformatted(session_.error.c_str());
    if (ImGui::Button("Dismiss")) session_.error.clear();
  });
}

void Application::statistics() {
  const mjModel& m = session_.m();
  const mjData& d = session_.d();
  const Fact list[] = {
      {"Bodies", std::to_string(m.nbody - 1)},
      {"Degrees of freedom", std::to_string(m.nv)},
      {"Contacts", std::to_string(d.ncon)},
      {"Constraint rows", std::to_string(d.nefc)},
      {"Islands", std::to_string(d.nisland)},
      {"Solver iterations",
       std::to_string(*std::max_element(d.solver_niter,
                                        d.solver_niter + std::clamp(d.nisland, 1, mjNISLAND)))}};
  floating("statistics", scene_area_, {0, 1}, kPanelShade, ImGuiWindowFlags_NoInputs,
           [&] { facts(list, em(9.5f)); });
}

void Application::help() {
  static const Fact kBindings[] = {
      {"Left drag", "Orbit"},
      {"Right drag", "Pan; with Shift, along the ground"},
      {"Scroll, middle drag", "Zoom"},
      {"Double-click", "Select a body"},
      {"Ctrl + left drag", "Twist it; with Shift, about the level axes"},
      {"Ctrl + right drag", "Pull it; with Shift, along the ground"},
      {"Page Up", "Select its parent"},
      {"Right double-click", "Look at a point; with Ctrl, follow its body"},
      {"[  ]  Esc", "Previous, next and free camera"},
      {"Ctrl + A", "Frame the model"},
      {"Space", "Run or pause"},
      {"Left, Right", "Step back or forward"},
      {"-  +", "Slower or faster"},
      {"Backspace", "Reset"},
      {"Ctrl + click a slider", "Type its value"},
      {"0 to 5", "Groups of geoms; with Shift, of sites"},
      {"Letters", "The flags under Rendering"},
      {"Tab, Shift + Tab", "Left and right panel"},
      {"F1 to F4", "Help, info, profiler, sensors"},
      {"F5 to F8", "Full screen, frames, labels, a new plot"},
      {"Scroll on a plot", "Zoom the time; on the axis, the values"},
      {"Drag, double-click it", "Move along; follow the present"},
      {"Ctrl + -  +", "Smaller or larger interface"},
      {"Ctrl + Q", "Quit"}};
  floating("help", scene_area_, {0, 0}, kPanelShade, ImGuiWindowFlags_NoInputs,
           [&] { facts(kBindings, em(9.5f)); });
}

}  // namespace supple::viewer
