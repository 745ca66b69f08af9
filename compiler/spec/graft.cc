#include "compiler/spec/graft.h"

#include <algorithm>

#include "compiler/schema/limits.h"
#include "compiler/spec/classes.h"
#include "compiler/spec/keyframes.h"

namespace supple {
namespace {

// Within one model, MuJoCo copies each sensor that names no object, such as a clock, at every
// graft, its own earlier copies included. Programs index sensordata accordingly, so we make the
// same echoes. They double each time, and MuJoCo cannot load a model with many more than this.
constexpr int64_t kMostEchoes = 1 << 15;

bool namesNoObject(Element& element) {
  const Sensor* sensor = ifKind<Sensor>(&element);
  return sensor && sensor->objname->empty() && sensor->refname->empty();
}

bool isInside(const Element& element, const Frame* frame) {
  for (const Frame* outer = element.frame; outer; outer = outer->frame) {
    if (outer == frame) return true;
  }
  return false;
}

// Whether it belongs to no one part of the tree, as an asset does.
bool isShared(Element& element) {
  if (isInTree(element.elemtype) || element.elemtype == mjOBJ_FLEX) return false;
  bool shared = true;
  forEachReference(element, [&](mjtObj type, const std::string& /*name*/) {
    shared &= type == mjOBJ_TEXTURE || type == mjOBJ_MATERIAL;
  });
  return shared;
}

template <class N>
N* counterpart(const std::unordered_map<const mjsElement*, Element*>& counterparts,
               const mjsElement* original, N* otherwise = nullptr) {
  const auto found = counterparts.find(original);
  return found == counterparts.end() ? otherwise : static_cast<N*>(found->second);
}

}  // namespace

NameSet namesAlreadyIn(Spec& target, const Spec& source, const Affixes& affixes) {
  NameSet names;
  if (!source.departures) return names;
  for (const auto& [name, element] : source.departures->elements) {
    if (target.findIndexed(name.first, affixes.around(name.second)) == element) names.insert(name);
  }
  return names;
}

Graft::Graft(Spec& source, Element& root, Spec& target, NameSet present)
    : source_(source), target_(target), present_(std::move(present)), names_(present_) {
  selectTree(root);
  for (const mjtObj type : Kinds::kTypes) {
    if (isInTree(type) || type == mjOBJ_PLUGIN || type == mjOBJ_KEY) continue;
    for (const auto& element : source.listOf(type)) {
      if (comesAlong(*element)) select(*element);
    }
  }
  selectInstances();
}

void Graft::select(Element& element) {
  selected_.push_back(&element);
  if (element.elemtype == mjOBJ_FRAME) frames_.insert(&element);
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

// Each copy gets its own instances of the plugins that it links to. They go first, for the links.
void Graft::selectInstances() {
  std::unordered_set<const mjsElement*> unnamed;
  for (Element* element : selected_) {
    const mjsPlugin* link = pluginLinkOf(*element);
    if (link && link->active && link->name->empty()) unnamed.insert(link->element);
    if (link && !link->name->empty()) names_.emplace(mjOBJ_PLUGIN, *link->name);
  }
  std::vector<Element*> instances;
  for (Plugin& instance : source_.all<Plugin>()) {
    const TypedName name{mjOBJ_PLUGIN, instance.name};
    if (present_.contains(name)) continue;
    if (unnamed.contains(&instance) || names_.contains(name)) instances.push_back(&instance);
  }
  selected_.insert(selected_.begin(), instances.begin(), instances.end());
  target_.extensions.insert(source_.extensions.begin(), source_.extensions.end());
}

// Within one model, an element comes if it refers to the part. From another model, it comes unless
// it refers to something that is left behind.
bool Graft::comesAlong(Element& element) const {
  if (!present_.empty() && present_.contains({element.elemtype, element.name})) return false;
  const Flex* flex = ifKind<Flex>(&element);
  bool inside = flex && frames_.contains(flex->anchor);
  bool outside = false;
  forEachReference(element, [&](mjtObj type, const std::string& name) {
    if (type == mjOBJ_BODY && name == "world") return;
    (names_.contains({type, name}) ? inside : outside) = true;
  });
  if (&source_ != &target_) return !outside;
  return inside || (target_.echoes_sensors && namesNoObject(element));
}

void Graft::checkRoomFor(int64_t copies) const {
  const auto per_copy =
      std::ranges::count_if(selected_, [](Element* element) { return !namesNoObject(*element); });
  limits.elements.check(static_cast<double>(copies * (per_copy + 1) + target_.elementCount()));
}

Body& Graft::addWorldAsBody(Body& parent, Frame* frame, const Affixes& affixes) {
  world_body_ = &static_cast<Body&>(target_.addCopy(source_.world(), &parent, frame));
  world_body_->id = -1;
  world_body_->name = affixes.around(world_body_->name);
  target_.indexName(*world_body_);
  return *world_body_;
}

void Graft::importClasses(const Affixes& affixes) {
  if (&source_ == &target_) return;
  classes_ = supple::importClasses(source_, target_, affixes.prefix, affixes.suffix,
                                   [&](mjtObj type, std::string& name) {
                                     if (names_.contains({type, name})) name = affixes.around(name);
                                   });
  if (world_body_) *world_body_->childclass = classes_.at(kMainClass);
}

void Graft::rename(Element& element, const Affixes& affixes) {
  element.id = -1;
  // The first keyframe with no name is named by the affixes alone.
  if (!element.name.empty() ||
      (element.elemtype == mjOBJ_KEY && !target_.findIndexed(mjOBJ_KEY, affixes.around("")))) {
    element.name = affixes.around(element.name);
  }
  target_.indexName(element);
  forEachReference(element, [&](mjtObj type, std::string& name) {
    if (names_.contains({type, name})) name = affixes.around(name);
  });
  const mjsPlugin* link = pluginLinkOf(element);
  if (link && !link->name->empty()) *link->name = affixes.around(*link->name);
  if (Skin* skin = ifKind<Skin>(&element)) skin->prefix.insert(0, affixes.prefix);
  if (classes_.empty()) return;
  std::string& class_name = classNameOf(element);
  class_name = classes_.at(classes_.contains(class_name) ? class_name : kMainClass);
}

// A keyframe that came with an earlier part gains the numbers of this one.
void Graft::copyKeys(const Counterparts& counterparts, const Affixes& affixes,
                     std::vector<Element*>& gained) {
  if (source_.all<Key>().empty()) return;
  if (&source_ == &target_) return repeatKeys(counterparts, affixes);
  const std::vector<KeySpan> layout = keyLayoutOf(source_);
  for (const Key& key : source_.all<Key>()) {
    Key* copy = present_.contains({mjOBJ_KEY, key.name})
                    ? ifKind<Key>(target_.findIndexed(mjOBJ_KEY, affixes.around(key.name)))
                    : nullptr;
    if (!copy) {
      copy = &static_cast<Key&>(target_.addCopy(key, nullptr, nullptr));
      holdInParts(*copy, {});
      rename(*copy, affixes);
      gained.push_back(copy);
      if (source_.departures && !key.name.empty())
        source_.departures->elements.emplace(TypedName(mjOBJ_KEY, key.name), copy);
    }
    for (KeyPart& part : partsOf(key, layout)) {
      part.owner = counterpart<Element>(counterparts, part.owner);
      if (part.owner) copy->parts.push_back(std::move(part));
    }
  }
}

// Each copy of a pattern gets keyframes that hold only its own numbers.
void Graft::repeatKeys(const Counterparts& counterparts, const Affixes& affixes) {
  for (const Key* key : repeated_keys_) {
    limits.elements.check(static_cast<double>(target_.elementCount()));
    Key& copy = static_cast<Key&>(target_.addCopy(*key, nullptr, nullptr));
    rename(copy, affixes);
    for (KeyPart& part : copy.parts) part.owner = counterpart<Element>(counterparts, part.owner);
    std::erase_if(copy.parts, [](const KeyPart& part) { return !part.owner; });
  }
}

void Graft::giveKeysToCopies(Body& pattern, Body& parent) {
  parent.children.push_back(&pattern);
  source_.keys_are_split = false;
  splitKeys(source_);
  parent.children.pop_back();
  for (Key& key : source_.all<Key>()) {
    if (key.origin == &source_ && !hasNumbers(key)) repeated_keys_.push_back(&key);
  }
}

// Where MuJoCo would refuse the model for its echoes, it has none.
void Graft::checkEchoes(const Affixes& affixes) {
  if (&source_ != &target_ || !target_.echoes_sensors) return;
  int64_t count = 0;
  bool clash = false;
  for (Element* element : selected_) {
    if (!namesNoObject(*element)) continue;
    count++;
    clash |=
        !element->name.empty() && target_.findIndexed(mjOBJ_SENSOR, affixes.around(element->name));
  }
  if (!clash && count <= kMostEchoes) return;
  target_.echoes_sensors = false;
  std::vector<Element*> echoes;
  for (Sensor& sensor : target_.all<Sensor>()) {
    if (sensor.is_echo) echoes.push_back(&sensor);
  }
  for (Element* echo : echoes) target_.discard(*echo);
  std::erase_if(selected_, [](Element* element) { return namesNoObject(*element); });
}

std::vector<Element*> Graft::copyInto(Body& parent, Frame* frame, const Affixes& affixes) {
  checkEchoes(affixes);
  importClasses(affixes);
  const bool within = &source_ == &target_;
  Counterparts copies;
  std::vector<Element*> gained;
  for (const Element* original : selected_) {
    Body* body =
        isInTree(original->elemtype) ? counterpart(copies, original->parent, &parent) : nullptr;
    Element& copy = target_.addCopy(
        *original, body, counterpart(copies, original->frame, body == &parent ? frame : nullptr));
    copies[original] = gained.emplace_back(&copy);
    rename(copy, affixes);
    if (mjsPlugin* link = pluginLinkOf(copy))
      link->element = counterpart<Element>(copies, link->element);
    if (Flex* flex = ifKind<Flex>(&copy))
      flex->anchor = counterpart(copies, flex->anchor, within ? flex->anchor : nullptr);
  }
  for (Element* copy : gained) {
    if (!within || !namesNoObject(*copy)) continue;
    static_cast<Sensor*>(copy)->is_echo = true;
    selected_.push_back(copy);
  }
  copyKeys(copies, affixes, gained);
  if (first_copies_.empty()) first_copies_ = std::move(copies);
  return gained;
}

void Graft::leaveSharedCopies() {
  Counterparts copies;
  for (Element* original : selected_) {
    if (isShared(*original)) copies[original] = &source_.addCopy(*original, nullptr, nullptr);
  }
  const std::unordered_set<const Element*> leaving(selected_.begin(), selected_.end());
  for (Element* element : source_.elements()) {
    mjsPlugin* link = pluginLinkOf(*element);
    if (link && !leaving.contains(element))
      link->element = counterpart(copies, link->element, static_cast<Element*>(link->element));
  }
}

std::vector<Element*> Graft::moveInto(Body& parent, Frame* frame, const Affixes& affixes) {
  if (!source_.departures)
    source_.departures = std::make_unique<Departures>(Departures{{}, keyLayoutOf(source_)});
  Counterparts moved;
  for (Element* element : selected_) moved[element] = element;
  const auto staysBehind = [&](const Element* child) {
    return (child->elemtype == mjOBJ_BODY || child->elemtype == mjOBJ_FRAME) &&
           !moved.contains(child);
  };
  if (std::ranges::any_of(source_.world().children, staysBehind)) leaveSharedCopies();
  importClasses(affixes);

  Body* old_parent = nullptr;
  for (Element* element : selected_) {
    if (!element->name.empty())
      source_.departures->elements.emplace(TypedName(element->elemtype, element->name), element);
    target_.take(*element);
    rename(*element, affixes);
    if (Flex* flex = ifKind<Flex>(element)) flex->anchor = counterpart<Frame>(moved, flex->anchor);
    if (mjsPlugin* link = pluginLinkOf(*element))
      link->element = counterpart<Element>(moved, link->element);
    if (!element->parent || moved.contains(element->parent)) continue;
    old_parent = std::exchange(element->parent, &parent);
    parent.children.push_back(element);
    element->frame = counterpart(moved, element->frame, frame);
  }
  if (old_parent)
    std::erase_if(old_parent->children, [&](Element* child) { return moved.contains(child); });

  std::vector<Element*> gained = selected_;
  copyKeys(moved, affixes, gained);
  for (KeySpan& span : source_.departures->key_layout) {
    if (moved.contains(span.owner)) span.owner = nullptr;
  }
  for (Key& key : source_.all<Key>())
    std::erase_if(key.parts, [&](const KeyPart& part) { return moved.contains(part.owner); });
  return gained;
}

void Graft::retirePattern() {
  for (Key* key : repeated_keys_) {
    std::erase_if(key->parts,
                  [&](const KeyPart& part) { return first_copies_.contains(part.owner); });
    source_.take(*key);  // it goes after its copies
  }
  for (Key& key : source_.all<Key>()) {
    for (KeyPart& part : key.parts) part.owner = counterpart(first_copies_, part.owner, part.owner);
  }
  for (Element* element : selected_) {
    if (Plugin* instance = ifKind<Plugin>(element)) {
      instance->is_pattern = true;
    } else if (!isInTree(element->elemtype) && !namesNoObject(*element)) {
      source_.discard(*element);
    }
  }
}

}  // namespace supple
