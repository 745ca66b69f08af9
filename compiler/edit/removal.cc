// Deleting elements.
#include "compiler/edit/editing.h"
#include "compiler/spec/keyframes.h"
#include "compiler/spec/references.h"

namespace supple {
namespace {

// The element and its contents, but of a frame only those in the same body.
std::vector<Element*> withFramed(Element& element) {
  if (element.elemtype != mjOBJ_FRAME) return {&element};
  std::vector<Element*> found;
  for (Element* sibling : element.parent->children) {
    if (isWithin(*sibling, element)) found.push_back(sibling);
  }
  return found;
}

// Programs tend to delete from one end or the other, so it is sought from both.
void unlink(Element& element) {
  std::vector<Element*>& siblings = element.parent->children;
  auto first = siblings.begin();
  auto last = siblings.end() - 1;
  while (*first != &element && *last != &element) {
    ++first;
    --last;
  }
  siblings.erase(*first == &element ? first : last);
}

void discardAndRecord(Element& element, NameSet& names) {
  if (!element.name.empty()) names.emplace(element.elemtype, element.name);
  element.owner->discard(element);
}

void removeContainer(Spec& spec, Element& container) {
  NameSet& names = spec.deleted_names ? *spec.deleted_names : spec.deleted_names.emplace();
  for (Element* element : withFramed(container)) {
    if (Body* body = ifKind<Body>(element)) {
      walkTree(*body, [&](Element& inner) { discardAndRecord(inner, names); });
    } else {
      discardAndRecord(*element, names);
    }
  }
}

}  // namespace

void removeElement(Spec& spec, Element& element) {
  if (element.owner != &spec) fail("the element is not in this spec");
  if (element.isDeleted()) fail("the element has been deleted already");
  const mjtObj type = element.elemtype;
  if (type == mjOBJ_DEFAULT) return removeClass(spec, std::string(element.name));
  if (kindIndex(type) < 0) fail("this kind of element cannot be deleted");
  if (&element == &spec.world()) fail("the world body cannot be deleted");

  const bool container = type == mjOBJ_BODY || type == mjOBJ_FRAME;
  if (container || type == mjOBJ_JOINT || type == mjOBJ_TENDON || type == mjOBJ_ACTUATOR)
    splitKeys(spec);
  if (container) {
    removeContainer(spec, element);
  } else {
    spec.discard(element);
  }
  if (type == mjOBJ_FRAME) {
    std::erase_if(element.parent->children, [](Element* child) { return child->isDeleted(); });
  } else if (element.parent) {
    unlink(element);
  }
}

// A kind refers to those before it, so one pass finds all.
void removeDependents(Spec& spec) {
  if (!spec.deleted_names) return;
  NameSet& names = *spec.deleted_names;
  for (const mjtObj type : Kinds::kTypes) {
    if (isInTree(type)) continue;
    const ElementList& list = spec.listOf(type);
    for (auto next = list.begin(); next != list.end();) {
      Element& element = **next++;
      const Flex* flex = ifKind<Flex>(&element);
      bool depends = flex && flex->anchor && flex->anchor->isDeleted();
      forEachReference(element, [&](mjtObj referred, const std::string& name) {
        depends |= names.contains({referred, name});
      });
      if (depends) discardAndRecord(element, names);
    }
  }
  spec.deleted_names.reset();
}

}  // namespace supple
