// What the mouse and the keyboard do to a panel.
#include <utility>

#include "generated/tools.h"
#include "viewer/render/context.h"
#include "viewer/ui/layout.h"
#include "viewer/ui/text_box.h"

namespace supple {
namespace viewer {
namespace {

// One event. A function that gives an item gives the one that the user has used, or null.
class Event {
 public:
  Event(mjUI& ui, mjuiState& state, const mjrContext& con)
      : ui_(ui),
        state_(state),
        fonts_(resourcesOf(&con).fonts),
        metrics_(ui, con),
        viewport_(ui, state, metrics_),
        x_(state.x - viewport_.area().left),
        y_(state.y - viewport_.bottom()) {}

  mjuiItem* handle() {
    switch (state_.type) {
      case mjEVENT_PRESS: return press();
      case mjEVENT_MOVE: return drag();
      case mjEVENT_RELEASE: return release();
      case mjEVENT_KEY: return key();
      case mjEVENT_SCROLL: scrollBy(-state_.sy * metrics_.linescroll); return nullptr;
      default: return nullptr;
    }
  }

  // Whether the panel must be drawn again.
  bool changed() const { return changed_; }

 private:
  // Whether the pointer is in a rectangle of the panel, or in one of the window.
  bool isOver(mjrRect area) const { return contains(area, std::floor(x_), std::floor(y_)); }
  bool isOverInWindow(mjrRect area) const {
    return contains(area, std::floor(state_.x), std::floor(state_.y));
  }

  TextBox boxOf(mjuiItem& item) const {
    return {ui_, item, fonts_, item.rect.width - 2 * metrics_.texthor};
  }

  // Text goes only to a variable that the program still lets the user change.
  bool accept(mjuiItem& item) const { return isEnabled(ui_, item) && boxOf(item).accept(); }

  void scrollBy(double pixels) {
    const double most = viewport_.mostScroll();
    ui_.scroll = static_cast<int>(std::round(std::clamp(ui_.scroll + pixels, 0.0, most)));
  }

  void layOutAgain() {
    layOut(ui_, metrics_);
    scrollBy(0);
  }

  void setAllSections(int state) {
    for (mjuiSection& section : sectionsOf(ui_)) {
      if (section.state != mjSECT_FIXED) section.state = state;
    }
  }

  mjuiItem* press() {
    changed_ = true;
    ui_.mouseclicks++;
    ui_.mousehelp = state_.button == mjBUTTON_RIGHT;
    if (state_.button != mjBUTTON_LEFT) return nullptr;
    // A click elsewhere keeps what has been typed, if it can be kept.
    if (mjuiItem* edited = editedItem(ui_); edited && !isOver(edited->rect) && !accept(*edited))
      ui_.editsect = 0;
    mjuiItem* used = pressOnPanel();
    return used ? used : ui_.editchanged;
  }

  mjuiItem* pressOnPanel() {
    if (isOverInWindow(viewport_.track())) {
      pressScrollBar();
      return nullptr;
    }
    for (int id : upTo(std::ssize(sectionsOf(ui_)))) {
      mjuiSection& section = ui_.sect[id];
      if (!isOver(section.rtitle) && !isOver(section.rcontent)) continue;
      section.lastclick = ui_.mouseclicks;
      if (isOver(section.rtitle)) {
        pressTitle(id);
        break;
      }
      for (mjuiItem& item : itemsOf(section)) {
        if (isOver(item.rect) && isEnabled(ui_, item)) return pressItem(item);
      }
    }
    return nullptr;
  }

  void pressScrollBar() {
    const mjrRect thumb = viewport_.thumb();
    if (thumb.height == 0) return;
    ui_.mousesect = -1;
    if (!isOverInWindow(thumb)) dragThumb(state_.y - thumb.bottom - thumb.height / 2.0);
  }

  void dragThumb(double up) { scrollBy(-up * ui_.height / std::max(viewport_.area().height, 1)); }

  void pressTitle(int id) {
    mjuiSection& section = ui_.sect[id];
    if (section.checkbox && isOver(leftSquare(section.rtitle))) {
      ui_.mousesectcheck = id + 1;
      return;
    }
    // The first click of the two has already opened or closed this section.
    if (state_.doubleclick)
      setAllSections(section.state);
    else
      section.state = section.state == mjSECT_OPEN ? mjSECT_CLOSED : mjSECT_OPEN;
    layOutAgain();
  }

  mjuiItem* pressItem(mjuiItem& item) {
    if (canFold(item)) {
      item.state = item.state == mjSEPCLOSED ? mjSEPCLOSED + 1 : mjSEPCLOSED;
      layOutAgain();
    }
    if (item.type == mjITEM_SEPARATOR || item.type == mjITEM_STATIC) return nullptr;
    ui_.mousesect = item.sectionid + 1;
    ui_.mouseitem = item.itemid;
    if (takesShortcut(item.type)) return trigger(item);
    if (isSlider(item.type)) return slide(item);
    if (isRadio(item.type))
      return choose(item, [&](int i) { return isOver(radioCell(ui_, item, i)); });
    if (isTextBox(item.type)) {
      if (&item != editedItem(ui_)) boxOf(item).open();
      boxOf(item).pointAt(x_ - item.rect.left - metrics_.texthor);
    }
    return nullptr;
  }

  static mjuiItem* trigger(mjuiItem& item) {
    if (isCheckBox(item.type)) setValue(item, valueOf(item) == 0);
    return &item;
  }

  static mjuiItem* choose(mjuiItem& item, auto is_pointed_at) {
    for (int i : upTo(choiceCount(item))) {
      if (!is_pointed_at(i)) continue;
      setValue(item, i);
      return &item;
    }
    return nullptr;
  }

  mjuiItem* slide(mjuiItem& item) const {
    const auto [first, last] = item.slider.range;
    const double steps = item.slider.divisions;
    double share = std::clamp((x_ - item.rect.left) / std::max(item.rect.width, 1), 0.0, 1.0);
    if (steps >= 1) share = std::min(std::round(share * steps) / steps, 1.0);
    const double value = std::lerp(first, last, share);
    setValue(item, item.type == mjITEM_SLIDERINT ? std::round(value) : value);
    return &item;
  }

  mjuiItem* drag() {
    if (ui_.mousesect < 0) dragThumb(state_.dy);
    mjuiItem* held = heldItem(ui_);
    changed_ = held && isSlider(held->type) && isEnabled(ui_, *held);
    return changed_ ? slide(*held) : nullptr;
  }

  mjuiItem* release() {
    changed_ = true;
    mjuiItem* held = heldItem(ui_);
    ui_.mousesect = ui_.mousehelp = 0;
    if (!held || held->type != mjITEM_SELECT || !isEnabled(ui_, *held)) return nullptr;
    return choose(*held, [&](int i) { return isOverInWindow(viewport_.listLine(*held, i)); });
  }

  // Keeps the key from the program and from other panels.
  int takeKey() {
    changed_ = true;
    return std::exchange(state_.key, 0);
  }

  mjuiItem* key() {
    if (!state_.key) return nullptr;
    mjuiItem* edited = editedItem(ui_);
    if (edited && edited->rect.height > 0 && isEnabled(ui_, *edited)) return type(*edited);
    changed_ = std::exchange(ui_.editsect, 0) != 0;
    return shortcut();
  }

  mjuiItem* type(mjuiItem& item) {
    const int key = takeKey();
    if (key == mjKEY_ENTER) return accept(item) ? &item : nullptr;
    if (key == mjKEY_ESCAPE)
      ui_.editsect = 0;
    else
      boxOf(item).type(key, state_.shift);
    return nullptr;
  }

  // It works in a closed section too.
  mjuiItem* shortcut() {
    const int held =
        (state_.control ? kControl : 0) | (state_.shift ? kShift : 0) | (state_.alt ? kAlt : 0);
    const auto matches = [&](const auto& owner) {
      return owner.shortcut == state_.key && owner.modifier == held;
    };
    for (mjuiSection& section : sectionsOf(ui_)) {
      if (section.state != mjSECT_FIXED && matches(section)) {
        takeKey();
        setAllSections(mjSECT_CLOSED);
        section.state = mjSECT_OPEN;
        ui_.scroll = 0;
        layOutAgain();
        return nullptr;
      }
      for (mjuiItem& item : itemsOf(section)) {
        if (!takesShortcut(item.type) || !matches(item.single) || !isEnabled(ui_, item)) continue;
        takeKey();
        return trigger(item);
      }
    }
    return nullptr;
  }

  mjUI& ui_;
  mjuiState& state_;
  const Fonts& fonts_;
  const Metrics metrics_;
  const Viewport viewport_;
  const double x_, y_;  // the pointer, in the panel's pixels
  bool changed_ = false;
};

}  // namespace
}  // namespace viewer

mjuiItem* api::mjui_event(mjUI* ui, mjuiState* state, const mjrContext* con) {
  ui->editchanged = nullptr;
  viewer::Event event(*ui, *state, *con);
  mjuiItem* used = event.handle();
  if (event.changed()) api::mjui_update(-1, -1, ui, state, con);
  return used;
}

}  // namespace supple
