#include "compiler/build/flexes.h"

#include "compiler/elements/flex.h"
#include "engine/data/flex_material.h"
#include "engine/data/ipc.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

struct Point {
  int body;
  Vec3d local;
};

void warn(const Flex& flex, const std::string& problem) {
  reportWarning(ModelError(flex.source, flex.name, problem).what());
}

Bounds boundsOf(std::span<const Vec3d> points) {
  Bounds bounds;
  for (const Vec3d& point : points) bounds.include(point);
  return bounds;
}

class FlexCompiler {
 public:
  FlexCompiler(Build& build, const Flex& flex, std::span<const Pose> body_poses)
      : build_(build), m_(build.m), flex_(flex), f_(flex.id), body_poses_(body_poses) {}

  void store() {
    rejectUnsupported();
    checkSettings();
    for (Table<mjsFlex> table :
         {kFlexContactAttributes, kFlexEdgeAttributes, kFlexElasticityAttributes}) {
      storeAttributes<mjsFlex>(table, flex_, *raw(m_), f_);
    }
    m_.flex_radius[f_] = contactRadius(flex_);
    m_.flex_interp[f_] = flex_.elastic2d ? -flex_.order : flex_.order;
    checkIpc();
    m_.flex_bvhadr[f_] = m_.flex_stiffnessadr[f_] = m_.flex_bendingadr[f_] = -1;

    storePoints();
    storeElements();
    storeMaterials();
    storeTexture();
    storeRestShape();
    storeFlexTopology(build_, flex_);
    storeFlexJacobians(build_, f_);
    if (m_.flex_rigid[f_]) return;
    if (flex_.order) {
      storePatchStiffness(build_, flex_);
    } else if (asksForRod(flex_, build_.spec.option)) {
      storeRod(build_, flex_, vertices_, body_poses_);
    } else {
      storeElementStiffness(build_, flex_, vertices_);
    }
    storePlasticState();
  }

 private:
  void rejectUnsupported() const {
    const std::pair<const char*, bool> uses_in_cells[] = {
        {"shear", flex_.shear != 0 && (flex_.elastic2d & kStretches)},
        {"yield", std::ranges::max(flex_.stressyield) > 0}};
    for (const auto& [attribute, is_used] : uses_in_cells) {
      if (is_used && flex_.order)
        fail("the attribute '{}' is not supported on an interpolated flex", attribute);
    }
  }

  void checkIpc() const {
    Model with_options = m_;  // which are stored later
    with_options.opt = build_.spec.option;
    const bool has_ipc = usesIpc(with_options, f_);
    if (has_ipc) checkIpcOptions(with_options);
    if (has_ipc && flex_.passive) fail("a flex cannot have both ipc and passive contact");
    if (flex_.order && (flex_.internal || (flex_.selfcollide != mjFLEXSELF_NONE && !has_ipc)))
      fail("an interpolated flex needs <contact selfcollide=\"none\" internal=\"false\"/>");
    if (flex_.adhesion > 0 && (!has_ipc || flex_.dim == 1))
      warn(flex_, "'adhesion' has no effect: it is for a sheet or a solid with ipc=\"true\"");
  }

  void storePlasticState() {
    const FlexMesh mesh(m_, f_);
    m_.flex_plasticmode[f_] =
        (flex_.stressyield[0] > 0 && mesh.stretches() ? kYieldsInStretch : 0) |
        (flex_.stressyield[1] > 0 && mesh.bends() ? kYieldsInBending : 0);
    const int64_t size = PlasticLayout(m_, mesh).size();
    if (size > 0) m_.flex_plasticadr[f_] = build_.draft.extend(&mjModel::nplastic, size);
  }

  void checkSettings() const {
    checkDimension(flex_.dim);
    const int equality = m_.flex_edgeequality[f_];
    if (flex_.condim != 1 && flex_.condim != 3 && flex_.condim != 4 && flex_.condim != 6) {
      fail("condim must be 1, 3, 4 or 6");
    }
    if (flex_.edgestiffness > 0 && flex_.dim > 1) {
      fail("edge stiffness is for one dimension only: use <elasticity>");
    }
    if (flex_.elastic2d && !(flex_.thickness > 0)) fail("elastic2d needs a positive thickness");
    if (flex_.elastic2d && flex_.dim != 2 && !flex_.order) fail("elastic2d needs dim=\"2\"");
    if ((flex_.young > 0 || flex_.elastic2d) && !(flex_.poisson >= 0 && flex_.poisson < 0.5)) {
      fail("poisson must be at least 0 and below 0.5");
    }
    if (flex_.elastic3d != 0 && flex_.elastic3d != 1) fail("elastic3d must be 0 or 1");
    if (flex_.elastic3d && (flex_.dim != 3 || flex_.order || flex_.stressyield[0] > 0))
      fail("elastic3d is for a solid that is not interpolated and does not yield");
    // A class does not know the dimension, and gives its one number twice.
    const auto [in_stretch, in_bending] = flex_.stressyield;
    if (flex_.dim == 3 && in_bending > 0 && in_bending != in_stretch)
      fail("a solid does not bend, so 'yield' takes one number");
    if (equality == kVertexEquality && flex_.dim != 2) fail("a vertex equality needs dim=\"2\"");
    if (flex_.nodebody->empty() != (flex_.order == 0)) fail("node and dof go together");
    if (!flex_.order) {
      if (equality == kStrainEquality) fail("a strain equality needs an interpolated flex");
      return;
    }
    if (equality == kEdgeEquality || equality == kVertexEquality || flex_.edgedamping != 0 ||
        flex_.edgestiffness != 0) {
      warn(flex_, "the edges of an interpolated flex exert no force: use equality=\"strain\"");
    }
  }

  Point locate(const std::string& name, const Vec3d& position) const {
    const Frame* anchor = flex_.anchor;
    if (anchor &&
        (name.empty() || name == "world" || &build_.find(mjOBJ_BODY, name) == anchor->parent)) {
      const Placement& placed = build_.placements.at(anchor);
      return {placed.body->id, placed.pose * position};
    }
    return {build_.idOf(mjOBJ_BODY, name), position};
  }

  std::vector<Point> locateAll(const mjStringVec& bodies, const mjDoubleVec& numbers,
                               const char* attribute) const {
    std::vector<Vec3d> positions = toVectors(numbers, attribute);
    if (positions.empty()) positions.resize(bodies.size());
    if (bodies.size() != 1 && bodies.size() != positions.size()) {
      fail("{} has {} points for {} bodies", attribute, positions.size(), bodies.size());
    }
    std::vector<Point> points;
    points.reserve(positions.size());
    for (size_t i = 0; i < positions.size(); i++) {
      points.push_back(locate(bodies[i % bodies.size()], positions[i]));
    }
    return points;
  }

  // Gives their positions in the world.
  std::vector<Vec3d> storeAll(std::span<const Point> points, int* bodies, Vec3d* locals) const {
    std::vector<Vec3d> positions;
    for (const Point& point : points) {
      *bodies++ = point.body;
      *locals++ = point.local;
      positions.push_back(body_poses_[point.body] * point.local);
    }
    return positions;
  }

  void storePoints() {
    const auto vertices = locateAll(*flex_.vertbody, *flex_.vert, "vertex");
    const auto nodes = locateAll(*flex_.nodebody, *flex_.node, "nodecoord");
    if (flex_.order && std::ssize(nodes) != latticeOf(flex_).nodeCount()) {
      fail("its cells need {} nodes, not {}", latticeOf(flex_).nodeCount(), nodes.size());
    }
    m_.flex_vertnum[f_] = static_cast<int>(vertices.size());
    m_.flex_nodenum[f_] = static_cast<int>(nodes.size());
    const int v = m_.flex_vertadr[f_] = build_.draft.extend(&mjModel::nflexvert, vertices.size());
    const int n = m_.flex_nodeadr[f_] = build_.draft.extend(&mjModel::nflexnode, nodes.size());
    vertices_ = storeAll(vertices, m_.flex_vertbodyid + v, m_.flex_vert + v);
    nodes_ = storeAll(nodes, m_.flex_nodebodyid + n, m_.flex_node + n);
    if (flex_.order) std::fill_n(m_.flex_vertbodyid + v, vertices.size(), -1);

    m_.flex_centered[f_] = std::ranges::all_of(
        flex_.order ? nodes : vertices, [](const Point& point) { return isZero(point.local); });
    m_.flex_rigid[f_] = !flex_.order && std::ranges::all_of(vertices, [&](const Point& point) {
      return point.body == vertices[0].body;
    });
  }

  void storeElements() {
    const std::vector<int>& given = *flex_.elem;
    checkElements(given, flex_.dim, vertices_.size());
    m_.flex_elemnum[f_] = static_cast<int>(given.size()) / (flex_.dim + 1);
    m_.flex_elemadr[f_] = build_.draft.extend(&mjModel::nflexelem, m_.flex_elemnum[f_]);
    const int start = m_.flex_elemdataadr[f_] =
        build_.draft.extend(&mjModel::nflexelemdata, given.size());
    std::ranges::copy(given, m_.flex_elem + start);
    std::ranges::copy(flex_.elemtexcoord->size() == given.size() ? *flex_.elemtexcoord : given,
                      m_.flex_elemtexcoord + start);

    // The first three corners of a tetrahedron are to face outward.
    if (flex_.dim == 3) {
      for (int e : upTo(m_.flex_elemnum[f_])) {
        const int first = start + 4 * e;
        const int* corners = m_.flex_elem + first;
        const auto arm = [&](int i) { return vertices_[corners[i]] - vertices_[corners[0]]; };
        if (dot(cross(arm(1), arm(2)), arm(3)) <= 0) continue;
        for (int* ids : {m_.flex_elem, m_.flex_elemtexcoord})
          std::swap(ids[first + 1], ids[first + 2]);
      }
    }
  }

  void storeMaterials() {
    const mjStringVec& names = *flex_.material;
    const int count = m_.flex_elemnum[f_];
    if (names.size() > 1 && std::ssize(names) != count)
      fail("it has {} materials for {} elements", names.size(), count);
    for (int e : upTo(count)) {
      m_.flex_matid[m_.flex_elemadr[f_] + e] =
          names.empty() ? -1 : build_.optionalId(mjOBJ_MATERIAL, names[e % names.size()]);
    }
  }

  void storeTexture() {
    const std::vector<float>& numbers = *flex_.texcoord;
    const std::vector<int>& ids = *flex_.elemtexcoord;
    m_.flex_texcoordadr[f_] = -1;
    if (numbers.empty()) return;
    if (numbers.size() % 2 || (ids.empty() && numbers.size() != 2 * vertices_.size())) {
      fail("texcoord needs 2 numbers for each of the {} vertices", vertices_.size());
    }
    if (!ids.empty() && ids.size() != flex_.elem->size()) {
      fail("elemtexcoord needs as many numbers as element");
    }
    for (int id : ids) checkId(id, std::ssize(numbers) / 2, "texture coordinate");
    const int start = m_.flex_texcoordadr[f_] =
        build_.draft.extend(&mjModel::nflextexcoord, numbers.size() / 2);
    for (size_t i = 0; i < numbers.size(); i++) m_.flex_texcoord[start + i / 2][i % 2] = numbers[i];
  }

  // Rows are the axes of the lattice, or of the plane in which a vertex equality measures strain.
  Mat3d restAxes() const {
    if (flex_.order) {
      const Lattice lattice = latticeOf(flex_);
      Mat3d axes{};
      for (int a : upTo(3)) {
        Index3 end{};
        end[a] = lattice.counts[a] - 1;
        const Vec3d span = nodes_[lattice.nodeAt(end)] - nodes_[0];
        if (norm(span) < mjMINVAL) fail("an interpolated flex must have extent along every axis");
        axes[a] = normalized(span);
      }
      for (int a : upTo(3)) {
        if (abs(dot(axes[a], axes[(a + 1) % 3])) > 1e-6) fail("its nodes must form a square grid");
      }
      return axes;
    }
    if (m_.flex_edgeequality[f_] != kVertexEquality) return Mat3d::identity();
    const int* corners = flex_.elem->data();
    const auto arm = [&](int i) { return vertices_[corners[i]] - vertices_[corners[0]]; };
    return zAxisTo(cross(arm(1), arm(2))).inverse().matrix();
  }

  void storeRestShape() {
    const Mat3d axes = restAxes();
    std::vector<Vec3d> vertices = vertices_;
    for (Vec3d& vertex : vertices) vertex = axes * vertex;
    for (Vec3d& node : nodes_) node = axes * node;
    const Bounds box = boundsOf(flex_.order ? nodes_ : vertices);
    if (m_.flex_edgeequality[f_] == kVertexEquality && !flex_.order &&
        box.half().z > 1e-6 * largest(box.half())) {
      fail("a vertex equality needs a flex that is flat at rest");
    }
    m_.flex_size[f_] = box.half();
    std::ranges::copy(toUnitCube(vertices, box), m_.flex_vert0 + m_.flex_vertadr[f_]);
    std::ranges::copy(nodes_, m_.flex_node0 + m_.flex_nodeadr[f_]);
  }

  Build& build_;
  Model& m_;
  const Flex& flex_;
  const int f_;
  std::span<const Pose> body_poses_;
  std::vector<Vec3d> vertices_, nodes_;  // at qpos0
};

void noteEquality(Build& build, const Equality& equality) {
  Model& m = build.m;
  if (!isFlexEquality(equality.type)) return;
  const int f = m.eq_obj1id[equality.id], kind = kEdgeEquality + (equality.type - mjEQ_FLEX);
  if (m.flex_edgeequality[f] && m.flex_edgeequality[f] != kind) {
    fail("flex '{}' already has an equality of another kind", *equality.name1);
  }
  m.flex_edgeequality[f] = kind;
  const Flex& flex = *build.all<Flex>()[f];
  if (kind != kStrainEquality || !flex.order) return;
  const Lattice lattice = latticeOf(flex);
  const int indices = lattice.is_shell ? 1 : 3;
  for (int a : upTo(indices)) {
    const int count = lattice.is_shell ? lattice.patchCount() : lattice.cells[a];
    if (!(equality.data[a] >= 0 && equality.data[a] < count)) fail("the flex has no such cell");
  }
}

}  // namespace

Lattice latticeOf(const mjsFlex& flex) {
  constexpr double kMostCells = 32768;
  const Index3 cells = std::to_array(flex.cellcount);
  if (std::ranges::min(cells) < 1 || 1.0 * cells[0] * cells[1] * cells[2] > kMostCells) {
    fail("cellcount must make from 1 to {} cells", kMostCells);
  }
  if (flex.order < 1 || flex.order > 2) fail("the order of interpolation must be 1 or 2");
  return {flex.elastic2d ? -flex.order : flex.order, cells};
}

void checkDimension(int dim) {
  if (dim < 1 || dim > 3) fail("dim must be 1, 2 or 3");
}

void checkElements(std::span<const int> elements, int dim, size_t vertex_count) {
  if (elements.empty()) fail("it has no elements");
  if (elements.size() % (dim + 1)) fail("each element needs {} vertices", dim + 1);
  for (size_t i = 0; i < elements.size(); i++) {
    checkId(elements[i], static_cast<int64_t>(vertex_count), "vertex");
    for (size_t earlier = i - i % (dim + 1); earlier < i; earlier++) {
      if (elements[earlier] == elements[i]) fail("element {} repeats a vertex", i / (dim + 1));
    }
  }
}

std::vector<Vec3d> toVectors(std::span<const double> numbers, const char* attribute) {
  if (numbers.size() % 3) fail("{} needs 3 numbers for each point", attribute);
  std::vector<Vec3d> points;
  for (size_t i = 0; i < numbers.size(); i += 3) {
    points.push_back(Vec3d::load(&numbers[i]));
    if (!std::isfinite(squaredNorm(points.back()))) fail("{} must be finite", attribute);
  }
  return points;
}

std::vector<Vec3d> toUnitCube(std::span<const Vec3d> points, const Bounds& box) {
  std::vector<Vec3d> unit(points.begin(), points.end());
  for (Vec3d& point : unit) {
    for (int a : upTo(3)) {
      const double extent = box.high[a] - box.low[a];
      point[a] = extent > mjMINVAL ? (point[a] - box.low[a]) / extent : 0.5;
    }
  }
  return unit;
}

void storeFlexes(Build& build) {
  if (build.all<Flex>().empty()) return;
  const Model& m = build.m;
  build.storePlain<Flex>(&mjModel::nflex);
  build.each<Equality>([&](const Equality& equality) { noteEquality(build, equality); });

  std::vector<Pose> poses(m.nbody);
  for (int b : rootToLeaves(m)) {
    poses[b] = poses[m.body_parentid[b]] * Pose{m.body_pos[b], m.body_quat[b]};
  }
  build.each<Flex>([&](const Flex& flex) { FlexCompiler(build, flex, poses).store(); });
}

}  // namespace supple
