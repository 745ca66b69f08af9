// Attaching one spec, or a part of it, to another.
#include "compiler/edit/editing.h"
#include "compiler/edit/settings.h"
#include "compiler/elements/tables.h"
#include "compiler/spec/graft.h"
#include "compiler/spec/keyframes.h"
#include "compiler/spec/pose.h"

namespace supple {
namespace {

// The attached elements outlive their spec, and need its settings.
void keepOrigins(Spec& target, const Spec& source, const std::vector<Element*>& attached) {
  auto settings = std::make_shared<Spec>(SpecContents(static_cast<const Owned<mjSpec>&>(source)));
  target.origins.push_back(settings);
  target.origins.insert(target.origins.end(), source.origins.begin(), source.origins.end());
  for (const auto& model : source.models) target.origins.push_back(model.second);
  for (Element* element : attached) {
    if (element->origin == &source) element->origin = settings.get();
  }
  keepFiles(target, source.files.get());
}

void checkAttachable(const Element& place, Element& part) {
  const Spec& source = *part.owner;
  const bool whole = part.elemtype == mjOBJ_MODEL || &part == &part.owner->world();
  if (!whole && part.elemtype != mjOBJ_BODY && part.elemtype != mjOBJ_FRAME)
    fail("only a body, a frame or a spec can be attached");
  if (place.isDeleted() || part.isDeleted()) fail("the element has been deleted");
  if (whole && &source == place.owner) fail("a spec cannot be attached to itself: attach a copy");
  if (whole && source.departures)
    fail("the spec has been attached already: only its other bodies and frames can be");
}

}  // namespace

Attachment attach(Element& place, Element& part, const std::string& prefix,
                  const std::string& suffix) {
  checkAttachable(place, part);
  Spec &target = *place.owner, &source = *part.owner;
  const Affixes affixes{prefix, suffix};
  const bool whole = part.elemtype == mjOBJ_MODEL;
  const bool on_site = place.elemtype == mjOBJ_SITE;
  auto [body, frame] = on_site ? std::pair(place.parent, place.frame) : placeIn(place);

  removeDependents(target);
  completeElements(source);
  reconcileSettings(target, source);
  splitKeys(target);
  Graft graft(source, whole ? source.world() : part, target,
              namesAlreadyIn(target, source, affixes));
  graft.checkRoomFor(1);

  Element* root = nullptr;
  if (on_site || whole) frame = &target.add<Frame>(initialValues<mjsFrame>(), body, frame);
  if (on_site) setPose(*frame, poseAsGiven(static_cast<Site&>(place)));
  if (whole) root = frame;
  if (&part == &source.world()) {
    root = body = &graft.addWorldAsBody(*body, frame, affixes);
    frame = nullptr;
  }
  const size_t first = body->children.size();
  const bool copies = target.attaches_copies || &source == &target;
  std::vector<Element*> gained =
      copies ? graft.copyInto(*body, frame, affixes) : graft.moveInto(*body, frame, affixes);
  if (root) gained.push_back(root);
  if (&source != &target) keepOrigins(target, source, gained);
  return {root ? root : body->children[first], std::move(gained)};
}

}  // namespace supple
