#include "compiler/xml/attributes.h"

#include "compiler/elements/outline.h"

namespace supple {
namespace {

// The attributes or the children that MJCF allows in any element with this tag.
std::vector<std::string_view> allowedIn(const std::string& tag, bool children) {
  std::vector<std::string_view> words;
  for (std::vector<const ElementOutline*> open{&mjcfOutline()}; !open.empty();) {
    const ElementOutline& element = *open.back();
    open.pop_back();
    for (const ElementOutline& child : element.children) open.push_back(&child);
    if (element.tag != tag) continue;
    if (!children) {
      for (const AttributeOutline& row : element.attributes) words.emplace_back(row.name);
    } else if (!element.children_like.empty() && element.children_like != tag) {
      return allowedIn(element.children_like, true);
    } else {
      for (const ElementOutline& child : element.children) words.emplace_back(child.tag);
    }
  }
  if (children) words.emplace_back("include");
  return words;
}

}  // namespace

// An open end of a range may be infinite, and so may the user's own numbers.
void AttributeReader::rejectInfinity(std::string_view name, const std::string& text) {
  constexpr std::string_view kOpenEnded[] = {"lower", "upper",   "effort",     "cutoff", "maxforce",
                                             "imax",  "slewmax", "saturation", "user",   "data"};
  if (text.find_first_of("iI") == std::string::npos || name.ends_with("range") ||
      std::ranges::count(kOpenEnded, name)) {
    return;
  }
  if (lowercase(text).find("inf") != std::string::npos) fail("it must be finite");
}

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
    const std::string& name = node_.attributes[i].first;
    const std::string problem = fmt::format("it has no attribute '{}'{}", name,
                                            suggestion(name, allowedIn(node_.tag(), false)));
    if (node_.tag() != "frame" && node_.tag() != "replicate") throwError(problem);
    reportWarning(ModelError(node_.source, "", problem).what());
  }
  allowOneOf({"quat", "axisangle", "xyaxes", "zaxis", "euler"});
  allowOneOf({"kv", "dampratio"});
  for (const char* of_bodies : {"body1", "body2", "anchor", "relpose"}) {
    if (node_.tag() == "weld" || node_.tag() == "connect") allowOneOf({"site1", of_bodies});
  }
}

void rejectElement(const XmlNode& node, const XmlNode& parent) {
  fail("<{}> cannot contain this element{}", parent.tag(),
       suggestion(node.tag(), allowedIn(parent.tag(), true)));
}

void rejectChildren(const XmlNode& node) {
  forEachChild(node, [&](const XmlNode& child) { rejectElement(child, node); });
}

}  // namespace supple
