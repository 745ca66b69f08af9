// Dear ImGui on a window, through its own back ends for GLFW and OpenGL. It works in pixels.
#pragma once

#include <imgui.h>

#include <array>
#include <span>

#include "viewer/app/window.h"

namespace supple::viewer {

class Gui {
 public:
  explicit Gui(Window& window);
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;
  ~Gui();

  // `scale` enlarges the font and the spacing.
  void beginFrame(std::span<const Event> events, float scale);
  static void draw();

  static bool escapePressed();

 private:
  void restyle(float scale);
  void feed(const Event& event);
  void rewindInput() const;

  Window& window_;
  float scale_ = 0;

  // As of the last event that was fed.
  ImVec2 pointer_{-FLT_MAX, -FLT_MAX};
  std::array<bool, ImGuiMouseButton_COUNT> buttons_{};
  int modifiers_ = 0;
};

}  // namespace supple::viewer
