#include "compiler/xml/markup.h"

#include <algorithm>

#include "compiler/schema/spelling.h"

namespace supple {
namespace {

constexpr size_t kNone = std::string_view::npos;

// The length of the tag, comment or other markup that the text starts with.
size_t markupLength(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> kOpaque[] = {
      {"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}, {"<!", ">"}};
  for (const auto& [start, end] : kOpaque) {
    if (!text.starts_with(start)) continue;
    const size_t found = text.find(end, start.size());
    return found == kNone ? text.size() : found + end.size();
  }
  for (size_t i = 0; (i = text.find_first_of(">\"'", i + 1)) != kNone;) {
    if (text[i] == '>') return i + 1;
    i = text.find(text[i], i + 1);
    if (i == kNone) break;
  }
  return text.size();
}

}  // namespace

std::string withPlainTags(std::string text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text;
  std::string plain;
  std::string_view rest = text;
  const auto take = [](std::string_view& from, size_t count) {
    const std::string_view part = from.substr(0, count);
    from.remove_prefix(part.size());
    return part;
  };
  while (!rest.empty()) {
    plain += take(rest, rest.find('<'));
    std::string_view tag = take(rest, markupLength(rest));
    if (tag.starts_with("<!")) plain += take(tag, kNone);
    while (!tag.empty()) {
      plain += withPlainSigns(take(tag, tag.find_first_of("\"'")));
      if (!tag.empty()) plain += take(tag, std::min(tag.find(tag[0], 1), tag.size()) + 1);
    }
  }
  return plain;
}

std::deque<Slice> cutDeepContents(std::string& text) {
  const std::string whole = std::move(text);
  text.clear();
  std::deque<Slice> slices;
  size_t done = 0;
  int64_t depth = 0, lines = 0;
  const auto takeUpTo = [&](size_t end) {
    const std::string_view part = std::string_view(whole).substr(done, end - done);
    done = end;
    lines += std::ranges::count(part, '\n');
    return part;
  };
  for (size_t start = whole.find('<'), end = 0; start != kNone; start = whole.find('<', end)) {
    end = start + markupLength(std::string_view(whole).substr(start));
    const char kind = whole[start + 1];
    if (kind == '!' || kind == '?') continue;
    if (kind != '/' && ++depth == kSliceDepth) text += takeUpTo(end);
    const bool closes = kind == '/' || whole[end - 2] == '/';
    if (!closes || depth-- != kSliceDepth) continue;
    const int64_t lines_before = lines;
    const std::string contents(takeUpTo(std::max(start, done)));
    slices.push_back({"<slice>" + contents + "</slice>", static_cast<int>(lines_before)});
    text.append(lines - lines_before, '\n');
  }
  // An element that is never closed keeps nothing, so that the parser reports it and not its depth.
  if (depth < kSliceDepth) text += takeUpTo(whole.size());
  return slices;
}

}  // namespace supple
