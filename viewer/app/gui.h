// Dear ImGui, fed from a window and drawn on a canvas. It works in pixels.
#pragma once

#include <imgui.h>

#include <span>

#include "viewer/app/window.h"
#include "viewer/render/canvas.h"

namespace supple::viewer {

class Gui {
 public:
  explicit Gui(Window& window);
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;
  ~Gui();

  // `scale` enlarges the font and the spacing.
  void beginFrame(std::span<const Event> events, float scale);
  void draw();

 private:
  void restyle(float scale);

  Window& window_;
  GlObjects objects_;
  Canvas canvas_{objects_};
  GLuint font_ = objects_.texture();
  float scale_ = 0;
  double last_time_ = 0;
};

}  // namespace supple::viewer
