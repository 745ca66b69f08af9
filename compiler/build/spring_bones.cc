// Spring bones: their nodes, the chains that those form, and their colliders.
#include "compiler/build/build.h"
#include "engine/data/spring_state.h"

namespace supple {
namespace {

struct Chain {
  int level, bone, first, count;
};

std::vector<Body*> bodiesOf(const Build& build, const SpringBone& bone) {
  std::vector<Body*> bodies;
  walkTree(static_cast<Body&>(build.find(mjOBJ_BODY, *bone.bodyname)), [&](Element& element) {
    if (element.elemtype == mjOBJ_BODY) bodies.push_back(static_cast<Body*>(&element));
  });
  return bodies;
}

// In depth-first order, so that the only child of a node is the next one.
void storeNodes(Build& build, const SpringBone& bone) {
  Model& m = build.m;
  const int first = m.springbone_nodeadr[bone.id] = static_cast<int>(m.nspringnode);
  std::unordered_map<int, int> node_of, children;
  const auto add = [&](int body, int parent, const Vec3d& pos) {
    const int node = build.draft.extend(&mjModel::nspringnode, 1);
    m.springnode_bodyid[node] = body;
    m.springnode_parentid[node] = parent;
    m.springnode_aimid[node] = -1;
    m.springnode_pos[node] = pos;
    if (parent >= 0) m.springnode_aimid[parent] = children[parent]++ ? -1 : node;
    return node;
  };
  for (const Body* body : bodiesOf(build, bone)) {
    const int b = body->id;
    node_of[b] = add(b, node_of.empty() ? -1 : node_of.at(m.body_parentid[b]), {});
    const bool leaf = b + 1 == m.nbody || m.body_parentid[b + 1] != b;
    if (leaf && !isZero(Vec3d::load(bone.end))) add(b, node_of[b], Vec3d::load(bone.end));
  }
  const int count = m.springbone_nodenum[bone.id] = static_cast<int>(m.nspringnode) - first;
  if (count < 2) fail("nothing can swing: its body needs a child body, or it needs an end");
  m.springbone_bodyid[bone.id] = m.springnode_bodyid[first];
  m.springbone_historyadr[bone.id] = build.draft.extend(&mjModel::nhistory, springStateSize(count));
}

// Their geoms touch nothing and feel no fluid, since a force on them would reach the host.
void makeIntangible(Model& m, int body) {
  for (int g : geomsOf(m, body)) {
    m.geom_contype[g] = m.geom_conaffinity[g] = 0;
    m.geom_fluid[g] = {};
  }
}

void storeColliders(Build& build, const SpringBone& bone) {
  Model& m = build.m;
  const int count = m.springbone_collidernum[bone.id] = static_cast<int>(bone.geomname->size());
  const int first = m.springbone_collideradr[bone.id] =
      build.draft.extend(&mjModel::nspringcollider, count);
  for (int i : upTo(count)) {
    const std::string& name = (*bone.geomname)[i];
    const auto& geom = static_cast<const Geom&>(build.find(mjOBJ_GEOM, name));
    if (geom.type != mjGEOM_SPHERE && geom.type != mjGEOM_CAPSULE && geom.type != mjGEOM_PLANE)
      fail("the collider '{}' must be a sphere, a capsule or a plane", name);
    if (build.spring_bodies.contains(geom.parent))
      fail("the collider '{}' is on a spring bone itself", name);
    m.springcollider_geomid[first + i] = geom.id;
    m.springcollider_inside[first + i] = (*bone.inside)[i];
  }
}

// A chain ends where its tree branches. Those of one level are independent, and are sorted by
// length so that lanes finish together.
void storeChains(Build& build) {
  Model& m = build.m;
  std::vector<Chain> chains;
  std::vector<int> levels(m.nspringnode);
  for (int bone : upTo(m.nspringbone)) {
    for (int n : run(m.springbone_nodeadr[bone] + 1, m.springbone_nodenum[bone] - 1)) {
      const int parent = m.springnode_parentid[n];
      if (m.springnode_aimid[parent] != n || parent == m.springbone_nodeadr[bone])
        chains.push_back({levels[parent] + 1, bone, n, 0});
      chains.back().count++;
      levels[n] = chains.back().level;
    }
  }
  std::ranges::stable_sort(chains, {}, [](const Chain& c) { return std::pair(c.level, -c.count); });
  build.draft.setCount(&mjModel::nspringchain, chains.size());
  for (int c : upTo(m.nspringchain)) {
    m.springchain_level[c] = chains[c].level;
    m.springchain_boneid[c] = chains[c].bone;
    m.springchain_nodeadr[c] = chains[c].first;
    m.springchain_nodenum[c] = chains[c].count;
  }
}

}  // namespace

void findSpringBodies(Build& build) {
  build.each<SpringBone>([&](const SpringBone& bone) {
    for (const Body* body : bodiesOf(build, bone)) {
      if (!body->parent) fail("the world cannot swing");
      if (body->mocap || std::ranges::count(body->children, mjOBJ_JOINT, &Element::elemtype))
        fail("the body '{}' moves by itself: it must have no joint, and not be mocap", body->name);
      if (!build.spring_bodies.insert(body).second)
        fail("the body '{}' is in another spring bone already", body->name);
      build.placements.at(body).mass = {};
    }
  });
}

void storeSpringBones(Build& build) {
  build.storePlain<SpringBone>(&mjModel::nspringbone);
  build.each<SpringBone>([&](const SpringBone& bone) {
    if (bone.stiffness > 1 || bone.inertia > 1) fail("stiffness and inertia must be at most 1");
    for (double amount : {bone.frequency, bone.dampratio, bone.drag, bone.stiffness, bone.stretch,
                          bone.inertia, bone.radius}) {
      if (!(amount >= 0 && amount < mjMAXVAL)) fail("{} is negative or too large", amount);
    }
    storeNodes(build, bone);
    storeColliders(build, bone);
  });
  for (const Body* body : build.spring_bodies) makeIntangible(build.m, body->id);
  storeChains(build);
}

}  // namespace supple
