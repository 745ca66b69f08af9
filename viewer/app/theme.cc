#include "viewer/app/theme.h"

#include <initializer_list>

namespace supple::viewer {

ImGuiStyle theme() {
  ImGuiStyle style;
  ImGui::StyleColorsDark(&style);
  style.WindowPadding = {10, 8};
  style.FramePadding = {7, 3};
  style.ItemSpacing = {6, 5};
  style.CellPadding = {3, 2};
  style.IndentSpacing = 12;
  style.ScrollbarSize = 10;
  style.GrabMinSize = 9;
  style.WindowBorderSize = 0;
  style.FrameRounding = style.GrabRounding = style.PopupRounding = style.ChildRounding = 4;

  const auto paint = [&](ImVec4 color, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = color;
  };
  paint(shade(0xE3E7ED), {ImGuiCol_Text});
  paint(shade(0x939CAA), {ImGuiCol_TextDisabled});
  paint(shade(kPanelShade), {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_ScrollbarBg});
  paint(shade(0x14171B), {ImGuiCol_FrameBg});
  paint(shade(0x2A3038),
        {ImGuiCol_Header, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_TitleBgActive});
  paint(shade(0x39424E),
        {ImGuiCol_Button, ImGuiCol_Separator, ImGuiCol_Border, ImGuiCol_ScrollbarGrab});
  paint(shade(0x485464),
        {ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrabHovered});
  paint(shade(0x356BA8), {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg,
                          ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  paint(shade(kAccentShade), {ImGuiCol_CheckMark});
  paint(shade(0, 0.45f), {ImGuiCol_ModalWindowDimBg});
  return style;
}

}  // namespace supple::viewer
