// An XML file as a tree, with the includes of MJCF spliced in.
#pragma once

#include <list>
#include <set>

#include "compiler/assets/files.h"
#include "compiler/spec/element.h"

namespace supple {

struct XmlNode {
  const std::string& tag() const { return source.tag; }
  // Null if it is not given.
  const std::string* find(std::string_view attribute) const;
  const std::string& require(std::string_view attribute) const;

  Source source;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::string text;
  std::vector<XmlNode> children;
};

inline bool isUrdf(const std::string& top_tag) { return lowercase(top_tag) == "robot"; }

// Includes are looked for beside the main file, then beside the file that names them.
XmlNode parseDocument(const File& file, const MemoryFiles* files);

template <class Work>
decltype(auto) blame(const XmlNode& node, Work work) {
  static const std::string kNoName;
  const std::string* name = node.find("name");
  return blame(node.source, name ? *name : kNoName, work);
}

// Calls visit(child) for each child, and blames it for an Error.
template <class Visit>
void forEachChild(const XmlNode& node, Visit visit) {
  for (const XmlNode& child : node.children) blame(child, [&] { visit(child); });
}

}  // namespace supple
