// What the kinds of item have in common.
#pragma once

#include <supple/ui.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

namespace supple::viewer {

// Bits of a shortcut's modifier.
constexpr int kControl = 1, kShift = 2, kAlt = 4;

inline bool isCheckBox(int type) { return type == mjITEM_CHECKINT || type == mjITEM_CHECKBYTE; }
inline bool takesShortcut(int type) { return type == mjITEM_BUTTON || isCheckBox(type); }
inline bool isRadio(int type) { return type == mjITEM_RADIO || type == mjITEM_RADIOLINE; }
inline bool isSlider(int type) { return type == mjITEM_SLIDERINT || type == mjITEM_SLIDERNUM; }
inline bool isTextBox(int type) { return type >= mjITEM_EDITINT && type <= mjITEM_EDITTXT; }

// Programs fill these arrays themselves, so the final zero may be missing.
template <size_t kSize>
std::string_view textOf(const char (&text)[kSize]) {
  return {text, strnlen(text, kSize)};
}

// Copies as much as fits.
inline void copyText(std::string_view text, std::span<char> destination) {
  destination[text.copy(destination.data(), destination.size() - 1)] = 0;
}

// Whether a byte of UTF-8 is inside a character.
inline bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

auto sectionsOf(auto& ui) { return std::span(ui.sect, std::clamp(ui.nsect, 0, mjMAXUISECT)); }
auto itemsOf(auto& section) {
  return std::span(section.item, std::clamp(section.nitem, 0, mjMAXUIITEM));
}
inline int choiceCount(const mjuiItem& item) {
  return std::clamp(item.multi.nelem, 0, mjMAXUIMULTI);
}

inline bool canFold(const mjuiItem& item) {
  return item.type == mjITEM_SEPARATOR && item.state >= mjSEPCLOSED;
}

inline bool isEnabled(const mjUI& ui, const mjuiItem& item) {
  if (item.type == mjITEM_SEPARATOR) return true;
  return item.state > 1 && ui.predicate ? ui.predicate(item.state, ui.userdata) : item.state > 0;
}

// The item that a focus names, or null. The program may have removed it since.
auto* focused(auto& ui, int section, int item) {
  const bool exists = section >= 1 && section <= std::ssize(sectionsOf(ui)) && item >= 0 &&
                      item < std::ssize(itemsOf(ui.sect[section - 1]));
  return exists ? &ui.sect[section - 1].item[item] : nullptr;
}
auto* heldItem(auto& ui) { return focused(ui, ui.mousesect, ui.mouseitem); }
auto* editedItem(auto& ui) {
  auto* item = focused(ui, ui.editsect, ui.edititem);
  return item && isTextBox(item->type) ? item : nullptr;
}

// Calls visit with a pointer to the numbers of an item's variable.
auto withNumbers(const mjuiItem& item, auto visit) {
  switch (item.type) {
    case mjITEM_CHECKBYTE: return visit(static_cast<mjtByte*>(item.pdata));
    case mjITEM_EDITFLOAT: return visit(static_cast<float*>(item.pdata));
    case mjITEM_SLIDERNUM:
    case mjITEM_EDITNUM: return visit(static_cast<mjtNum*>(item.pdata));
    default: return visit(static_cast<int*>(item.pdata));
  }
}

inline double valueOf(const mjuiItem& item, int i = 0) {
  return withNumbers(item, [&](auto* numbers) { return static_cast<double>(numbers[i]); });
}

inline void setValue(const mjuiItem& item, double value, int i = 0) {
  withNumbers(item,
              [&]<class Number>(Number* numbers) { numbers[i] = static_cast<Number>(value); });
}

}  // namespace supple::viewer
