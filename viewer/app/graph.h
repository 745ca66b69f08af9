// A widget that draws lines on axes. ImPlot would serve, but Debian 12 does not have it.
#pragma once

#include <imgui.h>

#include <optional>

#include "viewer/app/signals.h"

namespace supple::viewer {

// A graph has a color for each line.
constexpr int kMostLines = 12;

struct Line {
  std::string name;
  std::vector<Point> points;
  double reading;  // shown in the legend, unless it is NaN
};

// Lists the lines in two columns, and says how many more there are.
void legend(std::span<const Line> lines, int left_out);

// What the lines span in y, with a margin.
Interval extentOf(std::span<const Line> lines);

// It takes the room that is left in the window, and is the last item for ImGui's queries.
class Graph {
 public:
  Graph();

  // `mark` is an x to draw an upright line at.
  void draw(std::span<const Line> lines, Interval x, Interval y, std::optional<double> mark) const;

  // As shares of the plotted area, from its lower left.
  Point pointer() const;
  Point pointerTravel() const;

 private:
  ImVec2 first_, last_;  // the corners of the plotted area
};

}  // namespace supple::viewer
