#include "viewer/app/window.h"

#include <algorithm>
#include <stdexcept>

namespace supple::viewer {
namespace {

std::string lastError() {
  const char* text = nullptr;
  glfwGetError(&text);
  return text ? text : "no reason given";
}

Window& owner(GLFWwindow* handle) {
  return *static_cast<Window*>(glfwGetWindowUserPointer(handle));
}

int modifierOf(int key) {
  if (key == GLFW_KEY_LEFT_SHIFT || key == GLFW_KEY_RIGHT_SHIFT) return GLFW_MOD_SHIFT;
  if (key == GLFW_KEY_LEFT_CONTROL || key == GLFW_KEY_RIGHT_CONTROL) return GLFW_MOD_CONTROL;
  return key == GLFW_KEY_LEFT_ALT || key == GLFW_KEY_RIGHT_ALT ? GLFW_MOD_ALT : 0;
}

bool hides(const Event& later, const Event& earlier) {
  const bool clicks = later.kind == Event::kButton || earlier.kind == Event::kButton;
  const bool typing = earlier.kind == Event::kCharacter && later.kind == Event::kKey &&
                      later.down && later.code >= GLFW_KEY_ESCAPE;
  // A function key may open a field, which is to get what is typed next.
  const bool command = earlier.kind == Event::kKey && earlier.down && earlier.code >= GLFW_KEY_F1 &&
                       earlier.code <= GLFW_KEY_F25;
  return clicks || typing || command ||
         (later.kind == Event::kKey && earlier.kind == Event::kKey &&
          (later.code == earlier.code || earlier.modifiers != later.modifiers));
}

}  // namespace

// GLFW is never terminated, since a script may have other windows of it.
Window::Window(int width, int height) {
  if (!glfwInit()) {
    throw std::runtime_error(
        "there is no display to open a window on (" + lastError() +
        ").\nWithout one, draw images with supple.Renderer in Python, or run under xvfb-run.");
  }
  glfwDefaultWindowHints();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_SAMPLES, 4);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  handle_ = glfwCreateWindow(width, height, "Supple", nullptr, nullptr);
  if (!handle_)
    throw std::runtime_error("cannot open a window with OpenGL 3.3 (" + lastError() + ")");
  glfwMakeContextCurrent(handle_);
  glfwSwapInterval(1);
  listen();
}

Window::~Window() { glfwDestroyWindow(handle_); }

void Window::listen() {
  glfwSetWindowUserPointer(handle_, this);
  static constexpr auto post = [](GLFWwindow* handle, Event event) {
    event.time = glfwGetTime();
    owner(handle).events_.push_back(std::move(event));
  };
  static constexpr auto moved = [](GLFWwindow* handle, double x, double y) {
    int units, pixels;
    glfwGetWindowSize(handle, &units, nullptr);
    glfwGetFramebufferSize(handle, &pixels, nullptr);
    const double ratio = 1.0 * pixels / std::max(units, 1);
    post(handle, {.kind = Event::kMove, .x = x * ratio, .y = y * ratio});
  };
  glfwSetCursorPosCallback(handle_, moved);
  glfwSetMouseButtonCallback(
      handle_, [](GLFWwindow* handle, int button, int action, int modifiers) {
        post(handle, {Event::kButton, button, action == GLFW_PRESS, modifiers});
      });
  glfwSetScrollCallback(handle_, [](GLFWwindow* handle, double x, double y) {
    post(handle, {.kind = Event::kScroll, .x = x, .y = y});
  });
  glfwSetKeyCallback(handle_, [](GLFWwindow* handle, int key, int, int action, int modifiers) {
    // X11 gives the modifiers as they were before the event.
    const bool down = action != GLFW_RELEASE;
    modifiers = down ? modifiers | modifierOf(key) : modifiers & ~modifierOf(key);
    if (key != GLFW_KEY_UNKNOWN)
      post(handle, {action == GLFW_REPEAT ? Event::kRepeat : Event::kKey, key, down, modifiers});
  });
  glfwSetCharCallback(handle_, [](GLFWwindow* handle, unsigned code) {
    post(handle, {Event::kCharacter, int(code)});
  });
  glfwSetDropCallback(handle_, [](GLFWwindow* handle, int count, const char** paths) {
    if (count > 0) post(handle, {.kind = Event::kDrop, .path = paths[0]});
  });
  glfwSetWindowRefreshCallback(handle_, [](GLFWwindow* handle) { owner(handle).exposed = true; });
  glfwSetFramebufferSizeCallback(
      handle_, [](GLFWwindow* handle, int, int) { owner(handle).exposed = true; });
}

std::vector<Event> Window::takeEvents() {
  std::vector<Event> taken;
  const auto hidesTaken = [&](const Event& earlier) { return hides(events_.front(), earlier); };
  while (!events_.empty() && std::ranges::none_of(taken, hidesTaken)) {
    taken.push_back(std::move(events_.front()));
    events_.pop_front();
  }
  return taken;
}

void Window::toggleFullScreen() {
  auto& [x, y, width, height] = windowed_;
  if (glfwGetWindowMonitor(handle_))
    return glfwSetWindowMonitor(handle_, nullptr, x, y, width, height, 0);
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  const GLFWvidmode* mode = monitor ? glfwGetVideoMode(monitor) : nullptr;
  if (!mode) return;
  glfwGetWindowPos(handle_, &x, &y);
  glfwGetWindowSize(handle_, &width, &height);
  glfwSetWindowMonitor(handle_, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

void Window::setTitle(const std::string& title) {
  if (title != title_) glfwSetWindowTitle(handle_, (title_ = title).c_str());
}

float Window::scale() const {
  float scale = 1;
  glfwGetWindowContentScale(handle_, &scale, nullptr);
  return scale > 0 ? scale : 1;
}

}  // namespace supple::viewer
