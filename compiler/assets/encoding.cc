#include "compiler/assets/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <pugixml.hpp>

namespace supple {
namespace {

const char* nameOf(pugi::xml_encoding encoding) {
  switch (encoding) {
    case pugi::encoding_utf16_le: return "UTF-16LE";
    case pugi::encoding_utf16_be: return "UTF-16BE";
    case pugi::encoding_utf32_le: return "UTF-32LE";
    case pugi::encoding_utf32_be: return "UTF-32BE";
    case pugi::encoding_latin1: return "ISO-8859-1";
    default: return "UTF-8";
  }
}

// Empty if the bytes are not in the encoding.
std::optional<std::string> toUtf8(std::string_view bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) fail("this system cannot read {}", encoding);
  constexpr size_t kMostGrowth = 2;
  std::string text(kMostGrowth * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  if (unread > 0) return {};
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string decodeText(const File& file) {
  if (file.is_utf8) return file.contents;
  constexpr size_t kHead = 256;  // holds the mark or the declaration
  const std::string_view head = std::string_view(file.contents).substr(0, kHead);
  const auto encoding = pugi::xml_document().load_buffer(head.data(), head.size()).encoding;
  if (encoding == pugi::encoding_utf8) return file.contents;
  auto text = toUtf8(file.contents, nameOf(encoding));
  if (!text) fail("it starts as {}, but is damaged or cut short", nameOf(encoding));
  return std::move(*text);
}

bool isUtf8(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; }) ||
         toUtf8(bytes, "UTF-8");
}

std::string withLineFeeds(std::string text) {
  for (size_t i = text.find('\r'); i != std::string::npos; i = text.find('\r', i + 1)) {
    if (text[i + 1] != '\n') text[i] = '\n';
  }
  return text;
}

std::string asNumericText(std::string_view text) {
  return withLineFeeds(withPlainSigns(text.substr(0, text.find_last_not_of('\0') + 1)));
}

}  // namespace supple
