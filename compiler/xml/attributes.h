// Reads the attributes of one XML element, by tables or one by one, and rejects those left over.
#pragma once

#include "compiler/elements/tables.h"
#include "compiler/xml/document.h"

namespace supple {

class AttributeReader {
 public:
  // In a default class, nothing is required, and what belongs to one element is refused.
  explicit AttributeReader(const XmlNode& node, bool in_default = false)
      : node_(node), in_default_(in_default), taken_(node.attributes.size()) {}

  // Null if it is not given.
  const std::string* take(std::string_view name);
  std::string takeText(std::string_view name, bool required = false);

  template <class T>
  void take(const char* name, T& value, const Traits& traits = {}) {
    take(name, traits, syntaxOf<T>(traits),
         [&](std::string_view text) { readValue(value, text, traits); });
  }

  template <class S>
  AttributeReader& fill(std::type_identity_t<Table<S>> table, S& element) {
    for (const Attribute<S>& row : table) {
      take(row.name, row.traits, row.syntax,
           [&](std::string_view text) { row.read(element, text, row.traits); });
    }
    return *this;
  }

  // Fails if more than one of these is given.
  void allowOneOf(std::initializer_list<const char*> names) const;

  // Fails on an attribute that nothing took. MuJoCo does not check those of <frame> and
  // <replicate>, so there it only warns.
  void finish() const;

 private:
  static void rejectInfinity(std::string_view name, const std::string& text);

  template <class Read>
  void take(const char* name, const Traits& traits, Syntax syntax, Read read) {
    const std::string* text = take(name);
    if (!text && traits.required && !in_default_) node_.require(name);
    if (!text) return;
    if (traits.own && in_default_) fail("a default class cannot set '{}'", name);
    try {
      if (syntax.kind == Syntax::kReal) rejectInfinity(name, *text);
      read(*text);
    } catch (const Error& error) {
      fail("attribute '{}': {}", name, error.what());
    }
  }

  const XmlNode& node_;
  bool in_default_;
  std::vector<bool> taken_;
};

// Fails, naming what may have been meant.
[[noreturn]] void rejectElement(const XmlNode& node, const XmlNode& parent);

void rejectChildren(const XmlNode& node);

// Calls read(attributes) for each child, which must have this tag.
template <class Read>
void forEachPart(const XmlNode& node, std::string_view tag, Read read) {
  forEachChild(node, [&](const XmlNode& child) {
    if (child.tag() != tag) rejectElement(child, node);
    AttributeReader attributes(child);
    read(attributes);
    attributes.finish();
    rejectChildren(child);
  });
}

// Reads an element that has only the attributes of one table.
template <class S>
void readPlain(const XmlNode& node, S& element,
               std::type_identity_t<Table<S>> table = attributesOf<S>()) {
  AttributeReader(node).fill(table, element).finish();
  rejectChildren(node);
}

}  // namespace supple
