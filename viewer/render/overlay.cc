// Text and rectangles over the image.
#include "engine/base/error.h"
#include "generated/api.h"
#include "viewer/render/context.h"

namespace supple {
namespace viewer {
namespace {

constexpr Color kPanel{0, 0, 0, 0.55f};

struct Column {
  Column(const char* text, const Fonts& fonts, int font) {
    for (std::string_view rest = text ? text : ""; !rest.empty();) {
      lines.push_back(rest.substr(0, rest.find('\n')));
      rest.remove_prefix(std::min(rest.size(), lines.back().size() + 1));
      width = std::max(width, fonts.width(font, lines.back()));
    }
  }

  std::vector<std::string_view> lines;
  int width = 0;
};

// How far across and up the viewport each mjtGridPos lies, in halves.
constexpr int kGridHalves[][2] = {{0, 2}, {2, 2}, {0, 0}, {2, 0}, {1, 2}, {1, 0}, {0, 1}, {2, 1}};

}  // namespace
}  // namespace viewer

using namespace viewer;

void api::mjr_text(int font, const char* txt, const mjrContext* con, float x, float y, float r,
                   float g, float b) {
  Sketch sketch = resourcesOf(con).sketch();
  GLint view[4];
  gl->GetIntegerv(GL_VIEWPORT, view);
  sketch.text(font, txt ? txt : "", view[0] + x * view[2], view[1] + y * view[3], {r, g, b, 1});
  sketch.draw({view[0], view[1], view[2], view[3]});
}

void api::mjr_overlay(int font, int gridpos, mjrRect viewport, const char* overlay,
                      const char* overlay2, const mjrContext* con) {
  Sketch sketch = resourcesOf(con).sketch();
  checkId(gridpos, std::size(kGridHalves), "grid position");
  const Column columns[] = {{overlay, sketch.fonts(), font}, {overlay2, sketch.fonts(), font}};
  const int rows = std::max(columns[0].lines.size(), columns[1].lines.size());
  if (rows == 0) return;
  const int margin = con->charHeight / 3, spacing = sketch.fonts().lineHeight(font) * 9 / 8;
  const int gap = columns[0].width && columns[1].width ? 3 * margin : 0;
  mjrRect panel{0, 0, columns[0].width + gap + columns[1].width + 2 * margin,
                rows * spacing + 2 * margin};
  panel.left = viewport.left + margin +
               (viewport.width - panel.width - 2 * margin) * kGridHalves[gridpos][0] / 2;
  panel.bottom = viewport.bottom + margin +
                 (viewport.height - panel.height - 2 * margin) * kGridHalves[gridpos][1] / 2;
  sketch.rectangle(panel, kPanel);
  int x = panel.left + margin;
  for (const Column& column : columns) {
    int y = panel.bottom + panel.height - margin;
    for (const std::string_view line : column.lines)
      sketch.text(font, line, x, y -= spacing, kWhite);
    x += column.width + gap;
  }
  sketch.draw(viewport);
}

void api::mjr_rectangle(mjrRect viewport, float r, float g, float b, float a) {
  Sketch sketch = currentResources().sketch();
  sketch.rectangle(viewport, {r, g, b, a});
  sketch.draw(viewport);
}

void api::mjr_label(mjrRect viewport, int font, const char* txt, float r, float g, float b, float a,
                    float rt, float gt, float bt, const mjrContext* con) {
  Sketch sketch = resourcesOf(con).sketch();
  const std::string_view text = txt ? txt : "";
  sketch.rectangle(viewport, {r, g, b, a});
  sketch.text(font, text,
              viewport.left + (viewport.width - sketch.fonts().width(font, text)) / 2.0f,
              viewport.bottom + (viewport.height - sketch.fonts().lineHeight(font)) / 2.0f,
              {rt, gt, bt, 1});
  sketch.draw(viewport);
}

int api::mjr_findRect(int x, int y, int nrect, const mjrRect* rect) {
  for (int i : upTo(nrect)) {
    if (contains(rect[i], x, y)) return i;
  }
  return -1;
}

}  // namespace supple
