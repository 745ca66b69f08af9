// Readies XML that tinyxml2 would refuse or misread.
#pragma once

#include <deque>
#include <string>
#include <string_view>

namespace supple {

// Typeset spaces within a tag would become part of its words. Quoted text is left as it is.
std::string withPlainTags(std::string text);

// tinyxml2 refuses elements nested 100 deep, which a rope of bodies is. Such a document is parsed
// in slices.
constexpr int kSliceDepth = 64;

struct Slice {
  std::string text;  // a document, with one element around what was cut out
  int lines_before;
};

// Cuts out the contents of each element that is kSliceDepth deep, leaving only its line ends.
std::deque<Slice> cutDeepContents(std::string& text);

}  // namespace supple
