#include "viewer/app/gui.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "viewer/app/theme.h"
#include "viewer/render/typeface.h"

namespace supple::viewer {
namespace {

constexpr float kFontPixels = 15;

constexpr std::pair<ImGuiKey, int> kKeys[] = {{ImGuiKey_LeftArrow, GLFW_KEY_LEFT},
                                              {ImGuiKey_RightArrow, GLFW_KEY_RIGHT},
                                              {ImGuiKey_UpArrow, GLFW_KEY_UP},
                                              {ImGuiKey_DownArrow, GLFW_KEY_DOWN},
                                              {ImGuiKey_Home, GLFW_KEY_HOME},
                                              {ImGuiKey_End, GLFW_KEY_END},
                                              {ImGuiKey_Delete, GLFW_KEY_DELETE},
                                              {ImGuiKey_Backspace, GLFW_KEY_BACKSPACE},
                                              {ImGuiKey_Enter, GLFW_KEY_ENTER},
                                              {ImGuiKey_KeyPadEnter, GLFW_KEY_KP_ENTER},
                                              {ImGuiKey_Escape, GLFW_KEY_ESCAPE},
                                              {ImGuiKey_Space, GLFW_KEY_SPACE},
                                              {ImGuiKey_A, GLFW_KEY_A},
                                              {ImGuiKey_C, GLFW_KEY_C},
                                              {ImGuiKey_V, GLFW_KEY_V},
                                              {ImGuiKey_X, GLFW_KEY_X},
                                              {ImGuiKey_Y, GLFW_KEY_Y},
                                              {ImGuiKey_Z, GLFW_KEY_Z}};

void feed(const Event& event, ImGuiIO& io) {
  switch (event.kind) {
    case Event::kMove: io.MousePos = {float(event.x), float(event.y)}; return;
    case Event::kScroll: io.MouseWheel += event.y; return;
    case Event::kCharacter: return io.AddInputCharacter(event.code);
    case Event::kButton:
      if (event.code < ImGuiMouseButton_COUNT) io.MouseDown[event.code] = event.down;
      break;
    case Event::kKey: io.KeysDown[event.code] = event.down; break;
    default: return;
  }
  io.KeyCtrl = event.modifiers & GLFW_MOD_CONTROL;
  io.KeyShift = event.modifiers & GLFW_MOD_SHIFT;
  io.KeyAlt = event.modifiers & GLFW_MOD_ALT;
}

}  // namespace

Gui::Gui(Window& window) : window_(window) {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  for (const auto& [theirs, ours] : kKeys) io.KeyMap[theirs] = ours;
  io.GetClipboardTextFn = [](void*) { return glfwGetClipboardString(nullptr); };
  io.SetClipboardTextFn = [](void*, const char* text) { glfwSetClipboardString(nullptr, text); };
}

Gui::~Gui() { ImGui::DestroyContext(); }

void Gui::restyle(float scale) {
  // Latin, Greek and Cyrillic, and general punctuation.
  static constexpr ImWchar kCharacters[] = {0x20, 0x17F, 0x370, 0x4FF, 0x2010, 0x2027, 0};
  scale_ = scale;
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.PixelSnapH = true;
  config.OversampleH = 1;
  config.RasterizerMultiply = 1.15f;
  atlas.Clear();
  atlas.AddFontFromMemoryTTF(const_cast<unsigned char*>(typeface().data()), typeface().size(),
                             std::round(kFontPixels * scale), &config, kCharacters);
  unsigned char* pixels;
  int width, height;
  atlas.GetTexDataAsAlpha8(&pixels, &width, &height);
  Canvas::setMask(font_, width, height, pixels);
  ImGui::GetStyle() = theme();
  ImGui::GetStyle().ScaleAllSizes(scale);
}

void Gui::beginFrame(std::span<const Event> events, float scale) {
  if (scale != scale_) restyle(scale);
  ImGuiIO& io = ImGui::GetIO();
  int width, height;
  glfwGetFramebufferSize(window_.handle(), &width, &height);
  io.DisplaySize = {float(width), float(height)};
  // A slow frame must not look like a key held long enough to repeat.
  const double now = glfwGetTime();
  io.DeltaTime = std::clamp(now - std::exchange(last_time_, now), 1e-4, 0.05);
  for (const Event& event : events) feed(event, io);
  ImGui::NewFrame();
}

void Gui::draw() {
  static_assert(sizeof(ImDrawVert) == sizeof(Canvas::Vertex) &&
                sizeof(ImDrawIdx) == sizeof(GLushort));
  ImGui::Render();
  const ImDrawData& data = *ImGui::GetDrawData();
  const ImVec2 size = data.DisplaySize;
  gl->Viewport(0, 0, size.x, size.y);
  for (const ImDrawList* list : std::span(data.CmdLists, data.CmdListsCount)) {
    canvas_.load(list->VtxBuffer.Data, list->VtxBuffer.Size, 0, size.y, size.x, 0);
    gl->BufferData(GL_ELEMENT_ARRAY_BUFFER, list->IdxBuffer.size_in_bytes(), list->IdxBuffer.Data,
                   GL_STREAM_DRAW);
    gl->BindTexture(GL_TEXTURE_2D, font_);
    gl->Enable(GL_SCISSOR_TEST);
    for (const ImDrawCmd& command : list->CmdBuffer) {
      const ImVec4 clip = command.ClipRect;
      if (clip.z <= clip.x || clip.w <= clip.y) continue;
      gl->Scissor(clip.x, size.y - clip.w, clip.z - clip.x, clip.w - clip.y);
      gl->DrawElements(GL_TRIANGLES, command.ElemCount, GL_UNSIGNED_SHORT,
                       glOffset(command.IdxOffset * sizeof(ImDrawIdx)));
    }
  }
  glTidyUp();
}

}  // namespace supple::viewer
