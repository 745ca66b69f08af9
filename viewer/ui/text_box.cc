#include "viewer/ui/text_box.h"

#include <cfloat>
#include <climits>
#include <sstream>

#include "engine/base/error.h"

namespace supple::viewer {
namespace {

int numberCount(const mjuiItem& item) {
  return isSlider(item.type) ? 1 : std::clamp(item.edit.nelem, 0, mjMAXUIEDIT);
}

std::string variableAsText(const mjuiItem& item, bool all_digits) {
  if (item.type == mjITEM_EDITTXT) {
    const char* text = static_cast<const char*>(item.pdata);
    return {text, strnlen(text, mjMAXUITEXT - 1)};
  }
  std::string text;
  for (int i : upTo(numberCount(item))) {
    if (i > 0) text += "  ";
    text += withNumbers(item, [&]<class Number>(Number* numbers) {
      if (all_digits || std::is_integral_v<Number>) return fmt::to_string(numbers[i]);
      return fmt::format("{:.4g}", static_cast<double>(numbers[i]));
    });
  }
  return text;
}

bool isAllowed(const mjuiItem& item, int i, double value) {
  const auto [least, most] = item.edit.range[i];
  if (item.type == mjITEM_EDITFLOAT && std::abs(value) > FLT_MAX) return false;
  if (item.type == mjITEM_EDITINT &&
      (value != std::round(value) || value < INT_MIN || value > INT_MAX)) {
    return false;
  }
  return least >= most || (value >= least && value <= most);
}

// What a key writes on a US keyboard, or 0.
char characterOf(int key, bool shift) {
  constexpr std::string_view kPlain = "`1234567890-=[]\\;',./", kShifted = "~!@#$%^&*()_+{}|:\"<>?";
  constexpr std::string_view kKeypad = "0123456789./*-+";  // in the order of their codes
  if (key >= mjKEY_NUMPAD_0 && key < mjKEY_NUMPAD_0 + std::ssize(kKeypad))
    return kKeypad[key - mjKEY_NUMPAD_0];
  if (key < ' ' || key > '~') return 0;
  const char plain = static_cast<char>(key >= 'A' && key <= 'Z' && !shift ? key - 'A' + 'a' : key);
  const size_t place = kPlain.find(plain);
  return shift && place != kPlain.npos ? kShifted[place] : plain;
}

bool belongsIn(const mjuiItem& item, char character) {
  const std::string_view allowed =
      item.type == mjITEM_EDITINT ? "0123456789+- " : "0123456789+- .eE";
  return character && (item.type == mjITEM_EDITTXT || allowed.find(character) != allowed.npos);
}

// The start of the next character (step 1) or of the one before (step -1), within the text.
int neighbor(std::string_view text, int position, int step) {
  const int end = std::ssize(text);
  do {
    position += step;
  } while (position > 0 && position < end && continuesCharacter(text[position]));
  return std::clamp(position, 0, end);
}

}  // namespace

std::optional<std::vector<double>> parseNumbers(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::vector<double> numbers;
  for (std::string word; words >> word;) {
    std::istringstream digits(word);
    digits.imbue(std::locale::classic());
    if (!(digits >> numbers.emplace_back()) || !digits.eof()) return {};
  }
  return numbers;
}

std::string shownText(const mjuiItem& item) { return variableAsText(item, false); }

std::string_view fitted(const Fonts& fonts, std::string_view text, int width) {
  while (!text.empty() && fonts.width(mjFONT_NORMAL, text) > width)
    text = text.substr(0, neighbor(text, std::ssize(text), -1));
  return text;
}

bool isAcceptable(const mjuiItem& item, std::string_view text) {
  if (item.type == mjITEM_EDITTXT) return true;
  const auto numbers = parseNumbers(text);
  if (!numbers || std::ssize(*numbers) != numberCount(item)) return false;
  for (int i : upTo(numberCount(item))) {
    if (!isAllowed(item, i, (*numbers)[i])) return false;
  }
  return true;
}

void TextBox::open() {
  ui_.editsect = item_.sectionid + 1;
  ui_.edititem = item_.itemid;
  ui_.editcursor = ui_.editscroll = 0;
  copyText(variableAsText(item_, true), ui_.edittext);
}

void TextBox::moveCaret(int position) {
  const std::string_view text = textOf(ui_.edittext);
  ui_.editcursor = position;
  int& hidden = ui_.editscroll = std::clamp(ui_.editscroll, 0, position);
  while (hidden < position &&
         fonts_.width(mjFONT_NORMAL, text.substr(hidden, position - hidden)) > width_) {
    hidden = neighbor(text, hidden, 1);
  }
}

void TextBox::pointAt(double x) {
  const std::string_view text = textOf(ui_.edittext);
  const int hidden = std::clamp<int>(ui_.editscroll, 0, std::ssize(text));
  const auto distance = [&](int position) {
    return std::abs(fonts_.width(mjFONT_NORMAL, text.substr(hidden, position - hidden)) - x);
  };
  int position = hidden;
  while (distance(neighbor(text, position, 1)) < distance(position))
    position = neighbor(text, position, 1);
  moveCaret(position);
}

void TextBox::type(int key, bool shift) {
  std::string text(textOf(ui_.edittext));
  int caret = std::clamp<int>(ui_.editcursor, 0, std::ssize(text));
  const int before = neighbor(text, caret, -1), after = neighbor(text, caret, 1);
  switch (key) {
    case mjKEY_LEFT: caret = before; break;
    case mjKEY_RIGHT: caret = after; break;
    case mjKEY_HOME: caret = 0; break;
    case mjKEY_END: caret = std::ssize(text); break;
    case mjKEY_DELETE: text.erase(caret, after - caret); break;
    case mjKEY_BACKSPACE:
      text.erase(before, caret - before);
      caret = before;
      break;
    default:
      const char character = characterOf(key, shift);
      if (belongsIn(item_, character) && text.size() + 1 < mjMAXUITEXT)
        text.insert(caret++, 1, character);
  }
  copyText(text, ui_.edittext);
  moveCaret(caret);
}

bool TextBox::accept() {
  const std::string_view text = textOf(ui_.edittext);
  if (!isAcceptable(item_, text)) return false;
  if (item_.type == mjITEM_EDITTXT) {
    copyText(text, {static_cast<char*>(item_.pdata), mjMAXUITEXT});
  } else if (const auto numbers = parseNumbers(text)) {
    for (int i : upTo(std::ssize(*numbers))) setValue(item_, (*numbers)[i], i);
  }
  ui_.editsect = 0;
  ui_.editchanged = &item_;
  return true;
}

}  // namespace supple::viewer
