// The built-in lengths and colors of panels.
#include <supple/ui.h>

#include "engine/base/error.h"
#include "generated/tools.h"
#include "viewer/scene/color.h"

namespace supple {
namespace viewer {
namespace {

// Every color of a theme is a mixture of these.
struct Palette {
  Color paper, ink, accent;
};

constexpr Palette kPalettes[] = {
    {{0.13f, 0.14f, 0.17f}, {0.92f, 0.93f, 0.95f}, {0.20f, 0.50f, 0.80f}},
    {{0.16f, 0.14f, 0.12f}, {0.96f, 0.93f, 0.88f}, {0.80f, 0.42f, 0.10f}},
    {{0.96f, 0.96f, 0.97f}, {0.08f, 0.09f, 0.11f}, {0.45f, 0.66f, 0.92f}},
    {{0.00f, 0.00f, 0.00f}, {0.90f, 0.90f, 0.90f}, {0.45f, 0.45f, 0.45f}}};
constexpr Color kAlarm{0.85f, 0.15f, 0.15f};

}  // namespace
}  // namespace viewer

using namespace viewer;

mjuiThemeSpacing api::mjui_themeSpacing(int ind) {
  const int wide = ind != 0;
  return {.total = 270 + 40 * wide,
          .scroll = 12,
          .label = 115 + 10 * wide,
          .section = 5 + 3 * wide,
          .cornersect = 4 + 2 * wide,
          .cornersep = 3 + 2 * wide,
          .itemside = 4 + 3 * wide,
          .itemmid = 4 + 3 * wide,
          .itemver = 3 + 3 * wide,
          .texthor = 6 + 2 * wide,
          .textver = 3 + 2 * wide,
          .linescroll = 40,
          .samples = 4};
}

mjuiThemeColor api::mjui_themeColor(int ind) {
  const Palette& palette = kPalettes[std::clamp<int>(ind, 0, std::ssize(kPalettes) - 1)];
  const auto gray = [&](float share) { return mix(palette.paper, palette.ink, share); };
  const auto tint = [&](float share) { return mix(palette.paper, palette.accent, share); };
  const auto paint = [](const Color& color, auto&... parts) {
    (std::copy_n(color.begin(), 3, parts), ...);
  };
  mjuiThemeColor theme{};
  paint(gray(0), theme.master, theme.edit);
  paint(gray(0.06f), theme.sectpane);
  paint(gray(0.11f), theme.decorinactive);
  paint(gray(0.17f), theme.separator2, theme.slider, theme.select, theme.secttitleuncheck2);
  paint(gray(0.2f), theme.separator, theme.secttitleuncheck, theme.decorinactive2);
  paint(gray(0.25f), theme.button, theme.select2);
  paint(gray(0.35f), theme.thumb);
  paint(gray(0.5f), theme.fontinactive);
  paint(gray(0.85f), theme.sectsymbol);
  paint(gray(1), theme.sectfont, theme.fontactive, theme.cursor);
  paint(tint(0.45f), theme.secttitle2, theme.secttitlecheck2);
  paint(tint(0.55f), theme.secttitle, theme.secttitlecheck);
  paint(tint(0.85f), theme.check, theme.radio, theme.slider2, theme.shortcut);
  paint(mix(palette.paper, kAlarm, 0.5f), theme.edit2);
  return theme;
}

}  // namespace supple
