// Putting elements into frames.
#include "compiler/edit/editing.h"
#include "compiler/elements/tables.h"
#include "compiler/spec/keyframes.h"

namespace supple {

bool isWithin(const Element& element, const Element& root) {
  for (const Element* outer = &element; outer;
       outer = outer->frame ? outer->frame : static_cast<const Element*>(outer->parent)) {
    if (outer == &root) return true;
  }
  return false;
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

Frame& giveContentsToFrame(Body& body) {
  Frame& frame = body.owner->add<Frame>(initialValues<mjsFrame>(), body.parent, body.frame);
  frame.origin = body.origin;
  std::ranges::copy(body.pos, frame.pos);
  std::ranges::copy(body.quat, frame.quat);
  frame.alt = body.alt;
  *frame.childclass = *body.childclass;
  for (Element* child : body.children) {
    child->parent = body.parent;
    if (!child->frame) child->frame = &frame;
  }
  return frame;
}

Frame& turnIntoFrame(Body& body) {
  if (!body.parent) fail("the world body cannot become a frame");
  Spec& spec = *body.owner;
  std::vector<Element*>& siblings = body.parent->children;
  if (body.isDeleted()) fail("the body has been deleted");
  if (body.explicitinertial && body.parent->parent)
    fail("a body with its own inertia can become a frame only in the world");
  splitKeys(spec);
  Frame& frame = giveContentsToFrame(body);
  siblings.pop_back();
  const auto place = std::ranges::find(siblings, &body);
  *place = &frame;
  siblings.insert(place + 1, body.children.begin(), body.children.end());
  body.children.clear();
  spec.discard(body);
  return frame;
}

}  // namespace supple
