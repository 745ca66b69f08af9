#include "compiler/spec/copy.h"

#include <unordered_map>

#include "compiler/spec/references.h"

namespace supple {

std::unique_ptr<Spec> copySpec(const Spec& source) {
  auto spec = std::make_unique<Spec>(static_cast<const SpecContents&>(source));
  const std::vector<Element*> originals = source.elements();
  std::unordered_map<const mjsElement*, Element*> copies;
  for (const Element* original : originals)
    copies[original] = &spec->addCopy(*original, nullptr, nullptr);

  for (Element* original : originals) {
    Element& copy = *copies[original];
    if (copy.origin == &source) copy.origin = spec.get();
    copy.parent = static_cast<Body*>(copies[original->parent]);
    copy.frame = static_cast<Frame*>(copies[original->frame]);
    if (mjsPlugin* link = pluginLinkOf(copy)) link->element = copies[link->element];
    if (const Body* body = ifKind<Body>(original)) {
      for (const Element* child : body->children)
        static_cast<Body&>(copy).children.push_back(copies[child]);
    }
  }
  for (Flex& flex : spec->all<Flex>()) flex.anchor = static_cast<Frame*>(copies[flex.anchor]);
  for (Key& key : spec->all<Key>()) {
    for (KeyPart& part : key.parts) part.owner = copies[part.owner];
    std::erase_if(key.parts, [](const KeyPart& part) { return !part.owner; });
  }
  return spec;
}

}  // namespace supple
