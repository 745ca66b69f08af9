// Writing the rows of a table. An attribute is written if it differs from what reading starts with.
#pragma once

#include "compiler/schema/attribute.h"
#include "compiler/xml/document.h"

namespace supple {

inline XmlNode& addChild(XmlNode& parent, std::string tag) {
  return parent.children.emplace_back(XmlNode{{.tag = std::move(tag)}});
}

inline void set(XmlNode& node, const char* name, const Written& text) {
  if (text) node.attributes.emplace_back(name, *text);
}

inline void setIfAny(XmlNode& node, const char* name, const std::string& text) {
  if (!text.empty()) set(node, name, text);
}

inline void dropLastIfEmpty(XmlNode& parent) {
  const XmlNode& last = parent.children.back();
  if (last.attributes.empty() && last.children.empty()) parent.children.pop_back();
}

// Leaves out the last numbers where they are those of the start.
inline std::string withoutSameEnd(const std::string& text, const std::string& start) {
  std::vector<std::string_view> ours = splitWords(text);
  const std::vector<std::string_view> theirs = splitWords(start);
  if (ours.size() != theirs.size()) return text;
  while (ours.size() > 1 && ours.back() == theirs[ours.size() - 1]) ours.pop_back();
  return {text.data(), ours.back().end()};
}

template <class S>
void writeRows(XmlNode& node, std::type_identity_t<Table<S>> table, const S& element,
               const S& start, bool in_default = false) {
  for (const Attribute<S>& row : table) {
    if (!row.write || (in_default && row.traits.own)) continue;
    try {
      const Written text = row.write(element, row.traits), before = row.write(start, row.traits);
      if (!text || (text == before && !row.traits.required)) continue;
      set(node, row.name, row.traits.partial && before ? withoutSameEnd(*text, *before) : text);
    } catch (const Error& error) {
      fail("attribute '{}': {}", row.name, error.what());
    }
  }
}

// Adds a child with the rows that differ, if there are any.
template <class S>
void writePart(XmlNode& parent, const char* tag, std::type_identity_t<Table<S>> table,
               const S& element, const S& start) {
  writeRows(addChild(parent, tag), table, element, start);
  dropLastIfEmpty(parent);
}

}  // namespace supple
