// Works out the pose of each element in its body, the size of each shape, and each body's inertia.
#include "compiler/build/build.h"
#include "compiler/spec/inertia.h"
#include "compiler/spec/pose.h"
#include "engine/collision/shape/bounds.h"

namespace supple {
namespace {

template <class N>
Pose ownPose(const N& node) {
  if constexpr (requires { node.quat; }) {
    return {Vec3d::load(node.pos), resolveOrientation(node.quat, node.alt, node.origin->compiler)};
  }
  return {};  // joints and lights have a point and a direction instead
}

int sizeCount(mjtGeom type) {
  return type == mjGEOM_SPHERE ? 1 : type == mjGEOM_CAPSULE || type == mjGEOM_CYLINDER ? 2 : 3;
}

void checkSize(mjtGeom type, const Vec3d& size) {
  const int needed = sizeCount(type);
  for (int i : upTo(needed)) {
    if (type == mjGEOM_PLANE && i < 2) continue;  // 0 is endless
    if (!(size[i] > 0) || std::isinf(size[i])) {
      fail("this shape needs {} size{}, and size {} must be positive", needed,
           needed > 1 ? "s" : "", i + 1);
    }
  }
}

template <class N>
void applyFromTo(const N& node, Placement& placed) {
  placed.size = sizeAsGiven(node);
  if (std::isnan(node.fromto[0])) return;
  if (node.type < mjGEOM_CAPSULE || node.type > mjGEOM_BOX)
    fail("fromto needs a capsule, cylinder, ellipsoid or box");
  if (!isZero(Vec3d::load(node.pos))) fail("pos and fromto cannot both be given");
  placed.pose = poseAsGiven(node);
}

// The size of a primitive that stands in for a box.
Vec3d fitPrimitive(mjtGeom type, const Vec3d& box, bool enclose) {
  const double radius = enclose ? max(box.x, box.y) : 0.5 * (box.x + box.y);
  switch (type) {
    case mjGEOM_SPHERE: return {enclose ? largest(box) : (box.x + box.y + box.z) / 3, 0, 0};
    case mjGEOM_CAPSULE: return {radius, max(box.z - (enclose ? radius : 0.5 * radius), 0), 0};
    case mjGEOM_CYLINDER: return {radius, box.z, 0};
    case mjGEOM_ELLIPSOID:
    case mjGEOM_BOX: return box;
    default: fail("this type of geom cannot have a mesh");
  }
}

void shapeFromMesh(const Build& build, const Geom& geom, Placement& placed) {
  if (!std::isnan(geom.fromto[0])) fail("mesh and fromto cannot both be given");
  const MeshPlan& mesh = *build.meshes.at(&build.find(mjOBJ_MESH, *geom.meshname));
  placed.pose = placed.pose * mesh.frame;
  if (hasMeshShape(geom.type)) {
    if (geom.type == mjGEOM_MESH && geom.typeinertia == mjINERTIA_SHELL)
      fail("shellinertia is for primitives: give the mesh inertia=\"shell\"");
    placed.size = max(abs(mesh.bounds.low), abs(mesh.bounds.high));
    placed.mass = mesh.mass;
    return;
  }
  const bool enclose = geom.origin->compiler.fitaabb;
  const Vec3d fitted =
      fitPrimitive(geom.type, enclose ? mesh.bounds.half() : equivalentBox(mesh.mass), enclose);
  for (int i : upTo(sizeCount(geom.type))) placed.size[i] = fitted[i];
  placed.size = placed.size * geom.fitscale;
  if (enclose) placed.pose = placed.pose * Pose{mesh.bounds.center()};
}

void shapeGeom(const Build& build, const Geom& geom, Placement& placed) {
  if (hasMeshShape(geom.type) && geom.meshname->empty())
    fail("a geom of type mesh or sdf must name its mesh");
  if ((geom.type == mjGEOM_HFIELD) == geom.hfieldname->empty())
    fail("type=\"hfield\" and the attribute hfield go together");
  applyFromTo(geom, placed);
  if (geom.type == mjGEOM_HFIELD) {
    const double* size = static_cast<HeightField&>(build.find(mjOBJ_HFIELD, *geom.hfieldname)).size;
    placed.size = heightFieldGeomSize(size);
  } else if (!geom.meshname->empty()) {
    shapeFromMesh(build, geom, placed);
  }
  if (!hasMeshShape(geom.type)) {
    checkSize(geom.type, placed.size);
    placed.mass = primitiveMass(geom.type, placed.size, geom.typeinertia == mjINERTIA_SHELL);
  }
  const double volume = placed.mass.mass;
  placed.mass = placed.mass.scaled(std::isnan(geom.mass) ? geom.density
                                   : volume > 0          ? geom.mass / volume
                                                         : 0);
}

// Unlike a geom, it keeps the frame of its mesh's file.
void shapeSite(const Build& build, const Site& site, Placement& placed) {
  applyFromTo(site, placed);
  if ((site.type == mjGEOM_MESH) == site.meshname->empty())
    fail("a site of type mesh must name its mesh, and no other may");
  if (site.type != mjGEOM_MESH) return checkSize(site.type, placed.size);
  const Bounds& bounds = build.meshes.at(&build.find(mjOBJ_MESH, *site.meshname))->bounds;
  placed.size = max(abs(bounds.low), abs(bounds.high));
}

void weighBody(const Build& build, const Body& body, Placement& placed) {
  const mjsCompiler& options = body.origin->compiler;
  std::vector<MassProperties> parts;
  for (const Element* child : body.children) {
    if (child->elemtype != mjOBJ_GEOM || !givesInertia(static_cast<const Geom&>(*child))) continue;
    const Placement& geom = build.placements.at(child);
    if (geom.mass.mass > 1e-14) parts.push_back(geom.mass.placed(geom.pose));
  }
  // With no mass, the inertial frame is arbitrary. MuJoCo repeats the body's pose there.
  MassProperties& mass = placed.mass = !parts.empty()        ? combine(parts)
                                       : statesInertia(body) ? givenInertia(body)
                                                             : MassProperties{0, ownPose(body)};
  placed.is_sum_of_geoms = (!parts.empty() || !statesInertia(body)) &&
                           mass.mass >= options.boundmass &&
                           -largest(-mass.moments) >= options.boundinertia;
  const double least = options.boundinertia;
  mass.mass = max(mass.mass, options.boundmass);
  mass.moments = max(mass.moments, Vec3d{least, least, least});

  const double sum = mass.moments.x + mass.moments.y + mass.moments.z;
  if (!std::isfinite(sum + mass.mass)) fail("its mass or inertia is not finite");
  if (2 * largest(mass.moments) > sum * (1 + 1e-12)) {
    if (!options.balanceinertia) {
      fail(
          "no real body has one moment of inertia above the sum of the other two: correct it, or "
          "set balanceinertia");
    }
    mass.moments = Vec3d{sum, sum, sum} / 3.0;
    placed.is_sum_of_geoms = false;
  }
}

bool wantsAlignment(const Joint& joint) {
  return joint.type == mjJNT_FREE &&
         (joint.align == mjALIGNFREE_AUTO ? joint.parent->origin->compiler.alignfree
                                          : joint.align == mjALIGNFREE_TRUE);
}

template <class N>
void place(Build& build) {
  build.each<N>([&](N& node) {
    Placement& placed = build.placements[&node] = {node.parent, ownPose(node)};
    if constexpr (std::is_same_v<N, Geom>) shapeGeom(build, node, placed);
    if constexpr (std::is_same_v<N, Site>) shapeSite(build, node, placed);
    if (node.frame) placed.pose = build.placements.at(node.frame).pose * placed.pose;
    if (!std::isfinite(squaredNorm(placed.pose.pos) + norm(placed.pose.quat)))
      fail("its pose is not finite");
  });
}

}  // namespace

void placeElements(Build& build) {
  forEachKind([&]<class N>() {
    if constexpr (kInTree<N>) place<N>(build);
  });
  build.each<Body>([&](Body& body) {
    if (body.parent) weighBody(build, body, build.placements.at(&body));
  });
}

bool givesInertia(const Geom& geom) {
  const Body& body = *geom.parent;
  const mjsCompiler& options = body.origin->compiler;
  const bool from_geoms =
      options.inertiafromgeom == mjINERTIAFROMGEOM_TRUE ||
      (options.inertiafromgeom == mjINERTIAFROMGEOM_AUTO && !body.explicitinertial);
  return body.parent && from_geoms && geom.group >= options.inertiagrouprange[0] &&
         geom.group <= options.inertiagrouprange[1] &&
         (std::isnan(geom.mass) ? geom.density : geom.mass) != 0;
}

// The frame of a free body with no child moves to its inertial frame, if its joint asks for that.
void alignFreeBodies(Build& build) {
  std::unordered_map<const Body*, Pose> shifts;
  for (const Joint* joint : build.all<Joint>()) {
    if (wantsAlignment(*joint)) shifts.emplace(joint->parent, Pose());
  }
  for (const Body* body : build.all<Body>()) shifts.erase(build.placements.at(body).body);
  if (shifts.empty()) return;
  for (const Body* body : build.all<Body>()) {
    const auto shift = shifts.find(body);
    if (shift == shifts.end()) continue;
    Placement& placed = build.placements.at(body);
    shift->second = std::exchange(placed.mass.frame, {});
    placed.pose = placed.pose * shift->second;
  }
  for (auto& [element, placed] : build.placements) {
    if (const auto shift = shifts.find(placed.body); shift != shifts.end())
      placed.pose = shift->second.inverse() * placed.pose;
  }
}

}  // namespace supple
