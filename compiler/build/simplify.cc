// fusestatic and discardvisual. As options they change only the lists of one compilation.
#include "compiler/build/simplify.h"

#include <unordered_set>

#include "compiler/build/build.h"
#include "compiler/edit/editing.h"
#include "compiler/spec/inertia.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

using Bodies = std::unordered_set<const Body*>;

bool isLook(mjtObj type) { return type == mjOBJ_MATERIAL || type == mjOBJ_TEXTURE; }

// Only a sensor or a tuple needs the material or the texture that it names.
bool needsLooks(const Element& element) {
  return element.elemtype == mjOBJ_SENSOR || element.elemtype == mjOBJ_TUPLE;
}

NameSet referencedNames(Build& build) {
  NameSet names;
  forEachKind([&]<class N>() {
    for (N* node : build.all<N>()) {
      forEachReference(*node, [&](mjtObj type, const std::string& name) {
        if (!isLook(type) || needsLooks(*node)) names.emplace(type, name);
      });
    }
  });
  return names;
}

// Takes out of the lists what is only drawn, and gives it.
std::vector<Element*> dropVisuals(Build& build, bool keeps_masses) {
  std::vector<Element*> dropped;
  NameSet used = referencedNames(build);
  const auto drop = [&]<class N>(std::vector<N*>& list, auto is_visual) {
    std::erase_if(list, [&](N* node) {
      if (used.contains({kObjectType<N>, node->name}) || !is_visual(*node)) return false;
      dropped.push_back(node);
      return true;
    });
  };
  const auto always = [](const Element&) { return true; };
  drop(build.all<Texture>(), always);
  drop(build.all<Material>(), always);
  drop(build.all<Geom>(), [&](const Geom& geom) {
    return !geom.contype && !geom.conaffinity && geom.fluid_ellipsoid == 0 &&
           !(keeps_masses && givesInertia(geom));
  });
  used = referencedNames(build);
  drop(build.all<Mesh>(), always);
  return dropped;
}

Bodies bodiesInUse(Build& build) {
  Bodies kept(build.spring_bodies.begin(), build.spring_bodies.end());
  kept.insert(&build.spec.world());
  const NameSet used = referencedNames(build);
  for (const Body* body : build.all<Body>()) {
    if (!body->fuse || body->mocap || body->plugin.active ||
        used.contains({mjOBJ_BODY, body->name}))
      kept.insert(body);
  }
  for (const Joint* joint : build.all<Joint>()) kept.insert(joint->parent);
  build.each<Sensor>([&](const Sensor& sensor) {
    if (sensor.type != mjSENS_FORCE && sensor.type != mjSENS_TORQUE) return;
    kept.insert(build.find(mjOBJ_SITE, *sensor.objname).parent);
  });
  return kept;
}

bool fusingChangesForces(const Build& build, const Body& body, const Body& host) {
  if (!host.parent) return false;
  const Placement& placed = build.placements.at(&body);
  const bool has_mass = placed.mass.mass >= mjMINVAL;
  const bool has_drag = has_mass || std::ranges::any_of(body.children, [](Element* child) {
                          const Geom* geom = ifKind<Geom>(child);
                          return geom && geom->fluid_ellipsoid > 0;
                        });
  const mjOption& option = build.spec.option;
  if (has_drag && (option.density > 0 || option.viscosity > 0)) return true;
  if (has_mass && body.gravcomp != host.gravcomp) return true;
  // With that option, the host could not state the sum of their inertias.
  return host.origin->compiler.inertiafromgeom == mjINERTIAFROMGEOM_TRUE &&
         !(placed.is_sum_of_geoms && build.placements.at(&host).is_sum_of_geoms);
}

// Moves the placements and the masses of the static bodies to those that stay, which it gives.
Bodies fusePlacements(Build& build, bool keeps_forces) {
  Bodies kept = bodiesInUse(build);
  const auto moveToHost = [&](Placement& placed) {
    if (!placed.body || kept.contains(placed.body)) return;
    const Placement& fused = build.placements.at(placed.body);
    placed.body = fused.body;
    placed.pose = fused.pose * placed.pose;
  };
  // Parents come first, so the placement of a fused body is already in a body that stays.
  for (const Body* body : build.all<Body>()) {
    Placement& placed = build.placements.at(body);
    moveToHost(placed);
    if (kept.contains(body)) continue;
    if (keeps_forces && fusingChangesForces(build, *body, *placed.body)) {
      kept.insert(body);
      continue;
    }
    Placement& host = build.placements.at(placed.body);
    host.is_sum_of_geoms &= placed.is_sum_of_geoms && body->origin == placed.body->origin;
    if (placed.body->parent && placed.mass.mass >= mjMINVAL)
      host.mass = combine(std::array{host.mass, placed.mass.placed(placed.pose)});
  }
  forEachKind([&]<class N>() {
    if constexpr (kInTree<N> && !std::is_same_v<N, Body>) {
      for (N* node : build.all<N>()) moveToHost(build.placements.at(node));
      std::ranges::stable_sort(build.all<N>(), {},
                               [&](N* node) { return build.placements.at(node).body->id; });
    }
  });
  return kept;
}

// Each list of children gets the order that gives the ids of fusing while compiling: a body's own
// elements, those of each body that was fused into it, and then the bodies that stay.
void replaceByFrames(Build& build, const Bodies& kept) {
  std::unordered_map<const Body*, Frame*> frames;
  std::vector<std::pair<Body*, Body*>> hosts_and_bodies;
  for (Body* body : build.all<Body>()) {
    Body* host = build.placements.at(body).body;
    if (const auto outer = frames.find(body->parent); outer != frames.end() && !body->frame)
      body->frame = outer->second;
    body->parent = host;
    std::erase_if(body->children, [](Element* child) { return child->elemtype == mjOBJ_BODY; });
    if (kept.contains(body)) {
      if (host) hosts_and_bodies.emplace_back(host, body);
      continue;
    }
    frames[body] = &giveContentsToFrame(*body);
    host->children.insert(host->children.end(), body->children.begin(), body->children.end());
    body->children.clear();
    build.spec.discard(*body);
  }
  for (const auto& [host, body] : hosts_and_bodies) host->children.push_back(body);
}

void prepareToEdit(Spec& spec) {
  if (spec.departures) fail("the spec has been attached to another: edit that one");
  completeElements(spec);
}

// The elements keep the ids of the model that the spec was last compiled to.
class KeptIds {
 public:
  explicit KeptIds(const Spec& spec) {
    for (Element* element : spec.elements()) ids_.emplace_back(element, element->id);
  }
  KeptIds(const KeptIds&) = delete;
  KeptIds& operator=(const KeptIds&) = delete;
  ~KeptIds() {
    for (const auto& [element, id] : ids_) {
      if (!element->isDeleted()) element->id = id;
    }
  }

 private:
  std::vector<std::pair<Element*, int>> ids_;
};

void rejectForcedInference(const Body& body, const char* consequence) {
  if (body.origin->compiler.inertiafromgeom != mjINERTIAFROMGEOM_TRUE) return;
  blame(body, [&] { fail("with inertiafromgeom=\"true\", {}: use \"auto\"", consequence); });
}

}  // namespace

void dropMasslessVisuals(Build& build) { dropVisuals(build, true); }

void simplifyTree(Build& build) {
  const mjOption& option = build.spec.option;
  const bool aligns_first = hasQuirk(option, quirk::kAlignsBeforeFusing);
  if (aligns_first) alignFreeBodies(build);
  if (build.spec.compiler.discardvisual) dropVisuals(build, false);
  if (build.spec.compiler.fusestatic) {
    const Bodies kept = fusePlacements(build, !hasQuirk(option, quirk::kFusingChangesForces));
    std::erase_if(build.all<Body>(), [&](const Body* body) { return !kept.contains(body); });
  }
  if (!aligns_first) alignFreeBodies(build);
  // What was left out has no id.
  for (Element* element : build.spec.elements()) element->id = -1;
  build.number();
}

int fuseStatic(Spec& spec) {
  prepareToEdit(spec);
  const KeptIds ids(spec);
  Build build(spec, spec.files.get());
  placeTree(build, true);
  const Bodies kept = fusePlacements(build, true);
  for (Body* body : build.all<Body>()) {
    Body* host = build.placements.at(body).body;
    if (kept.contains(body) || !host->parent) continue;
    const Placement& sum = build.placements.at(host);
    if (!sum.is_sum_of_geoms) setInertia(*host, sum.mass);
  }
  build.scaling.reset();  // so that the frames get the poses as they were given
  replaceByFrames(build, kept);
  return static_cast<int>(build.all<Body>().size() - kept.size());
}

int discardVisual(Spec& spec) {
  prepareToEdit(spec);
  Build lists(spec, nullptr);
  lists.list();
  const std::vector<Element*> visuals = dropVisuals(lists, false);
  std::vector<Body*> lightened;
  for (Element* element : visuals) {
    const Geom* geom = ifKind<Geom>(element);
    if (!geom || !givesInertia(*geom)) continue;
    rejectForcedInference(*geom->parent,
                          "discarding a geom that has mass would change its inertia");
    lightened.push_back(geom->parent);
  }
  adoptInertias(spec, lightened);

  for (Element* element : visuals) spec.discard(*element);
  for (Body* body : lists.all<Body>())
    std::erase_if(body->children, [](const Element* child) { return child->isDeleted(); });
  const auto forgetLooks = [](mjtObj type, std::string& name) {
    if (isLook(type)) name.clear();
  };
  for (Element* element : spec.elements()) {
    if (!needsLooks(*element)) forEachReference(*element, forgetLooks);
  }
  for (auto& [name, values] : spec.classes) forEachReference(values, forgetLooks);
  for (Flex& flex : spec.all<Flex>()) flex.material->clear();
  return static_cast<int>(visuals.size());
}

void adoptInertias(Spec& spec, std::span<Body* const> bodies) {
  if (bodies.empty()) return;
  prepareToEdit(spec);
  const KeptIds ids(spec);
  Build build(spec, spec.files.get());
  placeTree(build, true);
  for (Body* body : bodies) {
    const auto placed = build.placements.find(body);
    if (body->parent && placed != build.placements.end()) setInertia(*body, placed->second.mass);
  }
}

void adoptInertia(Body& body) {
  if (body.isDeleted()) fail("the body has been deleted");
  rejectForcedInference(body, "a body cannot have an inertia of its own");
  if (body.explicitinertial || body.origin->compiler.inertiafromgeom == mjINERTIAFROMGEOM_FALSE)
    return;
  adoptInertias(*body.owner, std::array{&body});
}

}  // namespace supple
