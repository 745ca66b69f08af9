// Drawing a panel into its auxiliary buffer, and showing that in the window.
#include "engine/base/error.h"
#include "generated/api.h"
#include "generated/tools.h"
#include "viewer/render/context.h"
#include "viewer/ui/brush.h"
#include "viewer/ui/text_box.h"

namespace supple {
namespace viewer {
namespace {

constexpr float kLeft = 0, kCenter = 0.5f, kRight = 1;

std::string nameOfShortcut(int modifier, int key) {
  constexpr const char* kFromEscape[] = {"Esc",  "Enter", "Tab",  "Backspace", "Insert",
                                         "Del",  "Right", "Left", "Down",      "Up",
                                         "PgUp", "PgDn",  "Home", "End"};
  std::string name = modifier & kControl ? "Ctrl " : "";
  name += modifier & kShift ? "Shift " : "";
  name += modifier & kAlt ? "Alt " : "";
  if (key == ' ') return name + "Space";
  if (key > ' ' && key <= '~') return name + static_cast<char>(key);
  if (key >= mjKEY_ESCAPE && key <= mjKEY_END) return name + kFromEscape[key - mjKEY_ESCAPE];
  if (key >= mjKEY_F1 && key <= mjKEY_F12) return fmt::format("{}F{}", name, key - mjKEY_F1 + 1);
  return fmt::format("{}#{}", name, key);
}

mjrRect trimmed(mjrRect area, int left, int right) {
  return {area.left + left, area.bottom, area.width - left - right, area.height};
}

// A row of an item that has several, from the top.
mjrRect rowOf(mjrRect area, int row, const Metrics& metrics) {
  return {area.left, area.bottom + area.height - (row + 1) * metrics.row, area.width, metrics.row};
}

class PanelPainter {
 public:
  PanelPainter(const mjUI& ui, const Metrics& metrics, Brush& brush)
      : ui_(ui), theme_(ui.color), metrics_(metrics), brush_(brush) {}

  void paint(const mjuiSection& section) {
    if (section.state != mjSECT_FIXED) title(section);
    brush_.fill(section.rcontent, theme_.sectpane);
    for (const mjuiItem& item : itemsOf(section)) paint(item);
  }

  void paint(const mjuiItem& item) {
    if (item.rect.height == 0) return;
    enabled_ = isEnabled(ui_, item);
    const mjrRect whole = withLabel(item, metrics_);
    brush_.fill(whole, theme_.sectpane);
    if (whole.width > item.rect.width)
      brush_.text(trimmed(rowOf(whole, 0, metrics_), 0, item.rect.width), textOf(item.name), kLeft,
                  ink());

    if (item.type == mjITEM_SEPARATOR) separator(item);
    if (item.type == mjITEM_STATIC) lines(item);
    if (item.type == mjITEM_BUTTON) button(item);
    if (isCheckBox(item.type)) checkBox(item);
    if (isRadio(item.type)) radioButtons(item);
    if (item.type == mjITEM_SELECT) closedList(item);
    if (isSlider(item.type)) slider(item);
    if (isTextBox(item.type)) textBox(item);
    if (takesShortcut(item.type)) hint(item.rect, item.single.modifier, item.single.shortcut);
  }

 private:
  // The colors of the item that is being painted.
  const float* ink() const { return enabled_ ? theme_.fontactive : theme_.fontinactive; }
  const float* body(const float* color) const { return enabled_ ? color : theme_.decorinactive; }
  const float* mark(const float* color) const { return enabled_ ? color : theme_.decorinactive2; }

  void hint(mjrRect area, int modifier, int key) {
    if (!ui_.mousehelp || !key) return;
    const mjrRect tag = trimmed(area, std::max(area.width - 6 * metrics_.line, 0), 0);
    brush_.plate(tag, theme_.shortcut);
    brush_.text(tag, nameOfShortcut(modifier, key), kRight, theme_.fontactive);
  }

  void title(const mjuiSection& section) {
    const float* shades[][2] = {{theme_.secttitle, theme_.secttitle2},
                                {theme_.secttitleuncheck, theme_.secttitleuncheck2},
                                {theme_.secttitlecheck, theme_.secttitlecheck2}};
    const auto [top, bottom] = shades[std::clamp(section.checkbox, 0, 2)];
    const mjrRect area = section.rtitle;
    brush_.fill(area, theme_.master);
    brush_.plate(area, metrics_.cornersect, top, bottom);
    if (section.checkbox)
      brush_.checkBox(area, section.checkbox == 2, theme_.master, theme_.sectsymbol);
    brush_.text(trimmed(area, section.checkbox ? area.height : 0, area.height),
                textOf(section.name), kLeft, theme_.sectfont);
    brush_.arrow(area, section.state == mjSECT_OPEN, theme_.sectsymbol);
    hint(area, section.modifier, section.shortcut);
  }

  void separator(const mjuiItem& item) {
    brush_.plate(item.rect, metrics_.cornersep, theme_.separator, theme_.separator2);
    brush_.text(trimmed(item.rect, 0, item.rect.height), textOf(item.name), kLeft, theme_.sectfont);
    if (canFold(item)) brush_.arrow(item.rect, item.state != mjSEPCLOSED, theme_.sectsymbol);
  }

  void lines(const mjuiItem& item) {
    for (int i : upTo(std::min(choiceCount(item), item.rect.height / metrics_.row)))
      brush_.text(rowOf(item.rect, i, metrics_), textOf(item.multi.name[i]), kLeft, ink());
  }

  void button(const mjuiItem& item) {
    brush_.plate(item.rect, body(&item == heldItem(ui_) ? theme_.check : theme_.button));
    brush_.text(item.rect, textOf(item.name), kCenter, ink());
  }

  void checkBox(const mjuiItem& item) {
    const bool ticked = valueOf(item) != 0;
    brush_.checkBox(item.rect, ticked, ticked ? mark(theme_.check) : body(theme_.button), ink());
    brush_.text(trimmed(item.rect, item.rect.height - metrics_.textver, -metrics_.texthor),
                textOf(item.name), kLeft, ink());
  }

  void radioButtons(const mjuiItem& item) {
    brush_.plate(item.rect, body(theme_.select));
    for (int i : upTo(choiceCount(item))) {
      const mjrRect cell = radioCell(ui_, item, i);
      if (valueOf(item) == i) brush_.plate(cell, mark(theme_.radio));
      brush_.text(trimmed(cell, -metrics_.texthor, -metrics_.texthor), textOf(item.multi.name[i]),
                  kCenter, ink());
    }
  }

  void closedList(const mjuiItem& item) {
    const int chosen = static_cast<int>(valueOf(item));
    brush_.plate(item.rect, body(theme_.select));
    if (chosen >= 0 && chosen < choiceCount(item)) {
      brush_.text(trimmed(item.rect, 0, metrics_.line), textOf(item.multi.name[chosen]), kLeft,
                  ink());
    }
    brush_.arrow(item.rect, true, ink());
  }

  void slider(const mjuiItem& item) {
    const auto [first, last] = item.slider.range;
    const double share = first == last ? 0 : (valueOf(item) - first) / (last - first);
    mjrRect filled = item.rect;
    filled.width = share > 0 ? static_cast<int>(std::min(share, 1.0) * filled.width) : 0;
    brush_.plate(item.rect, body(theme_.slider));
    brush_.plate(filled, mark(theme_.slider2));
    brush_.text(item.rect, shownText(item), kRight, ink());
  }

  void textBox(const mjuiItem& item) {
    if (&item != editedItem(ui_)) {
      brush_.plate(item.rect, body(theme_.edit));
      brush_.text(item.rect, shownText(item), kLeft, ink());
      return;
    }
    const std::string_view text = textOf(ui_.edittext);
    const size_t hidden = std::min<size_t>(ui_.editscroll, text.size());
    brush_.plate(item.rect, isAcceptable(item, text) ? theme_.edit : theme_.edit2);
    brush_.text(item.rect, text.substr(hidden), kLeft, ink());
    brush_.caret(item.rect, text.substr(hidden, ui_.editcursor - hidden), theme_.cursor);
  }

  const mjUI& ui_;
  const mjuiThemeColor& theme_;
  const Metrics& metrics_;
  Brush& brush_;
  bool enabled_ = true;
};

void paintOpenList(const mjUI& ui, const mjuiItem& item, const mjuiState& state,
                   const Viewport& viewport, Brush& brush) {
  for (int i : upTo(choiceCount(item))) {
    const mjrRect line = viewport.listLine(item, i);
    const bool pointed_at = contains(line, std::floor(state.x), std::floor(state.y));
    brush.fill(line, pointed_at ? ui.color.radio : ui.color.select2);
    brush.text(line, textOf(item.multi.name[i]), kLeft, ui.color.fontactive);
  }
}

}  // namespace
}  // namespace viewer

using namespace viewer;

void api::mjui_update(int section, int item, const mjUI* ui, const mjuiState* /*state*/,
                      const mjrContext* con) {
  const Metrics metrics(*ui, *con);
  const mjrRect whole{0, 0, ui->width, ui->maxheight};
  Brush brush(resourcesOf(con).sketch(), metrics);
  PanelPainter painter(*ui, metrics, brush);
  if (section < 0) {
    brush.fill({0, 0, ui->width, ui->height}, ui->color.master);
    for (const mjuiSection& each : sectionsOf(*ui)) painter.paint(each);
  } else {
    checkId(section, std::ssize(sectionsOf(*ui)), "section");
    const mjuiSection& chosen = ui->sect[section];
    if (item < 0) {
      painter.paint(chosen);
    } else {
      checkId(item, std::ssize(itemsOf(chosen)), "item");
      painter.paint(chosen.item[item]);
    }
  }
  api::mjr_setAux(ui->auxid, con);
  brush.draw(whole);
  api::mjr_restoreBuffer(con);
}

void api::mjui_render(mjUI* ui, const mjuiState* state, const mjrContext* con) {
  const Metrics metrics(*ui, *con);
  const Viewport viewport(*ui, *state, metrics);
  const mjrRect area = viewport.area();
  if (area.width <= 0 || area.height <= 0) return;
  ui->scroll = std::clamp(ui->scroll, 0, viewport.mostScroll());
  Brush brush(resourcesOf(con).sketch(), metrics);
  brush.fill(area, ui->color.master);
  brush.draw(area);

  const int rows = std::min(ui->height, area.height);
  const mjrRect shown{0, ui->height - ui->scroll - rows, std::min(ui->width, area.width), rows};
  api::mjr_blitAux(ui->auxid, shown, area.left, area.bottom + area.height - rows, con);

  brush.plate(trimmed(viewport.thumb(), 0, metrics.scroll / 3), ui->color.thumb);
  if (const mjuiItem* held = heldItem(*ui); held && held->type == mjITEM_SELECT)
    paintOpenList(*ui, *held, *state, viewport, brush);
  brush.draw(area);
}

}  // namespace supple
