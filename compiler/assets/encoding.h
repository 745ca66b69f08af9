// Text files as editors save them, turned into UTF-8.
#pragma once

#include "compiler/assets/files.h"

namespace supple {

// By its byte order mark, which is removed. Empty if it has none.
std::optional<std::string> decodeMarked(const File& file);

// By its byte order mark or its declaration. Valid UTF-8 is taken as such whatever is declared,
// since editors and Python's strings keep the declaration when they change the encoding.
// Anything else is read as Windows-1252, with a warning.
std::string decodeXml(const File& file);

}  // namespace supple
