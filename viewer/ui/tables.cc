// Building a panel from tables of mjuiDef.
#include "engine/base/error.h"
#include "generated/tools.h"
#include "viewer/ui/text_box.h"

namespace supple {
namespace viewer {
namespace {

constexpr double kSliderSteps = 200;  // of a slider of real numbers that gives none

[[noreturn]] void refuse(const mjuiDef& row, std::string_view problem) {
  fail("cannot add '{}' to the panel: {}", textOf(row.name), problem);
}

// A modifier, then a key or '#' and a key's code: "CS", " #290".
mjuiItemSingle shortcutOf(const mjuiDef& row) {
  const std::string_view text = textOf(row.other);
  if (text.empty()) return {};
  constexpr std::string_view kLetters = " CSA";
  constexpr int kModifiers[] = {0, kControl, kShift, kAlt};
  if (const size_t letter = kLetters.find(text[0]); letter != kLetters.npos && text.size() > 1) {
    if (text.size() == 2) return {kModifiers[letter], text[1]};
    const auto code = parseNumbers(text.substr(2));
    if (text[1] == '#' && code && code->size() == 1 && std::abs(code->front()) < 1e6)
      return {kModifiers[letter], static_cast<int>(code->front())};
  }
  refuse(row, "a shortcut is C, S, A or a space, then a key or # and a key's code");
}

void readChoices(const mjuiDef& row, mjuiItemMulti& choices) {
  for (std::string_view rest = textOf(row.other); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (choices.nelem == mjMAXUIMULTI) refuse(row, "it has more than mjMAXUIMULTI lines");
    copyText(line, choices.name[choices.nelem++]);
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
}

mjuiItemSlider sliderOf(const mjuiDef& row) {
  const auto numbers = parseNumbers(textOf(row.other)).value_or(std::vector<double>());
  if (numbers.size() != 2 && numbers.size() != 3)
    refuse(row, "a slider needs its two ends, and may have a count of steps");
  const double steps = row.type == mjITEM_SLIDERINT ? numbers[1] - numbers[0] : kSliderSteps;
  return {{numbers[0], numbers[1]}, numbers.size() == 3 ? numbers[2] : steps};
}

mjuiItemEdit limitsOf(const mjuiDef& row) {
  const auto numbers = parseNumbers(textOf(row.other)).value_or(std::vector<double>());
  if (numbers.empty() || numbers[0] < 1 || numbers[0] > mjMAXUIEDIT)
    refuse(row, "a box of numbers needs their count, from 1 to mjMAXUIEDIT");
  mjuiItemEdit edit{.nelem = static_cast<int>(numbers[0])};
  const int limits = std::ssize(numbers) - 1;
  if (limits != 0 && limits != 2 * edit.nelem)
    refuse(row, "a box needs two limits for each of its numbers, or none");
  for (int i : upTo(limits)) edit.range[i / 2][i % 2] = numbers[1 + i];
  return edit;
}

void addItem(mjUI& ui, int section_id, const mjuiDef& row) {
  mjuiSection& section = ui.sect[section_id];
  if (row.type < 0 || row.type >= mjNITEM) refuse(row, "its type is not that of an item");
  if (row.state < 0) refuse(row, "its state is negative");
  if (section.nitem >= mjMAXUIITEM) refuse(row, "its section already has mjMAXUIITEM items");
  if (row.type >= mjITEM_CHECKINT && !row.pdata) refuse(row, "it needs a variable");

  mjuiItem& place = section.item[section.nitem];
  mjuiItem item{.type = row.type,
                .state = row.state,
                .pdata = row.pdata,
                .sectionid = section_id,
                .itemid = section.nitem,
                .userid = row.otherint,
                .multi = {}};
  copyText(textOf(row.name), item.name);
  if (row.type == mjITEM_SEPARATOR) {
    if (row.state == mjPRESERVE) item.state = canFold(place) ? place.state : mjSEPCLOSED;
  } else if (takesShortcut(row.type)) {
    item.single = shortcutOf(row);
  } else if (isSlider(row.type)) {
    item.slider = sliderOf(row);
  } else if (!isTextBox(row.type)) {
    readChoices(row, item.multi);
  } else if (row.type != mjITEM_EDITTXT) {
    item.edit = limitsOf(row);
  }
  place = item;
  section.nitem++;
}

void addSection(mjUI& ui, const mjuiDef& row) {
  if (ui.nsect >= mjMAXUISECT) refuse(row, "there are already mjMAXUISECT sections");
  if (row.state != mjPRESERVE && (row.state < mjSECT_CLOSED || row.state > mjSECT_FIXED))
    refuse(row, "the state of a section is an mjtSection or mjPRESERVE");
  const mjuiItemSingle key = shortcutOf(row);
  // The items of a section that was here stay in memory, for separators to take their states from.
  mjuiSection& section = ui.sect[ui.nsect++];
  copyText(textOf(row.name), section.name);
  if (row.state != mjPRESERVE) section.state = row.state;
  section.modifier = key.modifier;
  section.shortcut = key.shortcut;
  section.checkbox = row.otherint;
  section.nitem = 0;
}

}  // namespace
}  // namespace viewer

using namespace viewer;

void api::mjui_add(mjUI* ui, const mjuiDef* def) {
  for (; def->type != mjITEM_END; def++) {
    if (def->type == mjITEM_SECTION) {
      addSection(*ui, *def);
    } else {
      if (ui->nsect < 1) refuse(*def, "a section must come first");
      addItem(*ui, ui->nsect - 1, *def);
    }
  }
}

void api::mjui_addToSection(mjUI* ui, int sect, const mjuiDef* def) {
  checkId(sect, std::ssize(sectionsOf(*ui)), "section");
  for (; def->type != mjITEM_END; def++) addItem(*ui, sect, *def);
}

}  // namespace supple
