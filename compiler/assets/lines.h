// The lines of a text file.
#pragma once

#include <algorithm>
#include <string_view>

#include "engine/base/error.h"

namespace supple {

inline bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

inline bool isDigit(char c) { return c >= '0' && c <= '9'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
  return text;
}

// Calls visit(line) for each line, trimmed and without its comment, and blames it for an Error.
template <class Visit>
void forEachLine(std::string_view text, Visit visit) {
  for (int number = 1; !text.empty(); number++) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    try {
      visit(trimmed(line.substr(0, line.find('#'))));
    } catch (const Error& error) {
      fail("line {}: {}", number, error.what());
    }
  }
}

}  // namespace supple
