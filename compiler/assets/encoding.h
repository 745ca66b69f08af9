// Text files as editors save them, turned into UTF-8.
#pragma once

#include "compiler/assets/files.h"

namespace supple {

// For formats made of numbers. By its byte order mark, with plain signs and spaces, and with LF for
// a line that ends in CR alone.
std::string decodeNumericText(const File& file);

bool hasByteOrderMark(const File& file);

// By its byte order mark or its declaration. Valid UTF-8 is taken as such whatever is declared,
// since editors and Python's strings keep the declaration when they change the encoding.
// Anything else is read as Windows-1252, with a warning.
std::string decodeXml(const File& file);

}  // namespace supple
