// The compiler options discardvisual and fusestatic. Both leave the dynamics as they were.
#include "compiler/build/build.h"

namespace supple {
namespace {

NameSet referencedNames(Build& build) {
  NameSet names;
  forEachKind([&]<class N>() {
    for (N* node : build.all<N>()) {
      forEachReference(*node,
                       [&](mjtObj type, const std::string& name) { names.emplace(type, name); });
    }
  });
  return names;
}

void discardVisual(Build& build) {
  build.all<Texture>().clear();
  build.all<Material>().clear();
  NameSet used = referencedNames(build);
  std::erase_if(build.all<Geom>(), [&](const Geom* geom) {
    return !geom->contype && !geom->conaffinity && geom->fluid_ellipsoid == 0 &&
           !used.contains({mjOBJ_GEOM, geom->name});
  });
  used = referencedNames(build);
  std::erase_if(build.all<Mesh>(), [&](const Mesh* mesh) {
    return !used.contains({mjOBJ_MESH, mesh->name});
  });
}

std::set<const Body*> bodiesToKeep(Build& build) {
  std::set<const Body*> kept = build.spring_bodies;
  kept.insert(&build.spec.world());
  const NameSet used = referencedNames(build);
  for (const Body* body : build.all<Body>()) {
    if (!body->fuse || body->mocap || body->plugin.active ||
        used.contains({mjOBJ_BODY, body->name})) {
      kept.insert(body);
    }
  }
  for (const Joint* joint : build.all<Joint>()) kept.insert(joint->parent);
  build.each<Sensor>([&](const Sensor& sensor) {
    if (sensor.type != mjSENS_FORCE && sensor.type != mjSENS_TORQUE) return;
    kept.insert(build.find(mjOBJ_SITE, *sensor.objname).parent);
  });
  return kept;
}

void fuseStatic(Build& build) {
  const std::set<const Body*> kept = bodiesToKeep(build);
  // Parents come first, so the placement of a fused body is already in a body that stays.
  forEachKind([&]<class N>() {
    if constexpr (kInTree<N>) {
      for (N* node : build.all<N>()) {
        Placement& placed = build.placements.at(node);
        if (!placed.body || kept.contains(placed.body)) continue;
        const Placement& fused = build.placements.at(placed.body);
        placed.body = fused.body;
        placed.pose = fused.pose * placed.pose;
      }
      if constexpr (!std::is_same_v<N, Body>) {
        std::ranges::stable_sort(build.all<N>(), {},
                                 [&](N* node) { return build.placements.at(node).body->id; });
      }
    }
  });
  for (const Body* body : build.all<Body>()) {
    const Placement& placed = build.placements.at(body);
    if (kept.contains(body) || placed.body->id == kWorld || placed.mass.mass < mjMINVAL) continue;
    MassProperties& host = build.placements.at(placed.body).mass;
    host = combine(std::array{host, placed.mass.placed(placed.pose)});
  }
  std::erase_if(build.all<Body>(), [&](const Body* body) { return !kept.contains(body); });
}

}  // namespace

void simplifyTree(Build& build) {
  if (build.spec.compiler.discardvisual) discardVisual(build);
  if (build.spec.compiler.fusestatic) fuseStatic(build);
  // What was left out has no id.
  for (Element* element : build.spec.elements()) element->id = -1;
  build.number();
}

}  // namespace supple
