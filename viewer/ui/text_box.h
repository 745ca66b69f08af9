// Numbers as text, and typing in a box.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "viewer/render/sketch.h"
#include "viewer/ui/item.h"

namespace supple::viewer {

// Nothing unless every word is a finite number. The locale has no say.
std::optional<std::vector<double>> parseNumbers(std::string_view text);

// The variable of a slider or a box, in few digits.
std::string shownText(const mjuiItem& item);

// The longest start of the text that fits in a width.
std::string_view fitted(const Fonts& fonts, std::string_view text, int width);

// Whether the item's variable can take this text.
bool isAcceptable(const mjuiItem& item, std::string_view text);

// The box of a panel that is being typed in. `width` is the room for its text.
class TextBox {
 public:
  TextBox(mjUI& ui, mjuiItem& item, const Fonts& fonts, int width)
      : ui_(ui), item_(item), fonts_(fonts), width_(width) {}

  // Takes the keyboard, and starts from all the digits of the variable, so that none is lost.
  void open();
  // Puts the caret at a distance from the left end of what is shown.
  void pointAt(double x);
  // A key that writes, erases or moves the caret.
  void type(int key, bool shift);
  // Stores the text and gives up the keyboard, if the text is acceptable.
  bool accept();

 private:
  void moveCaret(int position);

  mjUI& ui_;
  mjuiItem& item_;
  const Fonts& fonts_;
  int width_;
};

}  // namespace supple::viewer
