#include "compiler/build/flexcomp.h"

#include "compiler/build/flexes.h"
#include "compiler/edit/editing.h"
#include "compiler/schema/limits.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

class Expansion {
 public:
  Expansion(Spec& spec, Flex& flex, const FlexRecipe& recipe, const FlexcompPlace& place)
      : spec_(spec), flex_(flex), recipe_(recipe), place_(place) {}

  void expand(const MemoryFiles* files) {
    if (flex_.name.empty()) fail("it needs a name");
    checkDimension(flex_.dim);
    if (!recipe_.mesh.empty() && !recipe_.file.empty())
      fail("'file' and 'mesh' cannot both be given");
    if (!recipe_.mesh.empty() && recipe_.type != FlexRecipe::kMesh &&
        recipe_.type != FlexRecipe::kGmsh)
      fail("'mesh' needs the type mesh or gmsh");
    mesh_ = recipe_.type < FlexRecipe::kMesh ? generate() : load(files);
    flex_.dim = mesh_.dim;
    checkElements(mesh_.elements, mesh_.dim, mesh_.points.size());
    const Pose pose{Vec3d::load(recipe_.pos),
                    resolveOrientation(recipe_.quat, recipe_.alt, spec_.compiler)};
    for (Vec3d& point : mesh_.points) bounds_.include(point = pose * point);

    if (!recipe_.rigid && recipe_.freedom == FlexRecipe::kTrilinear) flex_.order = 1;
    if (!recipe_.rigid && recipe_.freedom == FlexRecipe::kQuadratic) flex_.order = 2;
    findPins();
    dropUnusedPoints();
    *flex_.elem = mesh_.elements;
    *flex_.texcoord = mesh_.texcoords;
    *flex_.elemtexcoord = mesh_.element_texcoords;

    flex_.order ? addNodes() : addVertices();
    if (bodies_ > 0 && asksForRod(flex_, spec_.option) && isOpenChain(mesh_.elements)) addTwists();
    if (bodies_ > 0) addEqualities();
  }

 private:
  Index3 counts() const { return std::to_array(recipe_.count); }

  void checkGrid(int axes) const {
    double points = 1;
    for (int a : upTo(axes)) {
      if (recipe_.count[a] < 2) fail("this shape needs a count of 2 or more along {} axes", axes);
      if (!(recipe_.spacing[a] >= 2 * contactRadius(flex_) + flex_.margin) ||
          recipe_.spacing[a] <= 0) {
        fail("the spacing must be at least twice the radius, plus the margin");
      }
      points *= recipe_.count[a];
    }
    limits.points.check(points);
  }

  Simplices shape() {
    const Vec3d spacing = Vec3d::load(recipe_.spacing);
    switch (recipe_.type) {
      case FlexRecipe::kGrid:
        flex_.flatskin |= flex_.dim == 3 && !recipe_.states_shading;
        checkGrid(flex_.dim);
        return makeGrid(flex_.dim, counts(), spacing);
      case FlexRecipe::kSquare: checkGrid(2); return makeGrid(2, counts(), spacing);
      case FlexRecipe::kDisc: checkGrid(2); return makeDisc(counts(), spacing);
      case FlexRecipe::kCircle:
        if (recipe_.count[0] < 3) fail("a circle needs a count of 3 or more");
        checkGrid(1);
        return makeCircle(recipe_.count[0], spacing.x);
      default:
        if (flex_.dim == 1) fail("a box, cylinder or ellipsoid needs dim 2 or 3");
        flex_.flatskin |= recipe_.type != FlexRecipe::kEllipsoid && !recipe_.states_shading;
        checkGrid(3);
        return makeCrust(flex_.dim, counts(), spacing,
                         static_cast<Roundness>(recipe_.type - FlexRecipe::kBox));
    }
  }

  Simplices generate() {
    Simplices mesh = shape();
    const bool is_woven = mesh.dim == 2 && flex_.shear > 0 && (flex_.elastic2d & kStretches);
    if (!flex_.texcoord->empty() || (flex_.material->empty() && !is_woven))
      mesh.texcoords = *flex_.texcoord;
    return mesh;
  }

  Simplices fromAsset(const MemoryFiles* files) const {
    const auto* asset =
        static_cast<const Mesh*>(findElement(spec_.handle, mjOBJ_MESH, recipe_.mesh));
    if (!asset) fail("there is no mesh named '{}'", recipe_.mesh);
    if (asset->usertet->empty()) {
      const MeshData surface =
          blame(*asset, [&] { return surfaceOf(Build(spec_, files), *asset); });
      return toSimplices(surface, flex_.dim, Vec3d::load(recipe_.origin));
    }
    if (recipe_.states_dim && flex_.dim != 3)
      fail("the mesh '{}' is made of tetrahedra, so dim must be 3", recipe_.mesh);
    Simplices solid{3, toVectors(*asset->usernode, "usernode"), *asset->usertet};
    moveToAssetFrame(*asset, solid.points);
    return solid;
  }

  Simplices load(const MemoryFiles* files) const {
    Simplices mesh{flex_.dim, toVectors(recipe_.points, "point"), *flex_.elem};
    if (!recipe_.mesh.empty()) {
      mesh = fromAsset(files);
    } else if (recipe_.type != FlexRecipe::kDirect) {
      if (recipe_.file.empty()) fail("this type needs a file or a mesh");
      const File file = Build(spec_, files).readAsset(flex_, recipe_.file);
      mesh = recipe_.type == FlexRecipe::kGmsh
                 ? readGmsh(file, hasQuirk(spec_.option, quirk::kRepeatedGmshElements))
                 : readSimplices(file, flex_.dim, Vec3d::load(recipe_.origin),
                                 {spec_.option, spec_.files.get()});
    }
    if (mesh.texcoords.empty()) mesh.texcoords = *flex_.texcoord;
    for (Vec3d& point : mesh.points) point = scale(point, Vec3d::load(recipe_.scale));
    return mesh;
  }

  void pin(int point) {
    checkId(point, std::ssize(pinned_), "point to pin");
    pinned_[point] = true;
  }

  // `list` holds one corner of each block, or the lowest and the highest.
  void pinBlocks(const std::vector<int>& list, int corners) {
    if (list.empty()) return;
    const bool in_lattice = recipe_.type != FlexRecipe::kGrid;
    if (in_lattice && !flex_.order)
      fail("only a grid or an interpolated flex has a grid to pin by");
    const int dim = mesh_.dim, width = corners * dim;
    Index3 grid = in_lattice ? latticeOf(flex_).counts : counts();
    std::fill(grid.begin() + dim, grid.end(), 1);
    if (list.size() % width) fail("a pin in the grid needs {} numbers", width);
    for (size_t first = 0; first < list.size(); first += width) {
      Index3 low{}, sizes{1, 1, 1};
      for (int a : upTo(dim)) {
        const int high = list[first + width - dim + a];
        low[a] = list[first + a];
        for (int end : {low[a], high}) checkId(end, grid[a], "row to pin");
        sizes[a] = high - low[a] + 1;
      }
      forEachIndex(sizes,
                   [&](const Index3& step) { pin(flatIndex(grid, low) + flatIndex(grid, step)); });
    }
  }

  // The pins of an interpolated flex hold its nodes.
  void findPins() {
    const size_t nodes = flex_.order ? latticeOf(flex_).nodeCount() : 0;
    pinned_.assign(std::max(mesh_.points.size(), nodes), recipe_.rigid);
    for (int point : recipe_.pin_ids) pin(point);
    const std::vector<int>& ranges = recipe_.pin_ranges;
    if (ranges.size() % 2) fail("a range of pins needs 2 numbers");
    for (size_t i = 0; i < ranges.size(); i += 2) {
      for (int point = ranges[i]; point <= ranges[i + 1]; point++) pin(point);
    }
    pinBlocks(recipe_.pin_grid, 1);
    pinBlocks(recipe_.pin_grid_ranges, 2);
    if (recipe_.freedom == FlexRecipe::kRadial) pin(0);
  }

  void dropUnusedPoints() {
    std::vector<int> new_id(mesh_.points.size(), -1);
    for (int point : mesh_.elements) new_id[point] = 0;
    const bool textured =
        mesh_.element_texcoords.empty() && mesh_.texcoords.size() == 2 * new_id.size();
    size_t kept = 0;
    for (size_t point = 0; point < new_id.size(); point++) {
      if (new_id[point] < 0) continue;
      mesh_.points[kept] = mesh_.points[point];
      if (!flex_.order) pinned_[kept] = pinned_[point];
      if (textured) {
        for (int i : upTo(2)) mesh_.texcoords[2 * kept + i] = mesh_.texcoords[2 * point + i];
      }
      new_id[point] = static_cast<int>(kept++);
    }
    mesh_.points.resize(kept);
    if (textured) mesh_.texcoords.resize(2 * kept);
    for (int& point : mesh_.elements) point = new_id[point];
  }

  void attachToParent(const Vec3d& point, mjStringVec& bodies, mjDoubleVec& positions) {
    if (!flex_.anchor) {
      flex_.anchor = &spec_.add<Frame>(initialValues<mjsFrame>(), place_.body, place_.frame);
    }
    bodies.push_back(place_.body->name);
    positions.insert(positions.end(), {point.x, point.y, point.z});
  }

  Joint& addJoint(Body& body, mjtJoint type, const Vec3d& axis) {
    Joint& joint =
        spec_.add<Joint>(std::get<Owned<mjsJoint>>(spec_.classes.at(place_.class_name)), &body);
    joint.source = flex_.source;
    joint.class_name = place_.class_name;
    joint.type = type;
    Vec3d{}.store(joint.pos);
    axis.store(joint.axis);
    return joint;
  }

  void attachToNewBody(const Vec3d& point, double mass, const std::string& label,
                       mjStringVec& bodies, mjDoubleVec& positions) {
    Body& body = spec_.add<Body>(initialValues<mjsBody>(), place_.body, place_.frame);
    body.name = flex_.name + '_' + label;
    body.source = flex_.source;
    *body.childclass = place_.class_name;
    body.plugin.active = recipe_.plugin.active;
    body.plugin.element = recipe_.plugin.element;
    *body.plugin.name = *recipe_.plugin.name;
    *body.plugin.plugin_name = *recipe_.plugin.plugin_name;
    point.store(body.pos);
    body.explicitinertial = true;
    body.mass = mass;
    Vec3d{}.store(body.ipos);
    std::ranges::fill(body.inertia, mass * square(recipe_.inertiabox) * 2 / 3);
    if (recipe_.freedom == FlexRecipe::kRadial) {
      addJoint(body, mjJNT_SLIDE, normalized(point));
    } else {
      const int axes = recipe_.freedom == FlexRecipe::kPlanar ? 2 : 3;
      for (int a : upTo(axes)) addJoint(body, mjJNT_SLIDE, Vec3d::axis(a));
    }
    bodies.push_back(body.name);
    positions.insert(positions.end(), 3, 0);
    bodies_++;
  }

  void addVertices() {
    const double mass = recipe_.mass / static_cast<double>(mesh_.points.size());
    for (int i : upTo(std::ssize(mesh_.points))) {
      pinned_[i]
          ? attachToParent(mesh_.points[i], *flex_.vertbody, *flex_.vert)
          : attachToNewBody(mesh_.points[i], mass, std::to_string(i), *flex_.vertbody, *flex_.vert);
    }
  }

  // The hinge of each element is on a body of the world, which has only the element's polar
  // inertia. An end whose two points are pinned has none.
  void addTwists() {
    constexpr double kNoMass = 1e-9;  // kg
    const int count = static_cast<int>(mesh_.elements.size() / 2);
    const double gyration = flex_.section == mjFLEXSECTION_BOX
                                ? (square(flex_.sectionsize[0]) + square(flex_.sectionsize[1])) / 3
                                : square(flex_.radius) / 2;
    if (!(gyration > 0)) fail("a rod needs a positive radius");
    for (int e : upTo(count)) {
      const int* ends = &mesh_.elements[size_t{2} * e];
      const bool is_end = e == 0 || (e == count - 1 && count >= 3);
      if (is_end && pinned_[ends[0]] && pinned_[ends[1]]) continue;
      Body& body = spec_.add<Body>(initialValues<mjsBody>(), &spec_.world());
      body.name = twistName(flex_.name, e, count);
      body.source = flex_.source;
      *body.childclass = place_.class_name;
      body.explicitinertial = true;
      body.mass = kNoMass;
      Vec3d{}.store(body.ipos);
      std::ranges::fill(body.inertia, gyration * recipe_.mass / count);
      addJoint(body, mjJNT_HINGE, Vec3d::axis(0)).name = body.name;
    }
  }

  // Nodes of no patch are pinned. The rest share the mass evenly, or by Simpson's rule.
  std::vector<double> nodeShares(const Lattice& lattice) const {
    std::vector<double> shares(lattice.nodeCount());
    for (int id : upTo(lattice.patchCount())) {
      if (!filled_[id]) continue;
      const Patch patch = lattice.patch(id);
      for (int node : std::span(patch.nodes, patch.size())) {
        if (pinned_[node]) continue;
        const Index3 index = lattice.indexOf(node);
        shares[node] = 1;
        if (lattice.order != 2) continue;
        for (int a : upTo(3)) {
          shares[node] *= index[a] % 2 ? 4 : index[a] % (lattice.counts[a] - 1) ? 2 : 1;
        }
      }
    }
    return shares;
  }

  void addNodes() {
    const Lattice lattice = latticeOf(flex_);
    filled_ = filledPatches(lattice, mesh_.dim, toUnitCube(mesh_.points, bounds_), mesh_.elements);
    for (const Vec3d& point : mesh_.points) attachToParent(point, *flex_.vertbody, *flex_.vert);

    const std::vector<double> shares = nodeShares(lattice);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    forEachIndex(lattice.counts, [&](const Index3& index) {
      const Vec3d point = bounds_.low + scale(lattice.unitPosition(index), bounds_.half() * 2.0);
      const double share = shares[lattice.nodeAt(index)];
      if (share == 0) return attachToParent(point, *flex_.nodebody, *flex_.node);
      attachToNewBody(point, recipe_.mass * share / total,
                      fmt::format("{}_{}_{}", index[0], index[1], index[2]), *flex_.nodebody,
                      *flex_.node);
    });
  }

  Equality& addEquality() {
    Equality& equality = spec_.add<Equality>(initialValues<mjsEquality>());
    equality.source = flex_.source;
    equality.class_name = kMainClass;
    equality.type = static_cast<mjtEq>(int{mjEQ_FLEX} + recipe_.equality - FlexRecipe::kEdges);
    *equality.name1 = flex_.name;
    std::ranges::copy(recipe_.solref, equality.solref);
    std::ranges::copy(recipe_.solimp, equality.solimp);
    return equality;
  }

  void addEqualities() {
    if (recipe_.equality == FlexRecipe::kNoEquality) return;
    if (recipe_.equality != FlexRecipe::kStrain) return static_cast<void>(addEquality());
    if (!flex_.order) fail("equality=\"strain\" needs dof=\"trilinear\" or \"quadratic\"");
    const Lattice lattice = latticeOf(flex_);
    for (int id : upTo(lattice.patchCount())) {
      if (!filled_[id]) continue;
      Index3 cell = lattice.patch(id).corner;
      for (int& index : cell) index /= lattice.order;
      std::ranges::copy(lattice.is_shell ? Index3{id, -1, -1} : cell, addEquality().data);
    }
  }

  Spec& spec_;
  Flex& flex_;
  const FlexRecipe& recipe_;
  const FlexcompPlace& place_;
  Simplices mesh_;
  Bounds bounds_;
  std::vector<bool> pinned_, filled_;
  int bodies_ = 0;
};

}  // namespace

void expandFlexcomp(Spec& spec, Flex& flex, const FlexRecipe& recipe, const FlexcompPlace& place,
                    const MemoryFiles* files) {
  Expansion(spec, flex, recipe, place).expand(files);
}

}  // namespace supple
