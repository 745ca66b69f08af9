#include "test/fuzz/mutate_xml.h"

#include <tinyxml2.h>

#include <random>

#include "compiler/elements/outline.h"

namespace {

using supple::ElementOutline;
using tinyxml2::XMLElement;

class Mutator {
 public:
  Mutator(XMLElement& root, unsigned seed) : random_(seed) {
    collect(root, &supple::mjcfOutline());
  }

  void mutate() {
    const auto [element, outline] = pick(elements_);
    switch (random_() % 8) {
      case 0: return element->DeleteChildren();
      case 1:
        return static_cast<void>(
            element->InsertEndChild(pick(elements_).first->DeepClone(element->GetDocument())));
      case 2:
      case 3:
        return outline && !outline->children.empty() ? addChild(*element, *outline)
                                                     : changeWord(*element);
      case 4:
      case 5:
        return outline && !outline->attributes.empty() ? set(*element, pick(outline->attributes))
                                                       : changeWord(*element);
      default: return changeWord(*element);
    }
  }

 private:
  template <class List>
  const List::value_type& pick(const List& list) {
    return list[random_() % list.size()];
  }

  // `outline` is null outside MJCF.
  void collect(XMLElement& element, const ElementOutline* outline,
               const ElementOutline* like = nullptr) {
    elements_.emplace_back(&element, outline);
    if (const char* name = element.Attribute("name")) names_.emplace_back(name);
    if (const char* id = element.Attribute("id")) names_.push_back(std::string("#") + id);
    if (!outline || outline->children_like.empty()) like = outline;
    for (auto* child = element.FirstChildElement(); child; child = child->NextSiblingElement()) {
      const ElementOutline* known = nullptr;
      for (size_t i = 0; like && i < like->children.size(); i++) {
        if (like->children[i].tag == child->Name()) known = &like->children[i];
      }
      collect(*child, known, like);
    }
  }

  std::string number() {
    return std::string(
        pick(supple::splitWords("0 0 0 1 1 1 2 3 4 7 31 -1 -2 0.5 0.01 -0.5 1e-9 1e-300 1e9 1e30 "
                                "1e300 -1e300 2147483647")));
  }

  void set(XMLElement& element, const supple::AttributeOutline& row) {
    std::string text = pick(names_);
    if (row.traits.keywords) {
      text = pick(supple::splitWords(row.traits.keywords));
    } else if (row.syntax.kind != supple::Syntax::kText) {
      text.clear();
      for (auto left = row.syntax.count ? row.syntax.count : random_() % 13; left > 0; left--)
        text += number() + ' ';
    }
    element.SetAttribute(row.name, text.c_str());
  }

  void addChild(XMLElement& parent, const ElementOutline& outline) {
    const ElementOutline& kind = pick(outline.children);
    XMLElement& child = *parent.InsertNewChildElement(kind.tag.c_str());
    for (const auto& row : kind.attributes) {
      if (row.traits.required || random_() % kind.attributes.size() < 2) set(child, row);
    }
  }

  void changeWord(XMLElement& element) {
    const auto* attribute = element.FirstAttribute();
    while (attribute && attribute->Next() && random_() % 3) attribute = attribute->Next();
    if (!attribute) return;
    std::string text = attribute->Value();
    const std::vector<std::string_view> words = supple::splitWords(text);
    if (words.empty() || random_() % 8 == 0) return element.DeleteAttribute(attribute->Name());
    const std::string_view word = pick(words);
    text.replace(word.data() - text.data(), word.size(), word[0] > '9' ? pick(names_) : number());
    element.SetAttribute(attribute->Name(), text.c_str());
  }

  std::minstd_rand random_;
  std::vector<std::pair<XMLElement*, const ElementOutline*>> elements_;
  std::vector<std::string> names_{"world", ""};
};

}  // namespace

std::string mutateXml(std::string text, unsigned seed) {
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) || !document.RootElement()) return text;
  Mutator(*document.RootElement(), seed).mutate();
  tinyxml2::XMLPrinter printer(nullptr, true);
  document.Print(&printer);
  return printer.CStr();
}
