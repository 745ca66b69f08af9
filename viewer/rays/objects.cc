#include "viewer/rays/objects.h"

#include <algorithm>

#include "engine/base/error.h"
#include "viewer/rays/conversions.h"
#include "viewer/scene/color.h"

namespace supple::viewer {
namespace {

using camera::Object;

constexpr double kLeastSize = 1e-9;  // in place of zero, as a divisor
constexpr float kOpaque = 0.995F;

Vec3d inverseOf(const Vec3d& size) {
  return {1 / max(size.x, kLeastSize), 1 / max(size.y, kLeastSize), 1 / max(size.z, kLeastSize)};
}

void place(Object& object, const Vec3d& pos, const Mat3d& axes, const Vec3d& size = {1, 1, 1}) {
  object.pos = pos;
  for (int i : upTo(3)) {
    object.to_local[i] = axes.column(i) * inverseOf(size)[i];
    object.to_world[i] = scale(axes[i], size);
  }
}

// A plane's uv is its x and y. Other shapes that have no coordinates of their own use those too.
std::array<float, 4> flatMapping(const mjvGeom& geom, const float* repeats, bool uniform) {
  const bool deforms = geom.type == mjGEOM_FLEX || geom.type == mjGEOM_SKIN;
  const bool is_plane = geom.type == mjGEOM_PLANE;
  const bool is_asset =
      geom.type == mjGEOM_MESH || geom.type == mjGEOM_SDF || geom.type == mjGEOM_HFIELD;
  const bool projected = is_plane || ((is_asset || deforms) && !geom.texcoord);
  std::array<float, 4> mapping{};
  for (int i : upTo(2)) {
    const float size = geom.size[i] > 0 ? geom.size[i] : 1;
    const float repeat = (repeats[i] > 0 ? repeats[i] : 1) * (uniform && !deforms ? size : 1);
    mapping[i] = repeat;
    if (!projected) continue;
    // The image starts at the edge of a plane that has one. Otherwise its middle is at the origin.
    mapping[i] *= (i == 0 ? 0.5F : -0.5F) / size;
    mapping[2 + i] = is_plane && geom.size[i] > 0 ? repeat / 2 : -0.5F;
  }
  return mapping;
}

// From a point in the object's frame to the direction into a cube.
Vec3d cubeMapping(const mjvGeom& geom, const Object& object, bool uniform) {
  const Vec3d size = vectorAt(geom.size);
  if (object.mesh) return uniform && largest(size) > 0 ? size : Vec3d{1, 1, 1};
  if (geom.type == mjGEOM_CAPSULE)
    return uniform ? size / size.x : inverseOf({size.x, size.x, size.x + size.z});
  if (geom.type == mjGEOM_PLANE) return {1, 1, 0};
  return uniform ? Vec3d{1, 1, 1} : inverseOf(size);
}

}  // namespace

// Makes those of one picture.
class ObjectMaker::Page {
 public:
  Page(ObjectMaker& maker, const mjModel& m, const mjvScene& scene, const View& view,
       const camera::Film& film, std::vector<Object>& objects)
      : maker_(maker), m_(m), scene_(scene), view_(view), film_(film), objects_(objects) {}

  void add(const mjvGeom& geom) {
    if (geom.rgba[3] <= 0 || (geom.segid < 0 && !film_.rgb)) return;
    const Vec3d pos = vectorAt(geom.pos);
    const Mat3d axes = matrixAt(geom.mat);
    switch (geom.type) {
      case mjGEOM_PLANE:
      case mjGEOM_SPHERE:
      case mjGEOM_ELLIPSOID:
      case mjGEOM_BOX: addPrimitive(geom, geom.type, pos, axes, vectorAt(geom.size)); break;
      case mjGEOM_CAPSULE:
      case mjGEOM_CYLINDER:
        addPrimitive(geom, geom.type, pos, axes, {geom.size[0], geom.size[2], 0});
        break;
      case mjGEOM_HFIELD:
        if (geom.dataid >= 0) addMesh(geom, asset(AssetKind::kHeightField, geom.dataid).mesh);
        break;
      case mjGEOM_MESH:
      case mjGEOM_SDF:
        if (geom.dataid >= 0) addModelMesh(geom);
        break;
      case mjGEOM_FLEX: addFlex(geom); break;
      case mjGEOM_SKIN: addSkin(geom); break;
      case mjGEOM_ARROW: addMarker(geom, Primitive::kArrow); break;
      case mjGEOM_ARROW1: addMarker(geom, Primitive::kPin); break;
      case mjGEOM_ARROW2: addMarker(geom, Primitive::kDoubleArrow); break;
      case mjGEOM_TRIANGLE: addMarker(geom, Primitive::kTriangle); break;
      case mjGEOM_DISC: addDisc(geom); break;
      case mjGEOM_LINE: addLine(geom, pos, axes.column(2) * geom.size[2], geom.size[0]); break;
      case mjGEOM_LINEBOX: addLineBox(geom); break;
      default: break;  // a label
    }
  }

 private:
  const RayAsset& asset(AssetKind kind, int id) { return maker_.assets_.get(m_, kind, id); }

  const camera::Texture* texture(AssetKind kind, int id) {
    if (id < 0 || !film_.rgb) return nullptr;
    const std::optional<camera::Texture>& found = asset(kind, id).texture;
    return found ? &*found : nullptr;
  }

  const camera::Mesh& passingMesh(const Shape& shape) {
    if (passing_ == maker_.passing_meshes_.size()) maker_.passing_meshes_.emplace_back();
    camera::Mesh& mesh = maker_.passing_meshes_[passing_++];
    setMesh(shape, mesh);
    return mesh;
  }

  // With the geom's material, but not its place.
  Object& addObject(const mjvGeom& geom, int type, const camera::Mesh* mesh) {
    Object& object = objects_.emplace_back(Object{
        .mesh = mesh,
        .type = type,
        .color = colorAt(geom.rgba),
        .emission = geom.emission,
        .specular = geom.specular,
        .shininess = geom.shininess,
        .reflectance = geom.reflectance,
        .blended = geom.rgba[3] < kOpaque,
        .two_sided = type == mjGEOM_TRIANGLE || type == mjGEOM_DISC,
        .casts_shadow = geom.castshadow && geom.category != mjCAT_DECOR && geom.rgba[3] >= 0.5F,
        .label = {geom.segid < 0 ? -1 : geom.objid, geom.segid < 0 ? -1 : geom.objtype}});
    const bool by_material = geom.texid < 0 && geom.matid >= 0 && geom.matid < m_.nmat;
    const int id = by_material ? m_.mat_texid[geom.matid * mjNTEXROLE + mjTEXROLE_RGB] : geom.texid;
    object.texture = id < m_.ntex ? texture(AssetKind::kTexture, id) : nullptr;
    if (!object.texture) return object;
    const bool uniform = by_material ? m_.mat_texuniform[geom.matid] : geom.texuniform != 0;
    if (object.texture->cube) {
      cubeMapping(geom, object, uniform).store(object.mapping.data());
    } else {
      const float* repeats =
          by_material ? m_.mat_texrepeat + int64_t{2} * geom.matid : geom.texrepeat;
      object.mapping = flatMapping(geom, repeats, uniform);
    }
    return object;
  }

  Object& addPrimitive(const mjvGeom& geom, int type, const Vec3d& pos, const Mat3d& axes,
                       const Vec3d& size) {
    Object& object = addObject(geom, type, nullptr);
    place(object, pos, axes);
    object.size = size;
    return object;
  }

  Object& addCapsule(const mjvGeom& geom, const Vec3d& from, const Vec3d& span, double radius) {
    Object& object = addPrimitive(geom, mjGEOM_CAPSULE, from + span * 0.5, zAxisTo(span).matrix(),
                                  {radius, norm(span) / 2, 0});
    object.texture = nullptr;
    return object;
  }

  Object& addMesh(const mjvGeom& geom, const camera::Mesh& mesh, const Vec3d& size = {1, 1, 1}) {
    Object& object = addObject(geom, geom.type, &mesh);
    place(object, vectorAt(geom.pos), matrixAt(geom.mat), size);
    return object;
  }

  void addMarker(const mjvGeom& geom, Primitive kind) {
    const double height = kind == Primitive::kTriangle ? 1 : geom.size[2];
    addMesh(geom, maker_.assets_.primitive(kind), {geom.size[0], geom.size[1], height});
  }

  void addDisc(const mjvGeom& geom) {
    const float radius = geom.size[0];
    const double hole = std::clamp(geom.size[1] / max(radius, kLeastSize), 0.0, 1.0);
    addMesh(geom, passingMesh(discShape(hole)), {radius, radius, radius});
  }

  // It is so many pixels wide at its middle.
  void addLine(const mjvGeom& geom, const Vec3d& from, const Vec3d& span, double pixels) {
    const double pixel = view_.heightAt(from + span * 0.5) / film_.height;
    Object& line = addCapsule(geom, from, span, max(pixels, 1.0) * pixel / 2);
    line.unlit = true;
    line.casts_shadow = false;
  }

  void addLineBox(const mjvGeom& geom) {
    const Shape edges = primitiveShape(Primitive::kLineBox, {});
    const auto end = [&](int i) {
      const Vec3d local = scale(vectorAt(edges.vertices[i].position), vectorAt(geom.size));
      return vectorAt(geom.pos) + matrixAt(geom.mat) * local;
    };
    for (int i = 0; i < std::ssize(edges.vertices); i += 2)
      addLine(geom, end(i), end(i + 1) - end(i), m_.vis.global.linewidth);
  }

  // A geom with no material, and the built-in gray, shows the colors of its mesh's file.
  void addModelMesh(const mjvGeom& geom) {
    const int id = geom.dataid / 2;
    checkId(id, m_.nmesh, "mesh");
    const bool is_hull = geom.dataid % 2 != 0;
    const bool is_plain =
        geom.matid < 0 && geom.texid < 0 && std::count(geom.rgba, geom.rgba + 3, 0.5F) == 3;
    if (is_hull || !is_plain || m_.mesh_paintadr[id] < 0) {
      addMesh(geom, asset(is_hull ? AssetKind::kHull : AssetKind::kMesh, id).mesh);
      return;
    }
    for (const PaintedPart& part : asset(AssetKind::kPaintedMesh, id).parts) {
      Object& object = addMesh(geom, part.mesh);
      object.color = withOpacity(kWhite, geom.rgba[3]);
      object.texture = texture(AssetKind::kMeshImage, part.image);
      object.mapping = {1, 1, 0, 0};
      object.tinted = true;
    }
  }

  // Its vertices are in the world's frame.
  void addSurface(const mjvGeom& geom, const Shape& shape) {
    place(addObject(geom, geom.type, &passingMesh(shape)), {}, Mat3d::identity());
  }

  void addSkin(const mjvGeom& geom) {
    const int skin = geom.objid;
    checkId(skin, std::min<int64_t>(scene_.nskin, m_.nskin), "skin");
    if (scene_.skinvertnum[skin] != m_.skin_vertnum[skin])
      fail("the scene was made for a model with other skins");
    Shape shape = skinShape(m_, skin);
    for (int64_t row = scene_.skinvertadr[skin]; Vertex & vertex : shape.vertices) {
      vectorAt(scene_.skinvert, row).store(vertex.position);
      vectorAt(scene_.skinnormal, row++).store(vertex.normal);
    }
    addSurface(geom, shape);
  }

  void addFlex(const mjvGeom& geom) {
    const int flex = geom.objid;
    checkId(flex, scene_.nflex, "flex");
    if (const int used = scene_.flexfaceused[flex]; used > 0) {
      // The geom for one of several materials has its first face and its count of faces as sizes.
      const auto within = [](float count, int most) {
        return count > 0 ? static_cast<int>(min(count, most)) : 0;
      };
      const int first = geom.dataid < 0 ? 0 : within(geom.size[1], used);
      const int count = geom.dataid < 0 ? used : within(geom.size[2], used - first);
      addSurface(geom, flexShape(scene_, scene_.flexfaceadr[flex] + first, count));
      if (scene_.flexskinopt) return;
    }
    if (geom.dataid <= 0) addFlexFrame(geom);
  }

  // Its vertices and its edges. A cable has no faces, so those are its skin.
  void addFlexFrame(const mjvGeom& geom) {
    const int flex = geom.objid;
    const float* points = scene_.flexvert + int64_t{3} * scene_.flexvertadr[flex];
    if (scene_.flexvertopt) {
      for (int vertex : upTo(scene_.flexvertnum[flex]))
        addCapsule(geom, vectorAt(points, vertex), {}, geom.size[0]);
    }
    if (!scene_.flexedgeopt && !scene_.flexskinopt) return;
    for (int64_t edge : run(scene_.flexedgeadr[flex], scene_.flexedgenum[flex])) {
      const Vec3d from = vectorAt(points, scene_.flexedge[2 * edge]);
      addCapsule(geom, from, vectorAt(points, scene_.flexedge[2 * edge + 1]) - from, geom.size[0]);
    }
  }

  ObjectMaker& maker_;
  const mjModel& m_;
  const mjvScene& scene_;
  const View& view_;
  const camera::Film& film_;
  std::vector<Object>& objects_;
  size_t passing_ = 0;
};

void ObjectMaker::make(const mjModel& m, const mjvScene& scene, const View& view,
                       const camera::Film& film, std::vector<Object>& objects) {
  assets_.turnPage();
  objects.clear();
  Page page(*this, m, scene, view, film, objects);
  for (int i : upTo(std::min(scene.ngeom, scene.maxgeom))) page.add(scene.geoms[i]);
}

}  // namespace supple::viewer
