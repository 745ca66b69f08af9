// Text files as editors save them, turned into UTF-8.
#pragma once

#include "compiler/assets/files.h"

namespace supple {

// By XML's rules: UTF-16 or UTF-32 with a byte order mark, Latin-1 if <?xml?> declares it, and
// otherwise UTF-8. That is passed on unchecked, since a stray byte in a comment does no harm.
std::string decodeText(const File& file);

bool isUtf8(std::string_view bytes);

// With LF for a line that ends in CR alone, so that lines can be counted.
std::string withLineFeeds(std::string text);

// For formats made of numbers: with line feeds, with plain signs and spaces, and without the zero
// bytes that end a C string.
std::string asNumericText(std::string_view text);

}  // namespace supple
