#include "compiler/edit/editing.h"

#include "compiler/assets/files.h"
#include "compiler/edit/settings.h"
#include "compiler/elements/tables.h"
#include "compiler/spec/graft.h"
#include "compiler/spec/pose.h"
#include "engine/data/names.h"

namespace supple {
namespace {

bool isInTree(mjtObj type) { return type <= mjOBJ_LIGHT || type == mjOBJ_FRAME; }

// The body and the frame that the contents of a body or a frame are given.
std::pair<Body*, Frame*> placeIn(Element& container) {
  if (container.elemtype == mjOBJ_BODY) return {static_cast<Body*>(&container), nullptr};
  if (container.elemtype == mjOBJ_FRAME) return {container.parent, static_cast<Frame*>(&container)};
  fail("only a body or a frame can hold this element");
}

std::string& childClassOf(Element& container) {
  const auto [body, frame] = placeIn(container);
  return frame ? *frame->childclass : *body->childclass;
}

bool isWithin(const Element& element, const Element& root) {
  for (const Element* outer = &element; outer;
       outer = outer->frame ? outer->frame : static_cast<const Element*>(outer->parent)) {
    if (outer == &root) return true;
  }
  return false;
}

void bury(Spec& spec, const std::set<const Element*>& dead) {
  forEachKind([&]<class N>() {
    for (auto next = spec.all<N>().begin(); next != spec.all<N>().end();) {
      const auto node = next++;
      if (!dead.contains(&*node)) continue;
      node->id = kDeletedId;
      spec.removed.all<N>().splice(spec.removed.all<N>().end(), spec.all<N>(), node);
    }
  });
  for (Key& key : spec.all<Key>())
    std::erase_if(key.parts, [&](const KeyPart& part) { return dead.contains(part.owner); });
}

// What refers to a dead element dies too. A kind refers to those before it, so one pass finds all.
void addDependents(Spec& spec, std::set<const Element*>& dead) {
  NameSet names;
  for (const Element* element : dead) names.emplace(element->elemtype, element->name);
  forEachKind([&]<class N>() {
    if constexpr (!kInTree<N>) {
      for (N& node : spec.all<N>()) {
        bool refers = false;
        if constexpr (std::is_same_v<N, Flex>) refers = dead.contains(node.anchor);
        forEachReference(node, [&](mjtObj type, auto& name) {
          refers |= names.contains({type, name});
        });
        if (refers) {
          dead.insert(&node);
          names.emplace(node.elemtype, node.name);
        }
      }
    }
  });
}

void removeClass(Spec& spec, const std::string& name) {
  if (name == kMainClass) fail("the main default class cannot be deleted");
  // Its values stay for the handles to them. It is no longer saved, since it has no parent.
  spec.class_parents.erase(name);
  std::vector<std::string> inner;
  for (const auto& [child, parent] : spec.class_parents) {
    if (parent == name) inner.push_back(child);
  }
  for (const std::string& child : inner) removeClass(spec, child);
  forEachKind([&]<class N>() {
    for (N& node : spec.all<N>()) {
      if (node.class_name == name) node.class_name.clear();
      if constexpr (requires { node.childclass; }) {
        if (*node.childclass == name) node.childclass->clear();
      }
    }
  });
  auto entry = spec.classes.extract(name);
  entry.key() = fmt::format("\n{}", spec.classes.size());
  spec.classes.insert(std::move(entry));
  auto handle = spec.class_handles.extract(name);
  if (!handle) return;
  handle.mapped()->id = kDeletedId;
  handle.key() = fmt::format("\n{}", spec.class_handles.size());
  spec.class_handles.insert(std::move(handle));
}

// The attached elements outlive their spec, and need its settings.
void keepOrigins(Spec& target, const Spec& source) {
  auto settings = std::make_shared<Spec>(SpecContents{static_cast<const Owned<mjSpec>&>(source)});
  settings->classes.insert(source.classes.begin(), source.classes.end());
  target.origins.push_back(settings);
  target.origins.insert(target.origins.end(), source.origins.begin(), source.origins.end());
  for (const auto& model : source.models) target.origins.push_back(model.second);
  forEachKind([&]<class N>() {
    for (N& node : target.all<N>()) {
      if (node.origin == &source) node.origin = settings.get();
    }
  });
  keepFiles(target, source.files.get());
}

void checkLengths(const Element& /*element*/) {}

void checkLengths(const Material& material) { material.textures->resize(mjNTEXROLE); }

void checkLengths(const Texture& texture) { texture.cubefiles->resize(6); }

void checkLengths(const Tuple& tuple) {
  if (tuple.objprm->empty()) tuple.objprm->resize(tuple.objname->size());
  if (tuple.objtype->size() != tuple.objname->size() ||
      tuple.objprm->size() != tuple.objname->size()) {
    fail("objtype, objname and objprm must be equally long");
  }
}

void checkLengths(const SpringBone& bone) {
  if (bone.inside->size() > bone.geomname->size()) fail("inside is longer than geomname");
  bone.inside->resize(bone.geomname->size());
}

void checkLengths(const Skin& skin) {
  const size_t bones = skin.bodyname->size();
  if (skin.bindpos->size() != 3 * bones || skin.bindquat->size() != 4 * bones ||
      skin.vertid->size() != bones || skin.vertweight->size() != bones) {
    fail("each bone needs bindpos, bindquat, vertid and vertweight");
  }
}

void checkSensor(const Sensor& sensor) {
  const auto kind = std::ranges::find(sensorKinds(), sensor.type, &SensorKind::type);
  if (kind == sensorKinds().end()) fail("{} is not a type of sensor", int{sensor.type});
  if (kind->object != mjOBJ_UNKNOWN && !sensor.objname->empty() &&
      namespaceOf(sensor.objtype) != kind->object) {
    fail("a {} sensor needs the objtype {}", kind->tag, splitWords(kObjectTypes)[kind->object]);
  }
  const auto [fields, reduction, slots] = sensor.intprm;
  const bool contact = sensor.type == mjSENS_CONTACT;
  if (!contact && sensor.type != mjSENS_RANGEFINDER) return;
  if (fields <= 0 || fields >> (contact ? int{mjNCONDATA} : int{mjNRAYDATA}))
    fail("intprm[0] must have a bit for each {} wanted",
         contact ? "mjtConDataField" : "mjtRayDataField");
  if (contact && (reduction < 0 || reduction > 3 || slots <= 0))
    fail("intprm[1] must be a reduction from 0 to 3, and intprm[2] a positive count");
}

}  // namespace

ClassHandle* findClass(Spec& spec, const std::string& name) {
  const auto found = spec.classes.find(name);
  if (found == spec.classes.end()) return nullptr;
  std::shared_ptr<Element>& kept = spec.class_handles[name];
  if (kept) return static_cast<ClassHandle*>(kept.get());

  const auto handle = std::make_shared<ClassHandle>();
  handle->element = (kept = handle).get();
  handle->elemtype = mjOBJ_DEFAULT;
  handle->name = name;
  handle->origin = handle->owner = &spec;
  handle->flex = &handle->unused_flex;
  const auto point = [&]<class... S>(S*&... members) {
    ((members = &std::get<Owned<S>>(found->second)), ...);
  };
  point(handle->joint, handle->geom, handle->site, handle->camera, handle->light, handle->mesh,
        handle->material, handle->pair, handle->equality, handle->tendon, handle->actuator);
  return handle.get();
}

ClassHandle& addClass(Spec& spec, const std::string& name, const std::string& parent) {
  if (name.empty()) fail("a default class needs a name");
  if (!spec.classes.contains(parent)) fail("there is no default class named '{}'", parent);
  if (!spec.classes.emplace(name, spec.classes.at(parent)).second)
    fail("there is already a default class named '{}'", name);
  spec.class_parents[name] = parent;
  return *findClass(spec, name);
}

ClassHandle& classOf(const Element& element) {
  Spec& origin = const_cast<Spec&>(*element.origin);
  const bool container = element.elemtype == mjOBJ_BODY || element.elemtype == mjOBJ_FRAME;
  ClassHandle* own = findClass(
      origin, container ? childClassOf(const_cast<Element&>(element)) : element.class_name);
  return own ? *own : *findClass(origin, kMainClass);
}

void setClass(Element& element, const std::string& name) {
  const bool container = element.elemtype == mjOBJ_BODY || element.elemtype == mjOBJ_FRAME;
  (container ? childClassOf(element) : element.class_name) = name;
}

WrapHandle& wrapAt(Tendon& tendon, long index) {
  checkId(index, std::ssize(tendon.path), "object on the path");
  tendon.handles.resize(tendon.path.size());
  // A tendon that was copied starts with the handles of its original.
  auto* kept = static_cast<WrapHandle*>(tendon.handles[index].get());
  if (kept && kept->tendon == &tendon) return *kept;
  const auto handle = std::make_shared<WrapHandle>();
  handle->element = (tendon.handles[index] = handle).get();
  handle->type = tendon.path[index].type;
  handle->info = &handle->note;
  handle->origin = handle->owner = tendon.owner;
  handle->tendon = &tendon;
  handle->id = static_cast<int>(index);
  return *handle;
}

WrapHandle& extendPath(Tendon& tendon, PathObject object) {
  tendon.path.push_back(std::move(object));
  return wrapAt(tendon, std::ssize(tendon.path) - 1);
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
    added->source.tag = type == mjOBJ_FRAME ? "frame" : namedKind(type)->word;
  };
  forEachKind(add);
  if (!added) fail("{} is not a kind of element", int{type});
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

void removeElement(Spec& spec, Element& element) {
  if (element.owner != &spec) fail("the element is not in this spec");
  if (element.elemtype == mjOBJ_DEFAULT) {
    if (findClass(spec, element.name) != &element) fail("the class has been deleted already");
    return removeClass(spec, element.name);
  }
  if (!std::ranges::count(elementsIn(spec.handle, element.elemtype), &element))
    fail("the element has been deleted already");
  if (&element == &spec.world()) fail("the world body cannot be deleted");
  splitKeys(spec);
  std::set<const Element*> dead{&element};
  if (element.elemtype == mjOBJ_BODY || element.elemtype == mjOBJ_FRAME) {
    for (Element* sibling : element.parent->children) {
      if (!isWithin(*sibling, element)) continue;
      dead.insert(sibling);
      if (sibling->elemtype == mjOBJ_BODY)
        walkTree(static_cast<Body&>(*sibling), [&](Element& inner) { dead.insert(&inner); });
    }
    addDependents(spec, dead);
  }
  if (element.parent)
    std::erase_if(element.parent->children, [&](Element* child) { return dead.contains(child); });
  bury(spec, dead);
}

// A frame must come before its contents among the children of their body.
void setFrame(Element& element, Frame* frame) {
  if (!element.parent) fail("only an element in a body can be in a frame");
  if (frame && frame->parent != element.parent) fail("the frame is in another body");
  if (frame && isWithin(*frame, element)) fail("a frame cannot be inside itself");
  element.frame = frame;
  std::vector<Element*>& siblings = element.parent->children;
  for (; frame; frame = frame->frame) {
    const auto place = std::ranges::find(siblings, frame);
    if (place != siblings.end()) std::rotate(siblings.begin(), place, place + 1);
  }
}

Frame& turnIntoFrame(Body& body) {
  if (!body.parent) fail("the world body cannot become a frame");
  Spec& spec = *body.owner;
  std::vector<Element*>& siblings = body.parent->children;
  if (!std::ranges::count(siblings, &body)) fail("the body has been deleted");
  if (body.explicitinertial && body.parent->parent)
    fail("a body with its own inertia can become a frame only in the world");
  splitKeys(spec);
  Frame& frame = spec.add<Frame>(initialValues<mjsFrame>(), body.parent, body.frame);
  siblings.pop_back();
  frame.origin = body.origin;
  std::ranges::copy(body.pos, frame.pos);
  std::ranges::copy(body.quat, frame.quat);
  frame.alt = body.alt;
  *frame.childclass = *body.childclass;
  for (Element* child : body.children) {
    child->parent = body.parent;
    if (!child->frame) child->frame = &frame;
  }
  const auto place = std::ranges::find(siblings, &body);
  *place = &frame;
  siblings.insert(place + 1, body.children.begin(), body.children.end());
  body.children.clear();
  bury(spec, {&body});
  return frame;
}

Element& attach(Element& place, Element& part, const std::string& prefix,
                const std::string& suffix) {
  Spec &target = *place.owner, &source = *part.owner;
  const bool whole = part.elemtype == mjOBJ_MODEL || &part == &source.world();
  if (!whole && part.elemtype != mjOBJ_BODY && part.elemtype != mjOBJ_FRAME)
    fail("only a body, a frame or a spec can be attached");
  if (whole && &source == &target) fail("a spec cannot be attached to itself: attach a copy");
  const bool on_site = place.elemtype == mjOBJ_SITE;
  auto [body, frame] = on_site ? std::pair(place.parent, place.frame) : placeIn(place);

  completeElements(source);
  reconcileSettings(target, source);
  splitKeys(target);
  Graft graft(source, whole ? source.world() : part, target);
  graft.checkRoomFor(1);
  if (on_site) {
    frame = &target.add<Frame>(initialValues<mjsFrame>(), body, frame);
    setPose(*frame, poseAsGiven(static_cast<Site&>(place)));
  } else if (whole) {
    frame = &target.add<Frame>(initialValues<mjsFrame>(), body, frame);
  }
  const size_t first = body->children.size();
  const bool copies = target.attaches_copies || &source == &target;
  copies ? graft.copyInto(*body, frame, prefix, suffix)
         : graft.moveInto(*body, frame, prefix, suffix);
  if (&source != &target) keepOrigins(target, source);
  return whole ? *frame : copies ? *body->children[first] : part;
}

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
    forEachKind([&]<class N>() {
      if (type == kObjectType<N>) std::ranges::for_each(container.owner->all<N>(), take);
    });
  }
  return found;
}

Element* findElement(Element& container, mjtObj type, std::string_view name) {
  for (Element* element : elementsIn(container, type)) {
    std::string own = element->name;
    withType(*element, [&](const auto& node) {
      if constexpr (requires { node.file; }) {
        if (own.empty()) own = portablePath(*node.file).stem().string();
      }
    });
    if (!name.empty() && own == name) return element;
  }
  return nullptr;
}

Plugin& instanceOf(Spec& spec, mjsPlugin& link) {
  if (!link.name->empty()) {
    if (Element* named = findElement(spec.handle, mjOBJ_PLUGIN, *link.name))
      return static_cast<Plugin&>(*named);
  }
  if (!link.element) link.element = &addElement(spec.handle, mjOBJ_PLUGIN, nullptr);
  return static_cast<Plugin&>(*link.element);
}

void completeElements(Spec& spec) {
  for (Plugin& instance : spec.all<Plugin>()) {
    if (instance.name.empty()) instance.name = *static_cast<mjsPlugin&>(instance).name;
  }
  forEachKind([&]<class N>() {
    for (N& node : spec.all<N>()) {
      blame(node, [&] { checkLengths(node); });
      if constexpr (std::is_same_v<N, Sensor>) blame(node, [&] { checkSensor(node); });
      if constexpr (requires { node.file; }) {
        if (node.name.empty()) node.name = portablePath(*node.file).stem().string();
      }
      if constexpr (kLinksToPlugin<N>) {
        if (!node.plugin.active || !node.plugin.name->empty()) continue;
        std::string& plugin = *instanceOf(spec, node.plugin).plugin_name;
        if (plugin.empty()) plugin = *node.plugin.plugin_name;
      }
    }
  });
}

}  // namespace supple
