// A window with an OpenGL context, and its events.
#pragma once

#include <deque>
#include <string>
#include <vector>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace supple::viewer {

struct Event {
  enum Kind { kMove, kButton, kScroll, kKey, kRepeat, kCharacter, kDrop } kind;
  int code = 0;  // GLFW's button or key, or a code point
  bool down = false;
  int modifiers = 0;
  double x = 0, y = 0;  // pixels from the upper left, or the amount scrolled
  double time = 0;
  std::string path;
};

class Window {
 public:
  // The size is in units of the display's scale. Throws if there is no display.
  Window(int width, int height);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  // The next events, no more than one frame of an immediate-mode interface can tell apart. So a
  // quick drag comes out right however slow the frames are.
  std::vector<Event> takeEvents();
  bool hasEvents() const { return !events_.empty(); }

  void toggleFullScreen();
  void setTitle(const std::string& title);
  float scale() const;
  GLFWwindow* handle() const { return handle_; }

  bool exposed = true;  // needs drawing again

 private:
  void listen();

  GLFWwindow* handle_;
  std::deque<Event> events_;
  std::string title_;
  int windowed_[4]{};  // position and size
};

}  // namespace supple::viewer
