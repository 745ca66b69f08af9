// The shapes that panels are made of.
#pragma once

#include "viewer/render/sketch.h"
#include "viewer/ui/layout.h"

namespace supple::viewer {

// Colors are red, green and blue, as a theme has them.
class Brush {
 public:
  Brush(Sketch sketch, const Metrics& metrics) : sketch_(std::move(sketch)), metrics_(metrics) {}

  void fill(mjrRect area, const float* color) { sketch_.rectangle(area, opaque(color)); }
  // With round corners, shading from one color at the top to another.
  void plate(mjrRect area, int radius, const float* top, const float* bottom);
  void plate(mjrRect area, const float* color) { plate(area, metrics_.cornersep, color, color); }

  // One line, cut to fit. `across` is 0 for the left end, and 1 for the right.
  void text(mjrRect area, std::string_view text, float across, const float* color);
  // The caret after the text that `text` would draw at the left end.
  void caret(mjrRect area, std::string_view before, const float* color);

  // In the square at the right end: pointing down, or to the right.
  void arrow(mjrRect area, bool down, const float* color);
  // In the square at the left end.
  void checkBox(mjrRect area, bool ticked, const float* box, const float* tick);

  void draw(mjrRect area) { sketch_.draw(area); }

 private:
  // A line with one bend. The points are in lines of text, from the middle of the square.
  void bend(mjrRect square, const std::array<std::array<float, 2>, 3>& points, const float* color);

  Sketch sketch_;
  const Metrics& metrics_;
};

}  // namespace supple::viewer
