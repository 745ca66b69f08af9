// Where the parts of a panel lie.
//
// The rectangles of sections and items are in the panel's own pixels, which count from the lower
// left of the whole column, as its auxiliary buffer's do. The window shows a part of that column.
#pragma once

#include "viewer/ui/item.h"

namespace supple::viewer {

// The theme's lengths at the context's font scale.
struct Metrics : mjuiThemeSpacing {
  Metrics(const mjUI& ui, const mjrContext& con);

  int line;  // height of text
  int row;   // height of a button
};

// Sets the panel's sizes, and the rectangles of all in it.
void layOut(mjUI& ui, const Metrics& metrics);

// An item with its label.
mjrRect withLabel(const mjuiItem& item, const Metrics& metrics);
// One of a group of radio buttons.
mjrRect radioCell(const mjUI& ui, const mjuiItem& item, int choice);
// The square at the left end of a title or a check box.
inline mjrRect leftSquare(mjrRect area) {
  return {area.left, area.bottom, area.height, area.height};
}

// A panel in its area of the window.
class Viewport {
 public:
  Viewport(const mjUI& ui, const mjuiState& state, const Metrics& metrics);

  // In the window's pixels.
  mjrRect area() const { return area_; }
  mjrRect track() const;
  mjrRect thumb() const;
  // A line of the open list of a mjITEM_SELECT. The list hangs under the item, as far as it fits.
  mjrRect listLine(const mjuiItem& item, int choice) const;

  int mostScroll() const { return std::max(ui_.height - area_.height, 0); }
  // The window's row that the panel's row 0 falls on.
  int bottom() const { return area_.bottom + area_.height + ui_.scroll - ui_.height; }

 private:
  const mjUI& ui_;
  const Metrics& metrics_;
  mjrRect area_{};
};

}  // namespace supple::viewer
