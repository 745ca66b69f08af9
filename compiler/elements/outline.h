// All of MJCF as a tree, for mj_printSchema, the reference page and the XSD.
#pragma once

#include "compiler/schema/attribute.h"

namespace supple {

struct AttributeOutline {
  const char* name;
  Traits traits;
  Syntax syntax{};
};

struct ElementOutline {
  std::string tag, doc;
  std::vector<AttributeOutline> attributes;
  std::vector<ElementOutline> children;
  // The tag of an enclosing element whose children it takes too, or its own.
  std::string children_like;
};

const ElementOutline& mjcfOutline();

// An indented list or an HTML table. `pad` indents that with spaces and not with a style.
std::string describeMjcf(bool html, bool pad);

}  // namespace supple
