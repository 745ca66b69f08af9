#include "viewer/ui/layout.h"

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "generated/tools.h"

namespace supple {
namespace viewer {
namespace {

bool hasLabel(const mjuiItem& item) {
  return item.type != mjITEM_SEPARATOR && !takesShortcut(item.type) && item.name[0];
}

int radioColumns(const mjUI& ui, const mjuiItem& item) {
  if (item.type == mjITEM_RADIOLINE) return std::max(choiceCount(item), 1);
  return ui.radiocol > 0 ? ui.radiocol : 2;
}

int rowCount(const mjUI& ui, const mjuiItem& item) {
  if (item.type == mjITEM_STATIC) return std::max(choiceCount(item), 1);
  return isRadio(item.type) ? 1 + std::max(choiceCount(item) - 1, 0) / radioColumns(ui, item) : 1;
}

// Stacks sections from the top, at row 0, so that all rectangles have negative rows.
class Column {
 public:
  Column(mjUI& ui, const Metrics& metrics, bool unfolded)
      : ui_(ui), metrics_(metrics), unfolded_(unfolded) {}

  int stack() {
    for (mjuiSection& section : sectionsOf(ui_)) place(section);
    return std::max(depth_ + metrics_.section, 1);
  }

 private:
  mjrRect take(int left, int width, int height) {
    depth_ += height;
    return {left, -depth_, width, height};
  }

  void place(mjuiSection& section) {
    const int left = metrics_.section;
    const int width = metrics_.total - metrics_.scroll - 2 * metrics_.section;
    depth_ += metrics_.section;
    section.rtitle = take(left, width, section.state == mjSECT_FIXED ? 0 : metrics_.row);
    const int top = depth_;
    for (mjuiItem& item : itemsOf(section)) item.rect = {};
    if (unfolded_ || section.state != mjSECT_CLOSED)
      placeItems(section, left + metrics_.itemside, width - 2 * metrics_.itemside);
    section.rcontent = {left, -depth_, width, depth_ - top};
  }

  // Buttons and check boxes take half a row, which two of one type share.
  void placeItems(mjuiSection& section, int left, int width) {
    const int half = (width - metrics_.itemmid) / 2;
    const mjuiItem* unpaired = nullptr;
    bool folded = false;
    for (mjuiItem& item : itemsOf(section)) {
      const bool is_separator = item.type == mjITEM_SEPARATOR;
      if (is_separator) folded = !unfolded_ && item.state == mjSEPCLOSED;
      item.skip = folded && !is_separator;
      if (item.skip) continue;
      if (unpaired && unpaired->type == item.type) {
        item.rect = {left + width - half, -depth_, half, metrics_.row};
        unpaired = nullptr;
        continue;
      }
      unpaired = takesShortcut(item.type) ? &item : nullptr;
      const int indent = hasLabel(item) ? metrics_.label : 0;
      depth_ += metrics_.itemver;
      item.rect =
          take(left + indent, unpaired ? half : width - indent, rowCount(ui_, item) * metrics_.row);
    }
    depth_ += metrics_.itemver;
  }

  mjUI& ui_;
  const Metrics& metrics_;
  bool unfolded_;
  int depth_ = 0;
};

}  // namespace

Metrics::Metrics(const mjUI& ui, const mjrContext& con)
    : mjuiThemeSpacing(ui.spacing), line(con.charHeight) {
  if (line < 1) fail("the rendering context is empty; call mjr_makeContext first");
  for (int* length : {&total, &scroll, &label, &section, &cornersect, &cornersep, &itemside,
                      &itemmid, &itemver, &texthor, &textver, &linescroll}) {
    *length = (*length * con.fontScale + 50) / 100;
  }
  row = line + 2 * textver;
}

void layOut(mjUI& ui, const Metrics& metrics) {
  ui.width = metrics.total;
  ui.maxheight = Column(ui, metrics, true).stack();
  ui.height = Column(ui, metrics, false).stack();
  for (mjuiSection& section : sectionsOf(ui)) {
    section.rtitle.bottom += ui.height;
    section.rcontent.bottom += ui.height;
    for (mjuiItem& item : itemsOf(section)) item.rect.bottom += ui.height;
  }
}

mjrRect withLabel(const mjuiItem& item, const Metrics& metrics) {
  const int indent = hasLabel(item) ? metrics.label : 0;
  return {item.rect.left - indent, item.rect.bottom, item.rect.width + indent, item.rect.height};
}

mjrRect radioCell(const mjUI& ui, const mjuiItem& item, int choice) {
  const int columns = radioColumns(ui, item);
  const int height = item.rect.height / rowCount(ui, item);
  const auto edge = [&](int column) { return item.rect.left + item.rect.width * column / columns; };
  const int column = choice % columns, row = choice / columns;
  return {edge(column), item.rect.bottom + item.rect.height - (row + 1) * height,
          edge(column + 1) - edge(column), height};
}

Viewport::Viewport(const mjUI& ui, const mjuiState& state, const Metrics& metrics)
    : ui_(ui), metrics_(metrics) {
  checkId(ui.rectid, mjMAXUIRECT, "area of the window");
  area_ = state.rect[ui.rectid];
}

mjrRect Viewport::track() const {
  return {area_.left + ui_.width - metrics_.scroll, area_.bottom, metrics_.scroll, area_.height};
}

mjrRect Viewport::thumb() const {
  if (mostScroll() == 0) return {};
  const double shrink = static_cast<double>(area_.height) / ui_.height;
  mjrRect thumb = track();
  thumb.height = static_cast<int>(shrink * area_.height);
  thumb.bottom += area_.height - thumb.height - static_cast<int>(shrink * ui_.scroll);
  return thumb;
}

mjrRect Viewport::listLine(const mjuiItem& item, int choice) const {
  const int count = std::max(choiceCount(item), 1);
  const int height = std::min(metrics_.row, area_.height / count);
  const int below = bottom() + item.rect.bottom, above = below + item.rect.height + count * height;
  const int lowest = area_.bottom + count * height, highest = area_.bottom + area_.height;
  // Where neither side has room, the list covers the item.
  const int top = below >= lowest ? below : above <= highest ? above : lowest;
  return {area_.left + item.rect.left, top - (choice + 1) * height, item.rect.width, height};
}

}  // namespace viewer

void api::mjui_resize(mjUI* ui, const mjrContext* con) {
  viewer::layOut(*ui, viewer::Metrics(*ui, *con));
}

}  // namespace supple
