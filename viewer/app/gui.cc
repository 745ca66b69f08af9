#include "viewer/app/gui.h"

#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "engine/base/range.h"
#include "viewer/app/theme.h"
#include "viewer/app/widgets.h"
#include "viewer/render/typeface.h"

// From this version on, keys have ImGui's own numbers and input is a queue.
#define SUPPLE_IMGUI_HAS_QUEUE (IMGUI_VERSION_NUM >= 18900)

namespace supple::viewer {
namespace {

constexpr float kFontPixels = 15;
// A slow frame must not look like a key held long enough to repeat.
constexpr float kLongestFrameSeconds = 0.05f;

}  // namespace

Gui::Gui(Window& window) : window_(window) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  if (!ImGui_ImplOpenGL3_Init("#version 330 core")) {
    ImGui::DestroyContext();
    throw std::runtime_error("Dear ImGui cannot load OpenGL, for which it needs libGL");
  }
  // The window keeps the callbacks, and deals its events out to the scene and to the panels alike.
  ImGui_ImplGlfw_InitForOpenGL(window.handle(), false);
#if SUPPLE_IMGUI_HAS_QUEUE
  ImGui::GetIO().ConfigInputTrickleEventQueue = false;
#endif
}

Gui::~Gui() {
  ImGui_ImplGlfw_Shutdown();
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext();
}

void Gui::restyle(float scale) {
  // Latin, Greek and Cyrillic, and general punctuation.
  static constexpr ImWchar kCharacters[] = {0x20, 0x17F, 0x370, 0x4FF, 0x2010, 0x2027, 0};
  scale_ = scale;
  ImGui_ImplOpenGL3_DestroyDeviceObjects();  // the next frame makes them, with the new font
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.PixelSnapH = true;
  config.OversampleH = 1;
  config.RasterizerMultiply = 1.15f;
  atlas.Clear();
  atlas.AddFontFromMemoryTTF(const_cast<unsigned char*>(typeface().data()), typeface().size(),
                             std::round(kFontPixels * scale), &config, kCharacters);
  ImGui::GetStyle() = theme();
  ImGui::GetStyle().ScaleAllSizes(scale);
}

void Gui::feed(const Event& event) {
  GLFWwindow* handle = window_.handle();
  switch (event.kind) {
    case Event::kMove: pointer_ = {float(event.x), float(event.y)}; break;
    case Event::kScroll: ImGui_ImplGlfw_ScrollCallback(handle, event.x, event.y); break;
    case Event::kCharacter: ImGui_ImplGlfw_CharCallback(handle, event.code); break;
    case Event::kButton:
      if (event.code < ImGuiMouseButton_COUNT) buttons_[event.code] = event.down;
      modifiers_ = event.modifiers;
      break;
    case Event::kKey:
      // Outside a text field, Tab hides a panel, and must not also give a slider the keyboard.
      if (event.code == GLFW_KEY_TAB && event.down && !typing()) break;
      ImGui_ImplGlfw_KeyCallback(handle, event.code, glfwGetKeyScancode(event.code),
                                 event.down ? GLFW_PRESS : GLFW_RELEASE, event.modifiers);
      modifiers_ = event.modifiers;
      break;
    default: break;
  }
}

// The back end asks GLFW for the mouse and the modifiers as they are now. After a slow frame, that
// is later than the events of this one.
void Gui::rewindInput() const {
  ImGuiIO& io = ImGui::GetIO();
#if SUPPLE_IMGUI_HAS_QUEUE
  io.AddMousePosEvent(pointer_.x, pointer_.y);
  for (int button : upTo(ImGuiMouseButton_COUNT)) io.AddMouseButtonEvent(button, buttons_[button]);
  io.AddKeyEvent(ImGuiMod_Ctrl, modifiers_ & GLFW_MOD_CONTROL);
  io.AddKeyEvent(ImGuiMod_Shift, modifiers_ & GLFW_MOD_SHIFT);
  io.AddKeyEvent(ImGuiMod_Alt, modifiers_ & GLFW_MOD_ALT);
#else
  io.MousePos = pointer_;
  std::ranges::copy(buttons_, io.MouseDown);
  io.KeyCtrl = modifiers_ & GLFW_MOD_CONTROL;
  io.KeyShift = modifiers_ & GLFW_MOD_SHIFT;
  io.KeyAlt = modifiers_ & GLFW_MOD_ALT;
#endif
}

void Gui::beginFrame(std::span<const Event> events, float scale) {
  if (scale != scale_) restyle(scale);
  for (const Event& event : events) feed(event);
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  rewindInput();

  ImGuiIO& io = ImGui::GetIO();
  int width, height;
  glfwGetFramebufferSize(window_.handle(), &width, &height);
  io.DisplaySize = {float(width), float(height)};
  io.DisplayFramebufferScale = {1, 1};
  io.DeltaTime = std::min(io.DeltaTime, kLongestFrameSeconds);
  ImGui::NewFrame();
}

void Gui::draw() {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

bool Gui::escapePressed() {
#if SUPPLE_IMGUI_HAS_QUEUE
  return ImGui::IsKeyPressed(ImGuiKey_Escape);
#else
  return ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape));
#endif
}

}  // namespace supple::viewer
