#include "compiler/assets/encoding.h"

#include <iconv.h>

#include <algorithm>

namespace supple {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  const char* encoding;
};

// The little-endian mark of UTF-32 starts with that of UTF-16, so it comes first.
constexpr Signature kMarks[] = {{"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                {"\xFF\xFE", "UTF-16LE"},
                                {"\xFE\xFF", "UTF-16BE"},
                                {"\xEF\xBB\xBF", "UTF-8"}};
constexpr Signature kUnmarkedXml[] = {{"<\0\0\0"sv, "UTF-32LE"},
                                      {"\0\0\0<"sv, "UTF-32BE"},
                                      {"<\0"sv, "UTF-16LE"},
                                      {"\0<"sv, "UTF-16BE"}};

// Empty if the encoding is unknown, or the bytes are not in it.
std::optional<std::string> toUtf8(std::string_view bytes, const char* encoding) {
  constexpr size_t kMostGrowth = 4;
  std::string text(kMostGrowth * bytes.size(), '\0');
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return {};
  char *in = const_cast<char*>(bytes.data()), *out = text.data();
  size_t unread = bytes.size(), room = text.size();
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  if (unread > 0) return {};
  text.resize(text.size() - room);
  return text;
}

std::string decode(const File& file, size_t start, const char* encoding) {
  auto text = toUtf8(std::string_view(file.contents).substr(start), encoding);
  if (!text) fail("'{}' starts as {}, but is damaged or cut short", file.path.string(), encoding);
  return std::move(*text);
}

// What is in <?xml version="1.0" encoding="..."?>, or nothing.
std::string declaredEncoding(std::string_view text) {
  if (!text.starts_with("<?xml")) return "";
  text = text.substr(0, text.find("?>"));
  const size_t open = text.find_first_of("\"'", text.find("encoding"));
  if (open == std::string_view::npos) return "";
  text.remove_prefix(open + 1);
  return std::string(text.substr(0, text.find_first_of("\"'/")));
}

// By its byte order mark, which is removed.
std::string decodeMarked(const File& file) {
  for (const auto& [mark, encoding] : kMarks) {
    if (!file.contents.starts_with(mark)) continue;
    if (encoding == "UTF-8"sv) return file.contents.substr(mark.size());
    return decode(file, mark.size(), encoding);
  }
  return file.contents;
}

// So that lines can be counted by their LF.
std::string withLineFeeds(std::string text) {
  for (size_t i = 0; (i = text.find('\r', i)) != std::string::npos; i++) {
    if (text[i + 1] != '\n') text[i] = '\n';
  }
  return text;
}

std::string xmlInUtf8(const File& file) {
  for (const auto& [start, encoding] : kUnmarkedXml) {
    if (file.contents.starts_with(start)) return decode(file, 0, encoding);
  }
  std::string bytes = decodeMarked(file);
  const bool ascii = std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; });
  if (ascii || toUtf8(bytes, "UTF-8")) return bytes;

  // The declaration was readable as ASCII, so a wide encoding cannot be the true one.
  const std::string declared = declaredEncoding(bytes);
  const auto text = declared.empty() ? std::nullopt : toUtf8(bytes, declared.c_str());
  if (text && text->starts_with("<?xml")) return *text;

  reportWarning(fmt::format(
      "'{}' is neither in UTF-8 nor in an encoding that it declares, and is read as Windows-1252.",
      file.path.string()));
  // Latin-1 differs only in having a character for every byte.
  const auto western = toUtf8(bytes, "WINDOWS-1252");
  return western ? *western : toUtf8(bytes, "ISO-8859-1").value_or(bytes);
}

}  // namespace

bool hasByteOrderMark(const File& file) {
  return std::ranges::any_of(kMarks,
                             [&](auto& mark) { return file.contents.starts_with(mark.start); });
}

std::string decodeNumericText(const File& file) {
  return withLineFeeds(withPlainSigns(decodeMarked(file)));
}

std::string decodeXml(const File& file) { return withLineFeeds(xmlInUtf8(file)); }

}  // namespace supple
