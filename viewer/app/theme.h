#pragma once

#include <imgui.h>

namespace supple::viewer {

inline ImVec4 shade(unsigned rgb, float opacity = 1) {
  return {float(rgb >> 16) / 255, float(rgb >> 8 & 0xFF) / 255, float(rgb & 0xFF) / 255, opacity};
}

constexpr unsigned kPanelShade = 0x1F2329, kAccentShade = 0x5AA2F0, kAlarmShade = 0x8F2D2A,
                   kCautionShade = 0xF0B45A;

ImGuiStyle theme();

}  // namespace supple::viewer
