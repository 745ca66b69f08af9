#include "compiler/xml/urdf_welds.h"

#include <algorithm>
#include <span>

#include "compiler/spec/link_groups.h"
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

// A link with no mass may join two joints, as in a hip of three hinges. The joints then move what
// comes after it, and it needs only enough to be a body.
void giveTokenMass(const RigidPart& part) {
  constexpr double kMass = 1e-9;      // kg
  constexpr double kInertia = 1e-12;  // kg m^2
  Body& head = *part.links[0];
  const auto hasMass = [](const Body* link) {
    return link->mass > 0 || (!link->explicitinertial && !collidersOf(*link).empty());
  };
  if (std::ranges::any_of(part.links, hasMass) || childrenOf<Joint>(head, mjOBJ_JOINT).empty())
    return;
  bool carries = false;
  walkTree(head, [&](const Element& element) {
    carries |= element.elemtype == mjOBJ_BODY && hasMass(static_cast<const Body*>(&element));
  });
  if (!carries) return;
  head.explicitinertial = true;
  head.mass = kMass;
  head.fullinertia[0] = NAN;
  std::ranges::fill(head.ipos, 0);
  std::ranges::fill(head.inertia, kInertia);
}

void keepApart(const RigidPart& base) {
  std::vector<Geom*> first;
  for (Body* link : base.jointed) {
    if (childrenOf<Joint>(*link, mjOBJ_JOINT)[0]->type != mjJNT_FREE)
      std::ranges::copy(RigidPart(*link).colliders(), std::back_inserter(first));
  }
  const std::vector<Geom*> fixed = base.colliders();
  if (first.empty() || fixed.empty()) return;
  for (Geom* geom : fixed) putInGroup(*geom, LinkGroup::kBase);
  for (Geom* geom : first) putInGroup(*geom, LinkGroup::kApartFromBase);
}

}  // namespace

void settleWeldedLinks(Spec& spec) {
  const RigidPart base(spec.world());
  for (Body& link : spec.all<Body>()) link.is_new_link = true;
  if (!hasQuirk(spec.option, quirk::kEveryLinkWeighs)) {
    // A root may yet be set free, in the scene that it is attached to.
    std::vector<Body*> heads = childrenOf<Body>(spec.world(), mjOBJ_BODY);
    while (!heads.empty()) {
      const RigidPart part(*heads.back());
      heads.pop_back();
      dropUnstatedMass(part);
      giveTokenMass(part);
      heads.insert(heads.end(), part.jointed.begin(), part.jointed.end());
    }
  }
  if (!hasQuirk(spec.option, quirk::kBaseJamsFirstLink)) keepApart(base);
}

}  // namespace supple
