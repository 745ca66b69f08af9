// Scaling the tree of bodies, and the assets and flexes that it carries.
#include "compiler/build/scaling.h"

#include "compiler/spec/inertia.h"
#include "compiler/spec/pose.h"
#include "compiler/spec/references.h"
#include "engine/base/range.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

// The sine of two degrees: how far an axis may turn under a stretch, and still count as kept.
constexpr double kAligned = 0.035;
// The share by which two factors differ from rounding alone.
constexpr double kRounding = 1e-9;

bool keepsDirection(const Mat3d& map, const Vec3d& axis, double sine) {
  return norm(cross(normalized(map * axis), normalized(axis))) <= sine;
}

bool keepsAxes(const Mat3d& map, double sine) {
  return keepsDirection(map, Vec3d::axis(0), sine) && keepsDirection(map, Vec3d::axis(1), sine) &&
         keepsDirection(map, Vec3d::axis(2), sine);
}

Vec3d factorsOf(const Scale& scale) {
  return {scale.along(Vec3d::axis(0)), scale.along(Vec3d::axis(1)), scale.along(Vec3d::axis(2))};
}

bool isRound(mjtGeom type) { return type == mjGEOM_CAPSULE || type == mjGEOM_CYLINDER; }

void checkStretch(const Geom& geom, const Scale& own) {
  if (own.is_uniform || !geom.meshname->empty()) return;
  if (geom.type == mjGEOM_SPHERE)
    fail("a sphere cannot be scaled unequally along its axes: use an ellipsoid");
  if (!keepsAxes(own.map, kAligned))
    fail("its axes must be along those of a frame that scales them unequally");
  const Vec3d factors = factorsOf(own);
  if (isRound(geom.type) && abs(factors.x - factors.y) > kAligned * factors.x)
    fail("a capsule or a cylinder must be scaled equally across its axis");
}

bool areClose(const Mat3d& a, const Mat3d& b) {
  for (int i : upTo(3)) {
    if (norm(a[i] - b[i]) > kRounding * norm(a[i])) return false;
  }
  return true;
}

// The uses of one kind of asset. The first keeps the asset, and each other stretch gets a copy.
template <class N>
class Instances {
 public:
  struct Instance {
    N* asset;
    Scale scale;
  };

  Instances(Spec& spec, Changes& changes) : spec_(spec), changes_(changes) {}

  void use(std::string& name, const Scale& scale) {
    N* asset = ifKind<N>(spec_.findIndexed(kObjectType<N>, name));
    if (!asset) return;
    std::vector<size_t>& known = by_asset_[asset];
    auto place = std::ranges::find_if(
        known, [&](size_t i) { return areClose(all[i].scale.map, scale.map); });
    if (place == known.end()) {
      all.push_back({known.empty() ? asset : copyOf(*asset, known.size()), scale});
      place = known.insert(place, all.size() - 1);
    }
    if (all[*place].asset == asset) return;
    name = all[*place].asset->name;
    changes_.undoBy([&name, instance = name, given = asset->name] {
      if (name == instance) name = given;
    });
  }

  std::vector<Instance> all;

 private:
  N* copyOf(const N& asset, size_t number) {
    N& copy = static_cast<N&>(spec_.addCopy(asset, nullptr, nullptr));
    copy.id = -1;
    while (spec_.findIndexed(kObjectType<N>, copy.name = fmt::format("{}@{}", asset.name, number)))
      number++;
    spec_.indexName(copy);
    changes_.undoBy([&spec = spec_, &copy] { spec.destroy(copy); });
    return &copy;
  }

  Spec& spec_;
  Changes& changes_;
  std::unordered_map<const N*, std::vector<size_t>> by_asset_;
};

bool isAnchored(const Flex& flex, const std::string& body) {
  return flex.anchor && (body.empty() || body == "world" || body == flex.anchor->parent->name);
}

}  // namespace

Changes::~Changes() {
  while (!steps_.empty()) {
    steps_.back()();
    steps_.pop_back();
  }
}

void Changes::move(double* point, const Scale& scale) {
  if (scale.is_uniform) return multiply(point, 3, scale.length);
  const Vec3d given = Vec3d::load(point), scaled = scale.map * given;
  scaled.store(point);
  undoBy([point, given, scaled, inverse = inverseOf(scale.map)] {
    const Vec3d now = Vec3d::load(point);
    (isZero(now - scaled) ? given : inverse * now).store(point);
  });
}

Scaling::Scaling(Spec& spec) : spec_(spec), scales_(spec) {
  if (scales_.empty()) return;
  spec.forgetNames();
  // What finds its scale from the ends of a shape comes before those are moved.
  scaleKeys();
  scaleLinks();
  scaleAssets();
  walkTree(spec.world(), [&](Element& element) {
    if (!scales_.around(element).isIdentity()) blame(element, [&] { scaleTreeElement(element); });
  });
}

bool Scaling::keepIfExpressible() {
  if (scales_.empty()) return true;
  if (!is_expressible_ || !spec_.all<Skin>().empty()) return false;  // skins are scaled when stored
  changes_.keep();
  for (Frame& frame : spec_.all<Frame>()) {
    std::ranges::fill(frame.scale, 1);
    frame.massscale = 0;
    frame.scaling = mjSCALING_SIMILAR;
  }
  return true;
}

const Element* Scaling::find(int type, const std::string& name) const {
  return name.empty() ? nullptr : spec_.findIndexed(namespaceOf(type), name);
}

void Scaling::rejectPlugin(const mjsPlugin& link, const Scale& scale) {
  if (link.active && !scale.isIdentity()) fail("what has a plugin cannot be scaled by a frame");
}

void Scaling::scalePolynomial(double* coefficients, const Coordinate& q) {
  for (int power : upTo(mjNPOLY + 1))
    changes_.multiply(coefficients[power], q.force / std::pow(q.unit, power + 1));
}

void Scaling::scaleTreeElement(Element& element) {
  const Scale& scale = scales_.around(element);
  withType(element, [&]<class N>(N& node) {
    if constexpr (std::is_same_v<N, Body>) scaleInertia(node);
    if constexpr (std::is_same_v<N, Joint>) scaleJoint(node);
    if constexpr (std::is_same_v<N, Geom>) scaleGeom(node);
    if constexpr (std::is_same_v<N, Site>) scaleShape(node);
    if constexpr (std::is_same_v<N, Camera>) scaleCamera(node);
    if constexpr (std::is_same_v<N, Light>) scaleLight(node);
    if constexpr (kInTree<N>) changes_.move(node.pos, scale);
    if constexpr (kLinksToPlugin<N>) rejectPlugin(node.plugin, scale);
  });
}

void Scaling::scaleInertia(Body& body) {
  const Scale scale = scales_.of(body);
  if (scale.is_uniform) {
    const double factor = scale.mass * scale.length * scale.length;
    changes_.multiply(body.mass, scale.mass);
    changes_.multiply(body.ipos, 3, scale.length);
    changes_.multiply(body.inertia, 3, factor);
    changes_.multiply(body.fullinertia, 6, factor);
    return;
  }
  const mjsBody given = body;
  if (statesInertia(body)) {
    setInertia(body, stretched(givenInertia(body), scale.map, scale.mass));
    body.explicitinertial = given.explicitinertial;
  }
  changes_.undoBy([&body, given, scale, scaled = mjsBody(body)] {
    using std::ranges::equal;
    if (body.mass != scaled.mass || !equal(body.ipos, scaled.ipos) ||
        !equal(body.iquat, scaled.iquat) || !equal(body.inertia, scaled.inertia)) {
      return setInertia(body, stretched(givenInertia(body), inverseOf(scale.map), 1 / scale.mass));
    }
    body.mass = given.mass;
    body.ialt = given.ialt;
    std::ranges::copy(given.ipos, body.ipos);
    std::ranges::copy(given.iquat, body.iquat);
    std::ranges::copy(given.inertia, body.inertia);
    std::ranges::copy(given.fullinertia, body.fullinertia);
  });
}

// A free joint's one spring is scaled as for sliding. Its other values are scaled for each dof, as
// they are stored.
void Scaling::scaleJoint(Joint& joint) {
  const Scale& scale = scales_.around(joint);
  const bool has_axis = joint.type == mjJNT_HINGE || joint.type == mjJNT_SLIDE;
  if (has_axis && !scale.is_uniform &&
      !keepsDirection(scale.map, Vec3d::load(joint.axis), kAligned))
    fail("its axis must be along one of a frame that scales them unequally");
  const Coordinate q = scales_.coordinateOf(joint);
  if (joint.type == mjJNT_FREE) {
    if (hasQuirk(spec_.option, quirk::kScalingOverlooks)) return;
    is_expressible_ &=
        joint.armature == 0 && joint.frictionloss == 0 && isZero(Vec3d::load(joint.damping));
    scalePolynomial(joint.stiffness, q);
    return;
  }
  scaleMechanics(joint, q);
  changes_.multiply(joint.ref, q.position);
  changes_.multiply(joint.springref, q.position);
}

template <class N>
void Scaling::scaleShape(N& shape) {
  const Scale own = scales_.of(shape);
  Vec3d factors = factorsOf(own);
  const bool has_ends = !std::isnan(shape.fromto[0]);
  const double across = own.is_uniform ? own.length : std::sqrt(factors.x * factors.y);
  if (shape.type == mjGEOM_SPHERE) factors = {own.length, 1, 1};
  if (shape.type == mjGEOM_PLANE) factors.z = own.length;  // the spacing of its grid
  if (isRound(shape.type)) factors = {across, factors.z, 1};
  if (has_ends) factors.x = across;
  for (int i : upTo(3)) changes_.multiply(shape.size[i], factors[i]);
  if (!has_ends) return;
  changes_.move(shape.fromto, scales_.around(shape));
  changes_.move(shape.fromto + 3, scales_.around(shape));
}

void Scaling::scaleGeom(Geom& geom) {
  const Scale own = scales_.of(geom);
  checkStretch(geom, own);
  scaleShape(geom);
  scaleContact(geom, own);
  changes_.move(geom.surfacevel, own);
  changes_.multiply(geom.adhesion, own.translation().force);

  const auto* mesh = static_cast<const Mesh*>(find(mjOBJ_MESH, *geom.meshname));
  const bool is_shell = mesh && hasMeshShape(geom.type) ? mesh->inertia == mjMESH_INERTIA_SHELL
                                                        : geom.typeinertia == mjINERTIA_SHELL;
  const double area = own.length * own.length;
  changes_.multiply(geom.density, own.mass / (is_shell ? area : area * own.length));
  changes_.multiply(geom.mass, own.mass);
}

void Scaling::scaleCamera(Camera& camera) {
  const double length = scales_.around(camera).length;
  changes_.multiply(camera.ipd, length);
  for (float* pair : {camera.sensor_size, camera.focal_length, camera.principal_length})
    changes_.multiply(pair, 2, length);
  if (camera.proj == mjPROJ_ORTHOGRAPHIC && !hasQuirk(spec_.option, quirk::kScalingOverlooks))
    changes_.multiply(camera.fovy, length);
}

void Scaling::scaleLight(Light& light) {
  const double length = scales_.around(light).length;
  changes_.multiply(light.bulbradius, length);
  changes_.multiply(light.range, length);
  changes_.multiply(light.attenuation[1], 1 / length);
  changes_.multiply(light.attenuation[2], 1 / (length * length));
}

// All copies are made before any asset is changed.
void Scaling::scaleAssets() {
  Instances<Mesh> meshes(spec_, changes_);
  Instances<HeightField> fields(spec_, changes_);
  walkTree(spec_.world(), [&](Element& element) {
    if (Geom* geom = ifKind<Geom>(&element)) {
      blame(element, [&] {
        meshes.use(*geom->meshname, scales_.of(element));
        fields.use(*geom->hfieldname, scales_.of(element));
      });
    }
  });
  walkTree(spec_.world(), [&](Element& element) {
    if (Site* site = ifKind<Site>(&element))
      blame(element, [&] { meshes.use(*site->meshname, scales_.of(element)); });
  });

  for (const auto& instance : meshes.all) {
    Mesh& mesh = *instance.asset;
    const Mat3d& map = instance.scale.map;
    blame(mesh, [&] { rejectPlugin(mesh.plugin, instance.scale); });
    if (keepsAxes(map, kRounding)) {
      for (int i : upTo(3)) changes_.multiply(mesh.scale[i], factorsOf(instance.scale)[i]);
      continue;
    }
    is_expressible_ = false;
    for (int i : upTo(3)) mesh.stretch.insert(mesh.stretch.end(), {map[i].x, map[i].y, map[i].z});
    changes_.undoBy([&mesh] { mesh.stretch.clear(); });
  }
  for (const auto& instance : fields.all) {
    for (int i : upTo(4))
      changes_.multiply(instance.asset->size[i], factorsOf(instance.scale)[std::min(i, 2)]);
  }
}

Scale Scaling::scaleOf(const Flex& flex) const {
  std::vector<const Element*> carriers;
  for (const mjStringVec* bodies : {flex.vertbody, flex.nodebody}) {
    for (const std::string& name : *bodies) {
      if (const Element* carrier = isAnchored(flex, name) ? flex.anchor : find(mjOBJ_BODY, name))
        carriers.push_back(carrier);
    }
  }
  return scales_.commonTo(carriers);
}

void Scaling::scaleFlex(Flex& flex) {
  const auto movePoints = [&](const mjStringVec& bodies, mjDoubleVec& points) {
    for (size_t i = 0; !bodies.empty() && i < points.size() / 3; i++) {
      const std::string& name = bodies[i % bodies.size()];
      changes_.move(&points[3 * i],
                    isAnchored(flex, name) ? scales_.of(*flex.anchor) : scaleOf(mjOBJ_BODY, name));
    }
  };
  movePoints(*flex.vertbody, *flex.vert);
  movePoints(*flex.nodebody, *flex.node);
  const Scale scale = scaleOf(flex);
  scaleContact(flex, scale);
  // A box section sets the radius, unless the two already agree.
  if (flex.section != mjFLEXSECTION_BOX || flex.dim != 1 ||
      flex.radius == std::ranges::min(flex.sectionsize))
    changes_.multiply(flex.radius, scale.length);
  if (flex.thickness > 0) changes_.multiply(flex.thickness, scale.length);
  changes_.multiply(flex.young, scale.unit_mass / scale.unit_length);
  changes_.multiply(flex.adhesion, scale.unit_mass / scale.unit_length);
  changes_.multiply(flex.shear, scale.unit_mass / scale.unit_length);
  for (double& size : flex.sectionsize) changes_.multiply(size, scale.length);
  changes_.multiply(flex.edgestiffness, scale.unit_mass);
  changes_.multiply(flex.edgedamping, scale.unit_mass);
}

void Scaling::scaleSpringBone(SpringBone& bone) {
  const Scale scale = scaleOf(mjOBJ_BODY, *bone.bodyname);
  changes_.multiply(bone.radius, scale.length);
  changes_.multiply(bone.force, 3, scale.unit_length);  // per unit of mass
  changes_.move(bone.end, scale);
}

}  // namespace supple
