// Changing a spec from a program. The C functions and Python's MjSpec are both made of these.
#pragma once

#include <supple/editing.h>

#include "compiler/spec/spec.h"

namespace supple {

struct ClassHandle : Element, mjsDefault {};

struct WrapHandle : Element {
  const PathObject& object() const { return tendon->path[id]; }

  Tendon* tendon = nullptr;
  std::string note;
};

// Null if there is no such class.
ClassHandle* findClass(Spec& spec, const std::string& name);
ClassHandle& addClass(Spec& spec, const std::string& name, const std::string& parent);
ClassHandle& classOf(const Element& element);
void setClass(Element& element, const std::string& name);
void removeClass(Spec& spec, const std::string& name);

mjsWrap& wrapAt(Tendon& tendon, int64_t index);
mjsWrap& extendPath(Tendon& tendon, PathObject object);

// The body and the frame that the contents of a body or a frame are given.
std::pair<Body*, Frame*> placeIn(Element& container);
// `container` is a body, a frame or a spec's handle. `defaults` may be null.
Element& addElement(Element& container, mjtObj type, const ClassHandle* defaults);
Joint& addFreeJoint(Element& container);

// What refers to the contents of a body or a frame is deleted only by removeDependents, which must
// come before any element outside the tree is used. One search then serves many deletions.
void removeElement(Spec& spec, Element& element);
void removeDependents(Spec& spec);

// Keeps the first of each set of textures or meshes that are made alike, and gives how many went.
int mergeRepeatedAssets(Spec& spec);

// Whether an element is `root`, or is inside it at any depth.
bool isWithin(const Element& element, const Element& root);
void setFrame(Element& element, Frame* frame);
// Adds a frame with a body's pose to the body's parent. The contents now lead to those two, and the
// caller moves them among the children.
Frame& giveContentsToFrame(Body& body);
Frame& turnIntoFrame(Body& body);

struct Attachment {
  Element* root;                   // the part in its new place; for a whole spec, a frame
  std::vector<Element*> elements;  // that were moved or copied
};
Attachment attach(Element& place, Element& part, const std::string& prefix,
                  const std::string& suffix);

// In the order of their ids. `container` is a spec's handle, or a body.
std::vector<Element*> elementsIn(Element& container, mjtObj type, bool at_any_depth = true);
// Null if there is none.
Element* findElement(Element& container, mjtObj type, const std::string& name);
// Fails if another element of its kind has the name.
void setName(Element& element, const std::string& name);
// The tag of a kind of element.
const char* wordFor(mjtObj type);

// The instance that a link leads to. One is made if it leads to none yet.
Plugin& instanceOf(Spec& spec, mjsPlugin& link);

// Names assets after their files, and fails on what only a program can get wrong.
void completeElements(Spec& spec);

using AttributeTexts = std::vector<std::pair<std::string, std::string>>;

// These do what the element of MJCF does with the attributes.
void applyShortcut(mjsActuator& actuator, const std::string& tag, const AttributeTexts& attributes);
// `defaults` may be null, for the body's class.
Flex& addFlexcomp(Body& body, const AttributeTexts& attributes, const ClassHandle* defaults);

}  // namespace supple
