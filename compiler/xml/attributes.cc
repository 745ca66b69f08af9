#include "compiler/xml/attributes.h"

namespace supple {

const std::string* AttributeReader::take(std::string_view name) {
  for (size_t i = 0; i < taken_.size(); i++) {
    if (node_.attributes[i].first != name) continue;
    taken_[i] = true;
    return &node_.attributes[i].second;
  }
  return nullptr;
}

std::string AttributeReader::takeText(std::string_view name, bool required) {
  const std::string* text = take(name);
  return text || required ? node_.require(name) : "";
}

void AttributeReader::allowOneOf(std::initializer_list<const char*> names) const {
  const char* given = nullptr;
  for (const char* name : names) {
    if (!node_.find(name)) continue;
    if (given) fail("'{}' and '{}' cannot both be given", given, name);
    given = name;
  }
}

void AttributeReader::finish() const {
  for (size_t i = 0; i < taken_.size(); i++) {
    if (taken_[i]) continue;
    const std::string problem = fmt::format("it has no attribute '{}'", node_.attributes[i].first);
    if (node_.tag() != "frame" && node_.tag() != "replicate") throwError(problem);
    reportWarning(ModelError(node_.source, "", problem).what());
  }
  allowOneOf({"quat", "axisangle", "xyaxes", "zaxis", "euler"});
  allowOneOf({"kv", "dampratio"});
}

void rejectElement(const XmlNode& /*node*/, const XmlNode& parent) {
  fail("<{}> cannot contain this element", parent.tag());
}

void rejectChildren(const XmlNode& node) {
  forEachChild(node, [&](const XmlNode& child) { rejectElement(child, node); });
}

}  // namespace supple
