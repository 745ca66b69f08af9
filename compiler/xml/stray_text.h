// Text between elements, such as a tag that has lost its '<'.
#pragma once

#include "compiler/spec/element.h"

namespace supple {

// What the contents of an element are written in. kText is a value, or another program's business.
enum class Language { kMjcf, kUrdf, kText };

Language languageInside(const std::string& tag, Language around);

// Fails, unless the text cannot have been a part of the model. `where` is the line of its first
// word.
void checkStrayText(std::string_view text, Source where);

}  // namespace supple
