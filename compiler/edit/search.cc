// Listing, finding and naming elements.
#include "compiler/assets/files.h"
#include "compiler/edit/editing.h"
#include "compiler/spec/references.h"
#include "engine/data/names.h"

namespace supple {

std::vector<Element*> elementsIn(Element& container, mjtObj type, bool at_any_depth) {
  std::vector<Element*> found;
  const auto take = [&](Element& element) {
    if (element.elemtype == namespaceOf(type) && &element != &container) found.push_back(&element);
  };
  if (container.elemtype == mjOBJ_BODY && !at_any_depth) {
    for (Element* child : static_cast<Body&>(container).children) take(*child);
  } else if (container.elemtype == mjOBJ_BODY) {
    walkTree(static_cast<Body&>(container), take);
  } else if (isInTree(type)) {
    walkTree(container.owner->world(), take);
  } else {
    for (const auto& element : container.owner->listOf(type)) take(*element);
  }
  return found;
}

Element* findElement(Element& container, mjtObj type, const std::string& name) {
  if (name.empty()) return nullptr;
  if (container.elemtype == mjOBJ_MODEL) {
    if (Element* indexed = container.owner->findIndexed(namespaceOf(type), name)) return indexed;
  }
  for (Element* element : elementsIn(container, type)) {
    if (element->name == name) return element;
    const mjString* file = element->name.empty() ? fileOf(*element) : nullptr;
    if (file && portablePath(*file).stem().string() == name) return element;
  }
  return nullptr;
}

void setName(Element& element, const std::string& name) {
  if (element.elemtype == mjOBJ_DEFAULT) fail("a default class cannot be renamed");
  const Element* namesake = element.owner->findIndexed(element.elemtype, name);
  if (namesake && namesake != &element)
    fail("repeated name '{}': another {} has it", name, wordFor(element.elemtype));
  element.name = name;
  element.owner->indexName(element);
}

const char* wordFor(mjtObj type) { return type == mjOBJ_FRAME ? "frame" : namedKind(type)->word; }

}  // namespace supple
