// Line plots.
#include <cstdio>
#include <cstring>

#include "generated/api.h"
#include "viewer/render/context.h"

namespace supple {
namespace viewer {
namespace {

template <size_t kSize>
std::string_view textOf(const char (&buffer)[kSize]) {
  return {buffer, strnlen(buffer, kSize)};
}

// Whether a printf format takes exactly one double.
bool formatsOneNumber(std::string_view format) {
  int numbers = 0;
  for (size_t i = format.find('%'); i != format.npos; i = format.find('%', i + 1)) {
    const size_t end = format.find_first_not_of("+- #0123456789.", i + 1);
    if (end == format.npos) return false;
    const bool percent = end == i + 1 && format[end] == '%';
    if (!percent && !std::strchr("eEfFgG", format[end])) return false;
    numbers += !percent;
    i = end;
  }
  return numbers == 1;
}

std::string tickText(std::string_view format, double value) {
  char text[64];
  std::snprintf(text, sizeof text, formatsOneNumber(format) ? std::string(format).c_str() : "%g",
                value);
  return text;
}

class Plot {
 public:
  Plot(mjvFigure& figure, mjrRect area, Sketch sketch)
      : figure_(figure),
        area_(area),
        sketch_(std::move(sketch)),
        line_(sketch_.fonts().lineHeight(mjFONT_NORMAL)),
        gap_(line_ / 3) {}

  void draw() {
    fitRange(0, figure_.xaxisdata);
    fitRange(1, figure_.yaxisdata);
    layOut();
    sketch_.rectangle(area_, colorAt(figure_.figurergba));
    if (pane_.width <= 0 || pane_.height <= 0) return sketch_.draw(area_);
    sketch_.rectangle(pane_, colorAt(figure_.panergba));
    drawGrid();
    drawTitles();
    sketch_.draw(area_);
    drawLines();
    if (figure_.flg_legend) drawLegend();
    sketch_.draw(pane_);
  }

 private:
  int points(int line) const { return std::clamp(figure_.linepnt[line], 0, mjMAXLINEPNT); }
  int width(std::string_view text) const { return sketch_.fonts().width(mjFONT_NORMAL, text); }
  int ticks(int axis) const { return std::clamp(figure_.gridsize[axis], 2, 100); }
  float tick(int axis, int i) const {
    return std::lerp(ends(axis)[0], ends(axis)[1], i / (ticks(axis) - 1.0f));
  }
  const float* ends(int axis) const { return axis ? figure_.yaxisdata : figure_.xaxisdata; }

  float pixel(int axis, float value) const {
    const float share = (value - ends(axis)[0]) / (ends(axis)[1] - ends(axis)[0]);
    return axis ? pane_.bottom + share * pane_.height : pane_.left + share * pane_.width;
  }

  void write(std::string_view text, float x, float y, float opacity = 1) {
    sketch_.text(mjFONT_NORMAL, text, x, y, withOpacity(opaque(figure_.textrgb), opacity));
  }

  void fitRange(int axis, float* shown) {
    float* given = figure_.range[axis];
    const bool automatic = !(given[0] < given[1]);
    float low = automatic ? INFINITY : given[0], high = automatic ? -INFINITY : given[1];
    if (automatic || figure_.flg_extend) {
      for (int line : upTo(mjMAXLINE)) {
        for (int i : upTo(points(line))) {
          const float value = figure_.linedata[line][2 * i + axis];
          if (std::isfinite(value)) {
            low = std::min(low, value);
            high = std::max(high, value);
          }
        }
      }
    }
    if (low > high) {
      low = 0;
      high = 1;
    }
    if (low == high) {
      low -= 1e-3f * std::max(std::abs(low), 1.0f);
      high += high - low;
    }
    if (axis == 1 && figure_.flg_symmetric) {
      high = std::max(-low, high);
      low = -high;
    }
    shown[0] = low;
    shown[1] = high;
    if (!automatic) {
      given[0] = low;
      given[1] = high;
    }
  }

  void layOut() {
    int left = width(textOf(figure_.minwidth));
    for (int i : upTo(ticks(1)))
      left = std::max(left, width(tickText(textOf(figure_.yformat), tick(1, i))));
    left = figure_.flg_ticklabel[1] ? left + 2 * gap_ : gap_;
    const int bottom =
        gap_ + (line_ + gap_) * ((figure_.flg_ticklabel[0] != 0) + (figure_.xlabel[0] != 0));
    const int top = gap_ + (figure_.title[0] ? line_ + gap_ : gap_);
    pane_ = {area_.left + left, area_.bottom + bottom, area_.width - left - 2 * gap_,
             area_.height - bottom - top};
    figure_.xaxispixel[0] = pane_.left;
    figure_.xaxispixel[1] = pane_.left + pane_.width;
    figure_.yaxispixel[0] = pane_.bottom;
    figure_.yaxispixel[1] = pane_.bottom + pane_.height;
  }

  void drawVertical(float x, float thickness, const Color& color) {
    sketch_.line(x, pane_.bottom, x, pane_.bottom + pane_.height, thickness, color);
  }

  void drawGrid() {
    const Color color = opaque(figure_.gridrgb);
    for (int i : upTo(ticks(0))) {
      const float x = std::floor(pixel(0, tick(0, i))) + 0.5f;
      const std::string text = tickText(textOf(figure_.xformat), tick(0, i));
      drawVertical(x, figure_.gridwidth, color);
      if (figure_.flg_ticklabel[0])
        write(text,
              std::min<float>(x - width(text) / 2.0f, area_.left + area_.width - width(text) - 2),
              pane_.bottom - gap_ - line_);
    }
    for (int i : upTo(ticks(1))) {
      const float y = std::floor(pixel(1, tick(1, i))) + 0.5f;
      const std::string text = tickText(textOf(figure_.yformat), tick(1, i));
      sketch_.line(pane_.left, y, pane_.left + pane_.width, y, figure_.gridwidth, color);
      if (figure_.flg_ticklabel[1]) write(text, pane_.left - gap_ - width(text), y - line_ / 2.0f);
    }
  }

  void drawTitles() {
    const auto centered = [&](std::string_view text) {
      return pane_.left + (pane_.width - width(text)) / 2.0f;
    };
    write(textOf(figure_.xlabel), centered(textOf(figure_.xlabel)), area_.bottom + gap_);
    const std::string_view title = textOf(figure_.title);
    const bool divided = title.find("  ") != title.npos;
    size_t start = 0;
    for (int part = 0; start < title.size(); part++) {
      const size_t end = title.find("  ", start);
      write(title.substr(start, end - start), centered(title) + width(title.substr(0, start)),
            pane_.bottom + pane_.height + gap_, divided && part != figure_.subplot ? 0.5f : 1);
      start = title.find_first_not_of(' ', end);
    }
  }

  // The lines that the legend names, with their rows.
  std::vector<std::pair<int, mjrRect>> legend() const {
    std::vector<std::pair<int, mjrRect>> rows;
    int widest = 0, skipped = 0;
    for (int line : upTo(mjMAXLINE)) {
      if (!points(line) || !figure_.linename[line][0] || skipped++ < figure_.legendoffset) continue;
      const int bottom = pane_.bottom + pane_.height - gap_ - line_ * int(rows.size() + 1);
      if (bottom < pane_.bottom) break;
      rows.push_back({line, {pane_.left + gap_, bottom, 0, line_}});
      widest = std::max(widest, width(textOf(figure_.linename[line])) + 2 * gap_);
    }
    for (auto& [line, row] : rows) row.width = widest;
    return rows;
  }

  void drawLines() {
    int highlighted = figure_.highlightid;
    for (const auto& [line, row] : legend()) {
      if (figure_.flg_legend && contains(row, figure_.highlight[0], figure_.highlight[1]))
        highlighted = line;
    }
    for (int line : downFrom(mjMAXLINE)) {
      const float thickness = figure_.linewidth * (line == highlighted ? 2 : 1);
      for (int i = 0; i + 1 < points(line); i += figure_.flg_barplot ? 2 : 1) {
        const float* p = figure_.linedata[line] + 2 * i;
        sketch_.line(pixel(0, p[0]), pixel(1, p[1]), pixel(0, p[2]), pixel(1, p[3]), thickness,
                     opaque(figure_.linergb[line]));
      }
    }
    if (figure_.flg_selection)
      drawVertical(pixel(0, figure_.selection), 1, opaque(figure_.textrgb));
  }

  void drawLegend() {
    for (const auto& [line, row] : legend()) {
      sketch_.rectangle(row, colorAt(figure_.legendrgba));
      sketch_.text(mjFONT_NORMAL, textOf(figure_.linename[line]), row.left + gap_, row.bottom,
                   opaque(figure_.linergb[line]));
    }
  }

  mjvFigure& figure_;
  mjrRect area_, pane_{};
  Sketch sketch_;
  int line_, gap_;
};

}  // namespace
}  // namespace viewer

void api::mjr_figure(mjrRect viewport, mjvFigure* fig, const mjrContext* con) {
  viewer::Plot(*fig, viewport, viewer::resourcesOf(con).sketch()).draw();
}

}  // namespace supple
