#include "viewer/app/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/range.h"
#include "viewer/app/theme.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

constexpr unsigned kLineShades[kMostLines] = {0x5AA2F0, 0xF0B45A, 0x6FD08C, 0xEF7C8E,
                                              0xB595F5, 0x5FD4D6, 0xE3E36B, 0xE890D8,
                                              0xC9CED6, 0xC98F62, 0x9DB85C, 0x7F8CE0};

struct Tick {
  double value;
  std::string label;
};

// At multiples of 1, 2 or 5 times a power of ten, no more than about `most` of them.
std::vector<Tick> ticksOf(Interval range, double most) {
  const double least_step = range.length() / std::max(most, 2.0);
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  const double ratio = least_step / power;
  const double step = power * (ratio > 5 ? 10 : ratio > 2 ? 5 : 2);
  if (!std::isnormal(step)) return {};
  const double largest = std::max(std::abs(range.low), std::abs(range.high));
  const int digits = std::clamp<double>(std::log10(largest / power) + 2, 5, 15);
  const double first = std::ceil(range.low / step);
  std::vector<Tick> ticks;
  for (int i : upTo(std::floor(range.high / step) - first + 1)) {
    const double value = (first + i) * step + 0.0;  // not -0
    ticks.push_back({value, fmt::format("{:.{}g}", value, digits)});
  }
  return ticks;
}

// Far enough outside the window to keep its slope, and near enough for a float.
float pixelOf(double value, Interval range, float low, float high) {
  constexpr double kFarthestShare = 1e3;
  const double share = (value - range.low) / range.length();
  return low + (high - low) * std::clamp(share, -kFarthestShare, kFarthestShare);
}

}  // namespace

void legend(std::span<const Line> lines, int left_out) {
  ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {em(0.3f), 0});
  inTwoColumns("legend", lines.size(), [&](int i) {
    const Line& line = lines[i];
    const std::string reading = std::isnan(line.reading) ? "" : fmt::format("{:.4g}", line.reading);
    const float start = ImGui::GetCursorPosX(), room = ImGui::GetContentRegionAvail().x;
    const std::string name = shortened(line.name, room - em(3.2f));
    ImGui::TextColored(shade(kLineShades[i]), "%s", name.c_str());
    if (name != line.name) tooltip(line.name);
    ImGui::SameLine();
    ImGui::SetCursorPosX(start + room - ImGui::CalcTextSize(reading.c_str()).x);
    ImGui::TextUnformatted(reading.c_str());
  });
  ImGui::PopStyleVar();
  if (left_out > 0) ImGui::TextDisabled("and %d more, which are only saved", left_out);
}

Interval extentOf(std::span<const Line> lines) {
  Interval extent{HUGE_VAL, -HUGE_VAL};
  for (const Line& line : lines) {
    for (const Point& point : line.points) {
      if (std::isfinite(point.y))
        extent = {std::min(extent.low, point.y), std::max(extent.high, point.y)};
    }
  }
  if (extent.low > extent.high) return {-1, 1};
  // Rounding error is not magnified to fill the graph.
  const double margin = std::max({0.06 * extent.length(), 1e-4 * std::abs(extent.high), 1e-9});
  return {extent.low - margin, extent.high + margin};
}

Graph::Graph() {
  const ImVec2 room = ImGui::GetContentRegionAvail();
  ImGui::InvisibleButton("graph", {std::max(room.x, em(6)), std::max(room.y, em(3))});
  first_ = {ImGui::GetItemRectMin().x + em(3.4f), ImGui::GetItemRectMin().y + em(0.2f)};
  last_ = {ImGui::GetItemRectMax().x, ImGui::GetItemRectMax().y - em(1.1f)};
}

Point Graph::pointer() const {
  const ImVec2 at = ImGui::GetIO().MousePos;
  return {(at.x - first_.x) / (last_.x - first_.x), (last_.y - at.y) / (last_.y - first_.y)};
}

Point Graph::pointerTravel() const {
  const ImVec2 travel = ImGui::GetIO().MouseDelta;
  return {travel.x / (last_.x - first_.x), -travel.y / (last_.y - first_.y)};
}

void Graph::draw(std::span<const Line> lines, Interval x, Interval y,
                 std::optional<double> mark) const {
  ImDrawList& sheet = *ImGui::GetWindowDrawList();
  const ImU32 grid = ImGui::GetColorU32(ImGuiCol_Header),
              ink = ImGui::GetColorU32(ImGuiCol_TextDisabled);
  const auto across = [&](double value) { return pixelOf(value, x, first_.x, last_.x); };
  const auto down = [&](double value) { return pixelOf(value, y, last_.y, first_.y); };
  const auto upright = [&](double value, ImU32 color) {
    const float place = std::round(across(value));
    sheet.AddLine({place, first_.y}, {place, last_.y}, color);
  };

  sheet.AddRectFilled(first_, last_, ImGui::GetColorU32(ImGuiCol_FrameBg));
  for (const auto& [value, label] : ticksOf(x, (last_.x - first_.x) / em(3.5f))) {
    const float width = ImGui::CalcTextSize(label.c_str()).x;
    upright(value, grid);
    sheet.AddText({std::min(across(value) - width / 2, last_.x - width), last_.y + em(0.1f)}, ink,
                  label.c_str());
  }
  for (const auto& [value, label] : ticksOf(y, (last_.y - first_.y) / em(1.3f))) {
    const float place = std::round(down(value)), width = ImGui::CalcTextSize(label.c_str()).x;
    sheet.AddLine({first_.x, place}, {last_.x, place}, grid);
    sheet.AddText({first_.x - width - em(0.25f), place - em(0.5f)}, ink, label.c_str());
  }

  sheet.PushClipRect(first_, last_, true);
  if (mark) upright(*mark, ink);
  for (int i : upTo(lines.size())) {
    const std::vector<Point>& points = lines[i].points;
    // Segment by segment, since the joins of a polyline thin out at the tip of a spike.
    for (size_t end = 1; end < points.size(); end++) {
      const Point from = points[end - 1], to = points[end];
      if (std::isnan(from.y) || std::isnan(to.y)) continue;
      sheet.AddLine({across(from.x), down(from.y)}, {across(to.x), down(to.y)},
                    ImGui::GetColorU32(shade(kLineShades[i])), em(0.1f));
    }
  }
  sheet.PopClipRect();
}

}  // namespace supple::viewer
