// Adding elements.
#include "compiler/edit/editing.h"
#include "compiler/elements/tables.h"

namespace supple {

std::pair<Body*, Frame*> placeIn(Element& container) {
  if (container.elemtype == mjOBJ_BODY) return {static_cast<Body*>(&container), nullptr};
  if (container.elemtype == mjOBJ_FRAME) return {container.parent, static_cast<Frame*>(&container)};
  fail("only a body or a frame can hold this element");
}

Element& addElement(Element& container, mjtObj type, const ClassHandle* defaults) {
  Spec& spec = *container.owner;
  const auto [body, frame] = isInTree(type) ? placeIn(container) : std::pair<Body*, Frame*>();
  if (!defaults) defaults = body ? &classOf(container) : findClass(spec, kMainClass);
  Element* added = nullptr;
  const auto add = [&, body = body, frame = frame]<class N>() {
    using S = typename N::Struct;
    if (type != kObjectType<N>) return;
    if constexpr (kHasDefaults<S>) {
      const auto found = defaults->owner->classes.find(defaults->name);
      if (found == defaults->owner->classes.end()) fail("the default class has been deleted");
      added = &spec.add<N>(std::get<Owned<S>>(found->second), body, frame);
    } else if constexpr (std::is_same_v<N, Plugin>) {
      added = &spec.add<N>(Owned<S>());
    } else {
      added = &spec.add<N>(initialValues<S>(), body, frame);
    }
  };
  forEachKind(add);
  if (!added) fail("{} is not a kind of element", int{type});
  added->source.tag = wordFor(type);
  setClass(*added, defaults->name);
  return *added;
}

Joint& addFreeJoint(Element& container) {
  const auto [body, frame] = placeIn(container);
  Joint& joint = container.owner->add<Joint>(initialValues<mjsJoint>(), body, frame);
  joint.type = mjJNT_FREE;
  joint.source.tag = "freejoint";
  return joint;
}

}  // namespace supple
