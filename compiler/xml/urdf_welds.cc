#include "compiler/xml/urdf_welds.h"

#include <algorithm>
#include <span>

#include "engine/data/quirks.h"

namespace supple {
namespace {

template <class N>
std::vector<N*> childrenOf(const Body& body, mjtObj type) {
  std::vector<N*> found;
  for (Element* child : body.children) {
    if (child->elemtype == type) found.push_back(static_cast<N*>(child));
  }
  return found;
}

std::vector<Geom*> collidersOf(const Body& body) {
  std::vector<Geom*> geoms = childrenOf<Geom>(body, mjOBJ_GEOM);
  std::erase_if(geoms, [](const Geom* geom) { return geom->contype == 0; });
  return geoms;
}

// A link and all that is fixed to it, and the links that are jointed to those.
struct RigidPart {
  explicit RigidPart(Body& head) : links{&head} {
    size_t searched = 0;
    while (searched < links.size()) {
      for (Body* child : childrenOf<Body>(*links[searched++], mjOBJ_BODY))
        (childrenOf<Joint>(*child, mjOBJ_JOINT).empty() ? links : jointed).push_back(child);
    }
  }

  std::vector<Geom*> colliders() const {
    std::vector<Geom*> geoms;
    for (const Body* link : links) std::ranges::copy(collidersOf(*link), std::back_inserter(geoms));
    return geoms;
  }

  std::vector<Body*> links, jointed;
};

// A part that moves needs some mass. If no link states any, the first one's shapes give it, or
// else those of all.
void dropUnstatedMass(const RigidPart& part) {
  const bool stated =
      std::ranges::any_of(part.links, [](const Body* link) { return link->mass > 0; });
  const Body& head = *part.links[0];
  if (!stated && (head.explicitinertial || collidersOf(head).empty())) return;
  for (const Body* link : std::span(part.links).subspan(stated ? 0 : 1)) {
    if (link->explicitinertial) continue;
    for (Geom* geom : collidersOf(*link)) geom->density = 0;
  }
}

// An exclusion would also keep the links off a floor that is added to the world later. With these
// masks each group meets itself and every ordinary geom, and not the other.
void keepApart(const RigidPart& base) {
  const auto mark = [](const std::vector<Geom*>& geoms, int bit) {
    for (Geom* geom : geoms) {
      geom->contype = 1 | 1 << bit;
      geom->conaffinity = 1 << bit;
    }
  };
  std::vector<Geom*> first;
  for (Body* link : base.jointed) {
    if (childrenOf<Joint>(*link, mjOBJ_JOINT)[0]->type != mjJNT_FREE)
      std::ranges::copy(RigidPart(*link).colliders(), std::back_inserter(first));
  }
  const std::vector<Geom*> fixed = base.colliders();
  if (first.empty() || fixed.empty()) return;
  mark(fixed, 29);
  mark(first, 30);
}

}  // namespace

void settleWeldedLinks(Spec& spec) {
  const RigidPart base(spec.world());
  if (!hasQuirk(spec.option, quirk::kEveryLinkWeighs)) {
    // A root may yet be set free, in the scene that it is attached to.
    std::vector<Body*> heads = childrenOf<Body>(spec.world(), mjOBJ_BODY);
    while (!heads.empty()) {
      const RigidPart part(*heads.back());
      heads.pop_back();
      dropUnstatedMass(part);
      heads.insert(heads.end(), part.jointed.begin(), part.jointed.end());
    }
  }
  if (!hasQuirk(spec.option, quirk::kBaseJamsFirstLink)) keepApart(base);
}

}  // namespace supple
