#include "viewer/ui/brush.h"

#include "viewer/ui/text_box.h"

namespace supple::viewer {

void Brush::plate(mjrRect area, int radius, const float* top, const float* bottom) {
  const auto corner = static_cast<float>(std::min({radius, area.width / 2, area.height / 2}));
  for (int row : upTo(area.width > 0 ? area.height : 0)) {
    const float up = row + 0.5f, y = area.bottom + up;
    const float into_corner = std::max(corner - std::min(up, area.height - up), 0.0f);
    const float inset = corner - std::sqrt(corner * corner - into_corner * into_corner);
    sketch_.line(area.left + inset, y, area.left + area.width - inset, y, 1,
                 mix(opaque(bottom), opaque(top), up / area.height));
  }
}

void Brush::text(mjrRect area, std::string_view text, float across, const float* color) {
  const int room = area.width - 2 * metrics_.texthor;
  const std::string_view shown = fitted(sketch_.fonts(), text, room);
  const int spare = room - sketch_.fonts().width(mjFONT_NORMAL, shown);
  sketch_.text(mjFONT_NORMAL, shown, area.left + metrics_.texthor + across * spare,
               area.bottom + (area.height - metrics_.line) / 2.0f, opaque(color));
}

void Brush::caret(mjrRect area, std::string_view before, const float* color) {
  const int left = area.left + metrics_.texthor + sketch_.fonts().width(mjFONT_NORMAL, before);
  fill({left, area.bottom + metrics_.textver, 1 + metrics_.line / 20, metrics_.line}, color);
}

void Brush::bend(mjrRect square, const std::array<std::array<float, 2>, 3>& points,
                 const float* color) {
  const auto size = static_cast<float>(metrics_.line);
  const float x = square.left + square.width / 2.0f, y = square.bottom + square.height / 2.0f;
  for (int i : upTo(2)) {
    sketch_.line(x + size * points[i][0], y + size * points[i][1], x + size * points[i + 1][0],
                 y + size * points[i + 1][1], size / 9, opaque(color));
  }
}

void Brush::arrow(mjrRect area, bool down, const float* color) {
  area.left += area.width - area.height;
  if (down)
    bend(leftSquare(area), {{{-0.25f, 0.12f}, {0, -0.12f}, {0.25f, 0.12f}}}, color);
  else
    bend(leftSquare(area), {{{-0.12f, 0.25f}, {0.12f, 0}, {-0.12f, -0.25f}}}, color);
}

void Brush::checkBox(mjrRect area, bool ticked, const float* box, const float* tick) {
  const int margin = metrics_.textver;
  plate({area.left + margin, area.bottom + margin, metrics_.line, metrics_.line}, box);
  if (ticked) bend(leftSquare(area), {{{-0.28f, 0}, {-0.08f, -0.2f}, {0.28f, 0.22f}}}, tick);
}

}  // namespace supple::viewer
