#include "compiler/schema/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace supple {
namespace {

// How many letters must be added, dropped, changed or swapped with a neighbor.
size_t slipsBetween(const std::string& a, const std::string& b) {
  std::vector<size_t> before(b.size() + 1), last = before, row = before;
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); i++) {
    std::swap(before, last);
    std::swap(last, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); j++) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lowercase(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::string withPlainSigns(std::string_view given) {
  constexpr std::pair<std::string_view, std::string_view> kTypeset[] = {
      {"\u2212", "-"}, {"\u2010", "-"}, {"\u2011", "-"}, {"\u2012", "-"}, {"\u2013", "-"},
      {"\u2014", "-"}, {"\uFE63", "-"}, {"\uFF0D", "-"}, {"\u00A0", " "}, {"\u2002", " "},
      {"\u2003", " "}, {"\u2004", " "}, {"\u2005", " "}, {"\u2006", " "}, {"\u2007", " "},
      {"\u2008", " "}, {"\u2009", " "}, {"\u200A", " "}, {"\u202F", " "}, {"\u205F", " "},
      {"\u3000", " "}, {"\u200B", ""},  {"\u2060", ""},  {"\uFEFF", ""}};
  std::string text;
  text.reserve(given.size());
  while (true) {
    const size_t plain =
        std::ranges::find_if(given, [](unsigned char c) { return c >= 0x80; }) - given.begin();
    text += given.substr(0, plain);
    given.remove_prefix(plain);
    if (given.empty()) return text;
    const auto* sign = std::ranges::find_if(
        kTypeset, [&](const auto& known) { return given.starts_with(known.first); });
    const bool typeset = sign != std::end(kTypeset);
    text += typeset ? sign->second : given.substr(0, 1);
    given.remove_prefix(typeset ? sign->first.size() : 1);
  }
}

std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& known) {
  constexpr size_t kLongest = 200;  // the comparison is quadratic
  if (word.size() > kLongest) return {};
  const std::string typed = lowercase(std::string(word));
  std::pair<size_t, std::string_view> best{std::clamp<size_t>(word.size() / 3, 1, 3) + 1, ""};
  for (std::string_view other : known) {
    if (other.empty() || other == word || other.size() > word.size() + best.first) continue;
    best = std::min(best, {slipsBetween(typed, lowercase(std::string(other))), other});
  }
  return best.second;
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& known) {
  const std::string nearest(nearestWord(word, known));
  return nearest.empty() ? "" : "; did you mean '" + nearest + "'?";
}

}  // namespace supple
