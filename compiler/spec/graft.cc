#include "compiler/spec/graft.h"

#include <algorithm>

#include "compiler/schema/limits.h"
#include "compiler/spec/blocks.h"
#include "engine/data/view.h"

namespace supple {
namespace {

bool isInside(const Element& element, const Frame* frame) {
  for (const Frame* outer = element.frame; outer; outer = outer->frame) {
    if (outer == frame) return true;
  }
  return false;
}

std::array<mjDoubleVec*, 6> arraysOf(const Key& key) {
  return {key.qpos, key.qvel, key.act, key.ctrl, key.mpos, key.mquat};
}

// A keyframe's numbers, split among the elements of its model.
std::vector<KeyPart> partsOf(Spec& spec, const Key& key, bool* fits = nullptr) {
  std::vector<KeyPart> parts = key.parts;
  std::map<const mjDoubleVec*, long> used;
  const auto take = [&](const Element& owner, mjDoubleVec* mjsKey::*array, long count) {
    const mjDoubleVec& values = *(key.*array);
    const long start = std::min(used[&values], std::ssize(values));
    const long end = std::min(used[&values] += count, std::ssize(values));
    if (start < end)
      parts.push_back({&owner, array, {values.begin() + start, values.begin() + end}});
  };
  walkTree(spec.world(), [&](Element& element) {
    if (element.elemtype == mjOBJ_JOINT) {
      take(element, &mjsKey::qpos, positionCount(static_cast<Joint&>(element).type));
      take(element, &mjsKey::qvel, dofCount(static_cast<Joint&>(element).type));
    } else if (element.elemtype == mjOBJ_BODY && static_cast<Body&>(element).mocap) {
      take(element, &mjsKey::mpos, 3);
      take(element, &mjsKey::mquat, 4);
    }
  });
  for (const Actuator& actuator : spec.all<Actuator>()) {
    take(actuator, &mjsKey::ctrl, controlCount(actuator));
    take(actuator, &mjsKey::act, activationCount(actuator));
  }
  if (fits) {
    *fits = std::ranges::all_of(arraysOf(key),
                                [&](auto* array) { return std::ssize(*array) <= used[array]; });
  }
  return parts;
}

void holdInParts(Key& key, std::vector<KeyPart> parts) {
  key.parts = std::move(parts);
  for (mjDoubleVec* flat : arraysOf(key)) flat->clear();
}

}  // namespace

void splitKeys(Spec& spec) {
  for (Key& key : spec.all<Key>()) {
    bool fits = false;
    std::vector<KeyPart> parts = partsOf(spec, key, &fits);
    if (fits) holdInParts(key, std::move(parts));
  }
}

Graft::Graft(Spec& source, Element& root, Spec& target) : source_(source), target_(target) {
  selectTree(root);
  forEachKind([&]<class N>() {
    if constexpr (!kInTree<N> && !std::is_same_v<N, Plugin>) {
      for (N& node : source.all<N>()) {
        if (comesAlong(node)) select(node);
      }
    }
  });
  selectInstances();
}

// Each copy gets its own instances of the plugins that it links to. They go first, for the links.
void Graft::selectInstances() {
  std::set<const mjsElement*> unnamed;
  for (Element* element : selected_) {
    withType(*element, [&]<class N>(N& node) {
      if constexpr (kLinksToPlugin<N>) {
        if (node.plugin.active && node.plugin.name->empty()) unnamed.insert(node.plugin.element);
        if (!node.plugin.name->empty()) names_.emplace(mjOBJ_PLUGIN, *node.plugin.name);
      }
    });
  }
  std::vector<Element*> instances;
  for (Plugin& instance : source_.all<Plugin>()) {
    if (unnamed.contains(&instance) || names_.contains({mjOBJ_PLUGIN, instance.name}))
      instances.push_back(&instance);
  }
  selected_.insert(selected_.begin(), instances.begin(), instances.end());
  target_.extensions.insert(source_.extensions.begin(), source_.extensions.end());
}

void Graft::select(Element& element) {
  selected_.push_back(&element);
  if (!element.name.empty()) names_.emplace(element.elemtype, element.name);
}

// Siblings are copied in the order written, and a body's contents after the body.
void Graft::selectTree(Element& root) {
  if (root.elemtype == mjOBJ_FRAME) {
    select(root);
    for (Element* sibling : root.parent->children) {
      if (isInside(*sibling, static_cast<Frame*>(&root))) select(*sibling);
    }
  } else if (root.parent) {
    select(root);
  } else {
    for (Element* child : static_cast<Body&>(root).children) select(*child);
  }
  for (size_t i = 0; i < selected_.size(); i++) {  // NOLINT(modernize-loop-convert): it grows
    if (selected_[i]->elemtype != mjOBJ_BODY) continue;
    for (Element* child : static_cast<Body*>(selected_[i])->children) select(*child);
  }
}

// Within one model, an element comes if it refers to the part. From another model, it comes unless
// it refers to something that is left behind.
template <class N>
bool Graft::comesAlong(N& node) const {
  bool inside = false, outside = false;
  if constexpr (std::is_same_v<N, Flex>) inside = std::ranges::count(selected_, node.anchor) > 0;
  forEachReference(node, [&](mjtObj type, const std::string& name) {
    if (type == mjOBJ_BODY && name == "world") return;
    (names_.contains({type, name}) ? inside : outside) = true;
  });
  return &source_ == &target_ ? inside : !outside;
}

void Graft::checkRoomFor(long copies) const {
  long total = copies * (std::ssize(selected_) + 1);
  forEachKind([&]<class N>() { total += std::ssize(target_.all<N>()); });
  limits.elements.check(static_cast<double>(total));
}

template <class N>
void Graft::rename(N& node, const std::string& prefix, const std::string& suffix) const {
  const auto extend = [&](std::string& name) { name = prefix + name + suffix; };
  if (!node.name.empty() || std::is_same_v<N, Key>) extend(node.name);
  forEachReference(node, [&](mjtObj type, std::string& name) {
    if (names_.contains({type, name})) extend(name);
  });
  if constexpr (kLinksToPlugin<N>) {
    if (!node.plugin.name->empty()) extend(*node.plugin.name);
  }
  if constexpr (std::is_same_v<N, Skin>) node.prefix.insert(0, prefix);
}

void Graft::moveInto(Body& parent, Frame* frame, const std::string& prefix,
                     const std::string& suffix) {
  const std::set<const Element*> moved(selected_.begin(), selected_.end());
  for (Key& key : source_.all<Key>()) {
    holdInParts(key, partsOf(source_, key));
    std::erase_if(key.parts, [&](const KeyPart& part) { return !moved.contains(part.owner); });
  }
  Body* old_parent = nullptr;
  for (Element* element : selected_) {
    element->owner = &target_;
    element->id = -1;
    withType(*element, [&](auto& node) { this->rename(node, prefix, suffix); });
    if (!element->parent || moved.contains(element->parent)) continue;
    old_parent = std::exchange(element->parent, &parent);
    parent.children.push_back(element);
    if (!moved.contains(element->frame)) element->frame = frame;
  }
  if (old_parent)
    std::erase_if(old_parent->children, [&](Element* child) { return moved.contains(child); });
  forEachKind([&]<class N>() {
    for (auto next = source_.all<N>().begin(); next != source_.all<N>().end();) {
      const auto node = next++;
      if (!moved.contains(&*node)) continue;
      if constexpr (std::is_same_v<N, Flex>) {
        if (!moved.contains(node->anchor)) node->anchor = nullptr;
      }
      target_.all<N>().splice(target_.all<N>().end(), source_.all<N>(), node);
    }
  });
}

void Graft::copyInto(Body& parent, Frame* frame, const std::string& prefix,
                     const std::string& suffix) {
  std::unordered_map<const Element*, Element*> copies;
  const auto copyOf = [&]<class N>(const N* original, N* otherwise) {
    const auto found = copies.find(original);
    return found == copies.end() ? otherwise : static_cast<N*>(found->second);
  };

  for (Element* original : selected_) {
    withType(*original, [&]<class N>(N& node) {
      Body* owner = kInTree<N> ? copyOf(node.parent, &parent) : nullptr;
      N& copy = target_.add<N>(node, owner, copyOf(node.frame, owner == &parent ? frame : nullptr));
      copies[original] = &copy;
      copy.id = -1;
      rename(copy, prefix, suffix);
      if constexpr (kLinksToPlugin<N>) {
        copy.plugin.element =
            copyOf(static_cast<Element*>(node.plugin.element), static_cast<Element*>(nullptr));
      }
      if constexpr (std::is_same_v<N, Flex>) {
        copy.anchor = copyOf(node.anchor, &source_ == &target_ ? node.anchor : nullptr);
      }

      if constexpr (std::is_same_v<N, Key>) {
        holdInParts(copy, partsOf(source_, node));
        for (KeyPart& part : copy.parts)
          part.owner = copyOf(part.owner, static_cast<Element*>(nullptr));
        std::erase_if(copy.parts, [](const KeyPart& part) { return !part.owner; });
      }
    });
  }
  if (first_copies_.empty()) first_copies_ = std::move(copies);
}

void Graft::retirePattern() {
  for (Key& key : source_.all<Key>()) {
    for (KeyPart& part : key.parts) {
      if (first_copies_.contains(part.owner)) part.owner = first_copies_.at(part.owner);
    }
  }
  forEachKind([&]<class N>() {
    if constexpr (std::is_same_v<N, Plugin>) {
      for (Plugin& instance : source_.all<N>())
        instance.is_pattern |= first_copies_.contains(&instance);
    } else if constexpr (!kInTree<N>) {
      source_.all<N>().remove_if([&](const N& node) { return first_copies_.contains(&node); });
    }
  });
}

}  // namespace supple
