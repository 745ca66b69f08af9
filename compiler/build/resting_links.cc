#include "compiler/build/resting_links.h"

#include <algorithm>

#include "compiler/build/resting_pose.h"
#include "compiler/spec/link_groups.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

bool isLinkShape(const Geom* geom) { return geom->source.tag == "collision"; }

// The first link of the robot that a link belongs to.
const Body* rootOf(const Body* link) {
  while (link->parent && link->parent->source.tag == "link") link = link->parent;
  return link;
}

// The links that hang from a link named `world` each seem to be a robot.
bool areOfOneRobot(const Geom& a, const Geom& b) {
  return rootOf(a.parent) == rootOf(b.parent) || a.owner->source.tag == "robot";
}

std::set<std::pair<int, int>> overlappingBodies(Build& build, const mjModel& model) {
  const Model& m = view(&model);
  const DataPtr data = collideAtRest(model);
  std::set<std::pair<int, int>> pairs;
  for (const mjContact& contact : std::span(data->contact, data->ncon)) {
    if (contact.dist >= 0 || std::min(contact.geom[0], contact.geom[1]) < 0) continue;
    const Geom* a = build.all<Geom>()[contact.geom[0]];
    const Geom* b = build.all<Geom>()[contact.geom[1]];
    if (isLinkShape(a) && isLinkShape(b) && areOfOneRobot(*a, *b) &&
        (a->parent->is_new_link || b->parent->is_new_link))
      pairs.insert(std::minmax(m.geom_bodyid[a->id], m.geom_bodyid[b->id]));
  }
  return pairs;
}

}  // namespace

bool keepRestingLinksApart(Build& build, const mjModel& model) {
  const auto isNew = [](const Body& body) { return body.is_new_link; };
  if (hasQuirk(model.opt, quirk::kRestingLinksCollide) ||
      std::ranges::none_of(build.spec.all<Body>(), isNew))
    return false;
  const std::set<std::pair<int, int>> pairs = overlappingBodies(build, model);
  for (Body& body : build.spec.all<Body>()) body.is_new_link = false;

  const auto join = [&](int body, LinkGroup group) {
    for (int g : run(model.body_geomadr[body], model.body_geomnum[body])) {
      if (Geom* geom = build.all<Geom>()[g]; isLinkShape(geom)) putInGroup(*geom, group);
    }
  };
  for (const auto& [first, second] : pairs) {
    if (first == kWorld) {
      join(first, LinkGroup::kBase);
      join(second, LinkGroup::kApartFromBase);
      continue;
    }
    Exclude& exclude = build.spec.add<Exclude>(initialValues<mjsExclude>());
    *exclude.bodyname1 = build.all<Body>()[first]->name;
    *exclude.bodyname2 = build.all<Body>()[second]->name;
  }
  return !pairs.empty();
}

}  // namespace supple
