#include "compiler/schema/values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "compiler/schema/spelling.h"
#include "engine/base/error.h"

namespace supple {
namespace {

// Removes the first word from the text and gives it; empty at the end.
std::string_view takeWord(std::string_view& text) {
  const auto isSpace = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const char* start = std::find_if_not(text.begin(), text.end(), isSpace);
  const char* end = std::find_if(start, text.end(), isSpace);
  text = {end, text.end()};
  return {start, end};
}

template <class T>
T toNumber(std::string_view word) {
  // A float is read as a double, so that one too small for it becomes zero.
  std::conditional_t<std::is_integral_v<T>, int, double> value{};
  const bool plus = word.starts_with('+') && !word.starts_with("+-");
  const auto [end, error] = std::from_chars(word.begin() + plus, word.end(), value);
  if (error == std::errc::result_out_of_range && end == word.end()) {
    if (lowercase(std::string(word)).find("e-") != std::string::npos) return 0;
    fail("'{:.40}' is out of range", word);
  }
  if (error != std::errc() || end != word.end() || std::isnan(value)) {
    if (word.find(',') != std::string_view::npos)
      fail("'{:.40}' has a comma: write decimals with a point, and put spaces between numbers",
           word);
    fail("'{:.40}' is not {}", word, std::is_integral_v<T> ? "a whole number" : "a number");
  }
  if (std::is_same_v<T, float> && std::isfinite(value) &&
      std::abs(double{1} * value) > std::numeric_limits<float>::max()) {
    fail("'{:.40}' is out of range", word);
  }
  return static_cast<T>(value);
}

}  // namespace

std::vector<std::string_view> splitWords(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto word = takeWord(text); !word.empty(); word = takeWord(text)) words.push_back(word);
  return words;
}

template <class T>
std::vector<T> readNumbers(std::string_view text) {
  std::string plain;
  if (std::ranges::any_of(text, [](unsigned char c) { return c >= 0x80; }))
    text = plain = withPlainSigns(text);
  std::vector<T> numbers;
  for (auto word = takeWord(text); !word.empty(); word = takeWord(text))
    numbers.push_back(toNumber<T>(word));
  return numbers;
}
template std::vector<int> readNumbers(std::string_view);
template std::vector<float> readNumbers(std::string_view);
template std::vector<double> readNumbers(std::string_view);

template <class T>
size_t readNumbers(std::string_view text, std::span<T> values, size_t fewest) {
  const std::vector<T> numbers = readNumbers<T>(text);
  if (numbers.size() > values.size() || (!numbers.empty() && numbers.size() < fewest)) {
    fail("it takes {}{} number{}, not {}", fewest < values.size() ? "at most " : "", values.size(),
         values.size() == 1 ? "" : "s", numbers.size());
  }
  std::ranges::copy(numbers, values.begin());
  return numbers.size();
}
template size_t readNumbers(std::string_view, std::span<int>, size_t);
template size_t readNumbers(std::string_view, std::span<float>, size_t);
template size_t readNumbers(std::string_view, std::span<double>, size_t);

int readKeyword(std::string_view text, std::string_view keywords) {
  const std::string typed = lowercase(withPlainSigns(text));
  const std::vector<std::string_view> given = splitWords(typed);
  std::string choices;
  int place = 0;
  for (auto word = takeWord(keywords); !word.empty(); word = takeWord(keywords), place++) {
    if (word == "-") continue;
    if (given.size() == 1 && given[0] == lowercase(std::string(word))) return place;
    choices.append(choices.empty() ? "" : ", ").append(word);
  }
  fail("'{:.40}' is not one of {}", text, choices);
}

int readKeywordSet(std::string_view text, std::string_view keywords, bool ordered) {
  int bits = 0;
  const std::string plain = withPlainSigns(text);
  for (std::string_view word : splitWords(plain)) {
    const int bit = 1 << readKeyword(word, keywords);
    if (bits & bit) fail("'{}' is repeated", word);
    if (ordered && bits > bit) fail("the words must be in the order {}", keywords);
    bits |= bit;
  }
  return bits;
}

template <class T>
Written writeNumbers(std::span<const T> values) {
  std::string text;
  for (T value : values) {
    if (std::isnan(value)) return {};
    text += fmt::format("{}{}", text.empty() ? "" : " ", value + T{0});
  }
  return text;
}
template Written writeNumbers(std::span<const int>);
template Written writeNumbers(std::span<const float>);
template Written writeNumbers(std::span<const double>);

Written writeKeyword(int place, std::string_view keywords) {
  const std::vector<std::string_view> words = splitWords(keywords);
  if (place < 0 || place >= std::ssize(words)) fail("{} is none of its values", place);
  return words[place] == "-" ? Written() : std::string(words[place]);
}

Written writeKeywordSet(int bits, std::string_view keywords) {
  std::string text;
  for (std::string_view word : splitWords(keywords)) {
    if (bits & 1) text.append(text.empty() ? "" : " ").append(word);
    bits >>= 1;
  }
  return text;
}

}  // namespace supple
