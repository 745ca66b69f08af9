// The triangles that show a flex: a smooth skin at its radius, or the faces of its elements.
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "viewer/scene/builder.h"
#include "viewer/scene/deformable.h"

namespace supple::viewer {
namespace {

struct Corner {
  int vertex, texcoord;
};
using Triangle = std::array<Corner, 3>;

// Wound to face out of a tetrahedron of positive volume.
constexpr int kTetrahedronFaces[4][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {0, 3, 2}};

Triangle reversed(const Triangle& t) { return {t[0], t[2], t[1]}; }

// Those of its elements, in the order that they first come.
std::vector<int> materialsOf(const mjModel& m, int flex) {
  std::vector<int> materials;
  for (int material : std::span(m.flex_matid + m.flex_elemadr[flex], m.flex_elemnum[flex])) {
    if (std::ranges::count(materials, material) == 0) materials.push_back(material);
  }
  return materials;
}

// The material of the element that each piece of the shell belongs to.
std::vector<int> shellMaterials(const mjModel& m, int flex) {
  const int dim = m.flex_dim[flex];
  const auto sorted = [](const int* first, int count) {
    std::vector<int> vertices(first, first + count);
    std::ranges::sort(vertices);
    return vertices;
  };
  std::map<std::vector<int>, int> by_side;
  for (int64_t element : upTo(m.flex_elemnum[flex])) {
    for (int left_out : upTo(dim + 1)) {
      std::vector<int> side =
          sorted(m.flex_elem + m.flex_elemdataadr[flex] + element * (dim + 1), dim + 1);
      side.erase(side.begin() + left_out);
      by_side[side] = m.flex_matid[m.flex_elemadr[flex] + element];
    }
  }
  std::vector<int> materials(m.flex_shellnum[flex]);
  for (int64_t i : upTo(m.flex_shellnum[flex]))
    materials[i] = by_side[sorted(m.flex_shell + m.flex_shelldataadr[flex] + i * dim, dim)];
  return materials;
}

class Surface {
 public:
  Surface(const mjModel& m, const mjData& d, int flex, mjvScene& scene)
      : m_(m),
        flex_(flex),
        scene_(scene),
        points_(d.flexvert_xpos + 3 * m.flex_vertadr[flex]),
        radius_(m.flex_radius[flex]) {}

  // Of a flex with several materials, the next call adds only the faces that have this one.
  void keepTo(int material) {
    if (!material_) shell_materials_ = shellMaterials(m_, flex_);
    material_ = material;
  }

  void addSkin() {
    const bool sheet = m_.flex_dim[flex_] == 2;
    std::vector<Triangle> triangles;
    if (sheet) {
      for (int i : upTo(m_.flex_elemnum[flex_])) triangles.push_back(elementFace(i, {0, 1, 2}));
    } else {
      for (int i : upTo(m_.flex_shellnum[flex_])) triangles.push_back(shellFace(i));
    }
    normals_.assign(m_.flex_vertnum[flex_], {});
    for (const Triangle& triangle : triangles) {
      const Vec3d normal = normalOf(triangle);
      for (const Corner& corner : triangle) normals_[corner.vertex] += normal;
    }
    for (Vec3d& normal : normals_) normal = normalized(normal);

    for (int i : upTo(std::ssize(triangles))) {
      if (sheet ? !takesElement(i) : !takesShell(i)) continue;
      addSmooth(triangles[i], 1);
      if (sheet) addSmooth(reversed(triangles[i]), -1);
    }
    if (sheet) addRim();
  }

  void addElements(int layer) {
    for (int element : upTo(m_.flex_elemnum[flex_])) {
      if (!takesElement(element)) continue;
      if (m_.flex_dim[flex_] == 2) {
        const Triangle face = elementFace(element, {0, 1, 2});
        addFlat(face);
        addFlat(reversed(face));
      } else if (m_.flex_elemlayer[m_.flex_elemadr[flex_] + element] == layer) {
        for (const auto& corners : kTetrahedronFaces) addFlat(elementFace(element, corners));
      }
    }
  }

 private:
  bool takesElement(int element) const {
    return !material_ || m_.flex_matid[m_.flex_elemadr[flex_] + element] == *material_;
  }
  bool takesShell(int piece) const { return !material_ || shell_materials_[piece] == *material_; }

  Vec3d point(const Corner& corner) const { return vectorAt(points_, corner.vertex); }

  Vec3d normalOf(const Triangle& t) const {
    return normalized(cross(point(t[1]) - point(t[0]), point(t[2]) - point(t[0])));
  }

  Triangle elementFace(int element, const int (&corners)[3]) const {
    const int first = m_.flex_elemdataadr[flex_] + element * (m_.flex_dim[flex_] + 1);
    Triangle face;
    for (int i : upTo(3))
      face[i] = {m_.flex_elem[first + corners[i]], m_.flex_elemtexcoord[first + corners[i]]};
    return face;
  }

  Corner shellCorner(int fragment, int corner) const {
    const int vertex =
        m_.flex_shell[m_.flex_shelldataadr[flex_] + fragment * m_.flex_dim[flex_] + corner];
    return {vertex, vertex};
  }
  Triangle shellFace(int i) const {
    return {shellCorner(i, 0), shellCorner(i, 1), shellCorner(i, 2)};
  }

  void addFlat(const Triangle& triangle) {
    const Vec3d normal = normalOf(triangle);
    for (const Corner& corner : triangle) emit(corner, normal, normal);
  }

  void addSmooth(const Triangle& triangle, double side) {
    const Vec3d flat = normalOf(triangle);
    for (const Corner& corner : triangle) {
      const Vec3d outward = normals_[corner.vertex] * side;
      emit(corner, outward, m_.flex_flatskin[flex_] ? flat : outward);
    }
  }

  // Closes the gap between the two sides of a sheet.
  void addRim() {
    for (int edge : upTo(m_.flex_shellnum[flex_])) {
      if (!takesShell(edge)) continue;
      const Corner a = shellCorner(edge, 0), b = shellCorner(edge, 1);
      const Vec3d outward = normalized(cross(point(b) - point(a), normals_[a.vertex]));
      const std::pair<Corner, double> quad[] = {{a, 1}, {a, -1}, {b, -1}, {a, 1}, {b, -1}, {b, 1}};
      for (const auto& [corner, side] : quad) emit(corner, normals_[corner.vertex] * side, outward);
    }
  }

  void emit(const Corner& corner, const Vec3d& offset, const Vec3d& normal) {
    const int64_t slot = int64_t{3} * scene_.flexfaceadr[flex_] + corners_++;
    (point(corner) + offset * radius_).store(scene_.flexface + 3 * slot);
    normal.store(scene_.flexnormal + 3 * slot);
    const int first = m_.flex_texcoordadr[flex_];
    if (first >= 0 && first + corner.texcoord < m_.nflextexcoord)
      std::copy_n(m_.flex_texcoord + 2 * (first + corner.texcoord), 2,
                  scene_.flextexcoord + 2 * slot);
    scene_.flexfaceused[flex_] = corners_ / 3;
  }

  const mjModel& m_;
  int flex_;
  mjvScene& scene_;
  const double* points_;
  double radius_;
  std::vector<Vec3d> normals_;
  int corners_ = 0;
  std::optional<int> material_;
  std::vector<int> shell_materials_;
};

// The shape for one of several materials has its first face and its count of faces as sizes.
void giveFaces(mjvScene& scene, int flex, int slice, int first) {
  for (mjvGeom& shape : std::span(scene.geoms, scene.ngeom)) {
    if (shape.type != mjGEOM_FLEX || shape.objid != flex || shape.dataid != slice) continue;
    shape.size[1] = static_cast<float>(first);
    shape.size[2] = static_cast<float>(scene.flexfaceused[flex] - first);
  }
}

}  // namespace

int mostFaces(const mjModel& m, int flex) {
  if (m.flex_dim[flex] == 2) return 2 * (m.flex_elemnum[flex] + m.flex_shellnum[flex]);
  return m.flex_dim[flex] == 3 ? 4 * m.flex_elemnum[flex] : 0;
}

void poseFlexes(const mjModel& m, const mjData& d, const mjvOption& options, mjvScene& scene) {
  scene.flexvertopt = options.flags[mjVIS_FLEXVERT];
  scene.flexedgeopt = options.flags[mjVIS_FLEXEDGE];
  scene.flexfaceopt = options.flags[mjVIS_FLEXFACE];
  scene.flexskinopt = options.flags[mjVIS_FLEXSKIN];
  std::copy_n(d.flexvert_xpos, 3 * m.nflexvert, scene.flexvert);
  for (int flex : upTo(m.nflex)) {
    scene.flexfaceused[flex] = 0;
    if (m.flex_dim[flex] < 2) continue;
    Surface surface(m, d, flex, scene);
    const std::vector<int> materials = materialsOf(m, flex);
    for (int slice : upTo(std::ssize(materials))) {
      const int first = scene.flexfaceused[flex];
      if (materials.size() > 1) surface.keepTo(materials[slice]);
      if (scene.flexskinopt) {
        surface.addSkin();
      } else if (scene.flexfaceopt) {
        surface.addElements(options.flex_layer);
      }
      if (materials.size() > 1) giveFaces(scene, flex, slice, first);
    }
  }
}

void addFlexes(Builder& b) {
  const mjModel& m = b.m;
  if (!showsFlexes(b.options)) return;
  for (int flex : upTo(m.nflex)) {
    if (!inShownGroup(b.options.flexgroup, m.flex_group[flex])) continue;
    const std::vector<int> materials = materialsOf(m, flex);
    for (int slice : upTo(std::ssize(materials))) {
      const int material = materials[slice];
      const Color color = b.colorOf(material, m.flex_rgba + 4 * flex, mjCAT_DYNAMIC);
      mjvGeom& shape = b.add({mjOBJ_FLEX, flex}, mjGEOM_FLEX, {m.flex_radius[flex], 0.1, 0.1},
                             vectorAt(b.d.flexvert_xpos, m.flex_vertadr[flex]), Mat3d::identity(),
                             color, mjCAT_DYNAMIC);
      b.dress(shape, material);
      if (materials.size() > 1) shape.dataid = slice;
      if (slice == 0) b.name(shape, mjLABEL_FLEX);
      shape.texcoord = m.flex_texcoordadr[flex] >= 0;
      if (!shape.texcoord) shape.matid = shape.texid = -1;
      if (b.perturb.flexselect == flex) shape.emission += m.vis.global.glow;
    }
  }
}

}  // namespace supple::viewer
