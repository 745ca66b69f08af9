#include "viewer/render/draw_list.h"

#include <algorithm>

#include "engine/base/error.h"

namespace supple::viewer {
namespace {

constexpr double kCoarsePixels = 6;                 // radius below which facets cannot be seen
constexpr float kOpacityFromBehind = 0.3f;          // of a plane
constexpr int kMostCells = mjMAXPLANEGRID / 2 - 1;  // from the middle of a plane to its edge

struct Item {
  Style style;
  Instance instance;
  float distance;
  bool is_plane = false;
};

std::optional<Primitive> primitiveOf(int type) {
  switch (type) {
    case mjGEOM_PLANE: return Primitive::kPlane;
    case mjGEOM_SPHERE:
    case mjGEOM_ELLIPSOID: return Primitive::kSphere;
    case mjGEOM_CAPSULE: return Primitive::kCapsule;
    case mjGEOM_CYLINDER: return Primitive::kCylinder;
    case mjGEOM_BOX: return Primitive::kBox;
    case mjGEOM_ARROW: return Primitive::kArrow;
    case mjGEOM_ARROW1: return Primitive::kPin;
    case mjGEOM_ARROW2: return Primitive::kDoubleArrow;
    case mjGEOM_LINE: return Primitive::kLine;
    case mjGEOM_LINEBOX: return Primitive::kLineBox;
    case mjGEOM_TRIANGLE: return Primitive::kTriangle;
    default: return std::nullopt;
  }
}

void place(Instance& instance, const Vec3d& pos, const Mat3d& axes, const Vec3d& scale) {
  for (int row : upTo(3)) {
    axes[row].store(instance.placement[row]);
    instance.placement[row][3] = pos[row];
  }
  // Normals are divided by the scale.
  max(scale, Vec3d{1e-9, 1e-9, 1e-9}).store(instance.scale);
}

Color idColor(int segid) {
  const auto byte = [&](int shift) { return ((segid + 1) >> shift & 0xFF) / 255.0f; };
  return {byte(0), byte(8), byte(16), 1};
}

void appendBatches(const std::vector<Item>& items, std::vector<Instance>& instances,
                   std::vector<Batch>& batches) {
  for (const Item& item : items) {
    if (batches.empty() || batches.back().style.key() != item.style.key())
      batches.push_back({item.style, int(instances.size()), 0});
    batches.back().count++;
    instances.push_back(item.instance);
  }
}

class Sorter {
 public:
  Sorter(mjvScene& scene, const View& view, int viewport_height, float line_width,
         Lighting lighting, Assets& assets)
      : scene_(scene),
        view_(view),
        viewport_height_(viewport_height),
        line_width_(line_width),
        assets_(assets),
        segmenting_(scene.flags[mjRND_SEGMENT]),
        unlit_(segmenting_ || scene.flags[mjRND_DEPTH]),
        lit_at_vertices_(lighting == Lighting::kAtVertices && !unlit_) {}

  void add(mjvGeom& geom) {
    geom.camdist = norm(vectorAt(geom.pos) - view_.eye) - geom.modelrbound;
    geom.transparent =
        geom.rgba[3] < 0.995f || (geom.type == mjGEOM_PLANE && surfaceOf(geom)(view_.eye) < 0);
    if (segmenting_ ? geom.segid < 0 : geom.rgba[3] <= 0) return;
    switch (geom.type) {
      case mjGEOM_PLANE: return addPlane(geom);
      case mjGEOM_HFIELD: return addMesh(geom, assets_.heightField(geom.dataid));
      case mjGEOM_MESH:
      case mjGEOM_SDF:
        if (geom.dataid >= 0 && !addPainted(geom)) addMesh(geom, assets_.mesh(geom.dataid));
        return;
      case mjGEOM_SKIN: return addMesh(geom, assets_.skin(scene_, geom.objid));
      case mjGEOM_FLEX: return addFlex(geom);
      case mjGEOM_DISC: return addDisc(geom);
      default:
        if (const auto kind = primitiveOf(geom.type))
          addPrimitive(geom, *kind, vectorAt(geom.pos), matrixAt(geom.mat), vectorAt(geom.size));
    }
  }

  DrawList finish() {
    std::ranges::stable_sort(opaque_, {}, [](const Item& item) { return item.style.key(); });
    // Planes hide nothing, so drawing them last saves shading what is hidden.
    std::stable_partition(opaque_.begin(), opaque_.end(),
                          [](const Item& item) { return !item.is_plane; });
    std::ranges::stable_sort(blended_, std::greater(), &Item::distance);
    appendBatches(opaque_, list_.instances, list_.opaque);
    appendBatches(blended_, list_.instances, list_.blended);
    return std::move(list_);
  }

 private:
  const Mesh& planeMesh() const { return assets_.primitive(Primitive::kPlane, Detail::kRound); }

  // A plane itself, or the top of a box.
  static Plane surfaceOf(const mjvGeom& geom) {
    const Vec3d normal = matrixAt(geom.mat).column(2);
    return Plane::through(
        vectorAt(geom.pos) + normal * (geom.type == mjGEOM_BOX ? geom.size[2] : 0), normal);
  }

  // With the geom's color and texture. `span` gives the texture's mapping for one repeat.
  Item dressed(const mjvGeom& geom, const Mesh& mesh, std::array<double, 4> span,
               const Vec3d& cube_scale) const {
    Item item{{.mesh = &mesh,
               .finish = unlit_ || mesh.lines ? Finish::kUnlit : Finish::kPlain,
               .two_sided = geom.type == mjGEOM_TRIANGLE || geom.type == mjGEOM_DISC,
               .casts_shadow = geom.castshadow && !mesh.lines && geom.type != mjGEOM_PLANE &&
                               geom.category != mjCAT_DECOR && geom.rgba[3] >= 0.5f},
              {.color = colorAt(geom.rgba),
               .emission = geom.emission,
               .specular = geom.specular,
               .shininess = geom.shininess},
              geom.camdist};
    if (mesh.lines)
      item.style.line_width = std::max(geom.type == mjGEOM_LINE ? geom.size[0] : line_width_, 1.0f);
    if (segmenting_)
      item.instance.color =
          scene_.flags[mjRND_IDCOLOR] ? idColor(geom.segid) : distinctColor(geom.segid);

    const Pattern pattern = assets_.patternOf(geom);
    if (pattern.texture < 0 || item.style.finish == Finish::kUnlit) return item;
    const Texture& texture = assets_.textures()[pattern.texture];
    item.style.texture = texture.name;
    item.style.finish = texture.cube ? Finish::kCubeTexture : Finish::kFlatTexture;
    if (texture.cube) {
      (pattern.uniform && largest(vectorAt(geom.size)) > 0 ? vectorAt(geom.size) : cube_scale)
          .store(item.instance.mapping);
      return item;
    }
    // Where nothing marks the edges of the texture, its middle lies at the origin.
    const bool projected = !geom.texcoord && !primitiveOf(geom.type) && geom.type != mjGEOM_DISC,
               plane = geom.type == mjGEOM_PLANE;
    const bool centered[] = {projected || (plane && geom.size[0] <= 0),
                             projected || (plane && geom.size[1] <= 0)};
    const bool sized = geom.type != mjGEOM_FLEX && geom.type != mjGEOM_SKIN;
    for (int i : upTo(2)) {
      const double repeat = (pattern.repeat[i] > 0 ? pattern.repeat[i] : 1) *
                            (pattern.uniform && sized && geom.size[i] > 0 ? geom.size[i] : 1);
      item.instance.mapping[i] = span[i] * repeat;
      item.instance.mapping[2 + i] = span[2 + i] * repeat - (centered[i] ? 0.5 : 0);
    }
    return item;
  }

  void file(const mjvGeom& geom, const Item& item) {
    const Instance& instance = item.instance;
    if (item.style.casts_shadow) {
      const Vec3d size = vectorAt(instance.scale), middle = scale(item.style.mesh->center, size);
      Sphere bound{{}, norm(scale(item.style.mesh->half, size)) + instance.stretch * size.z};
      for (int i : upTo(3))
        bound.center[i] = dot(vectorAt(instance.placement[i]), middle) + instance.placement[i][3];
      if (std::isfinite(bound.radius + norm(bound.center))) list_.casters.push_back(bound);
    }
    if (geom.transparent && !unlit_) {
      if (!std::isnan(item.distance)) blended_.push_back(item);
    } else if (!takeAsMirror(geom, item)) {
      opaque_.push_back(item);
    }
  }

  bool takeAsMirror(const mjvGeom& geom, const Item& item) {
    if (list_.mirror || unlit_ || !scene_.flags[mjRND_REFLECTION] ||
        scene_.flags[mjRND_WIREFRAME] || !(geom.reflectance > 0) ||
        (geom.type != mjGEOM_PLANE && geom.type != mjGEOM_BOX) || surfaceOf(geom)(view_.eye) <= 0)
      return false;
    Instance face = item.instance;
    if (geom.type == mjGEOM_BOX) {
      const Mat3d axes = matrixAt(geom.mat);
      place(face, vectorAt(geom.pos) + axes.column(2) * geom.size[2], axes, vectorAt(geom.size));
    }
    const int first = list_.instances.size();
    list_.instances.insert(list_.instances.end(), {face, item.instance});
    list_.mirror = {surfaceOf(geom),
                    std::min(geom.reflectance, 1.0f),
                    {{&planeMesh(), Finish::kUnlit}, first, 1},
                    {item.style, first + 1, 1}};
    return true;
  }

  void addPrimitive(const mjvGeom& geom, Primitive kind, const Vec3d& pos, const Mat3d& axes,
                    Vec3d size) {
    double stretch = 0;
    if (kind == Primitive::kCapsule) {
      stretch = size.z / max(size.x, 1e-9);
      size.z = size.x;
    }
    double radius = kind == Primitive::kSphere ? largest(size) : max(size.x, size.y);
    // Light varies along a long shape, however thin it is.
    if (lit_at_vertices_) radius = max(radius, size.z * (1 + stretch));
    const bool coarse =
        !unlit_ &&
        radius * viewport_height_ <
            kCoarsePixels * view_.heightAt(pos - view_.forward * (stretch * size.z + size.z));
    const Detail fine = lit_at_vertices_ ? Detail::kCutAllOver : Detail::kRound;
    Item item = dressed(geom, assets_.primitive(kind, coarse ? Detail::kCoarse : fine),
                        {1, 1, 0, 0}, {1, 1, 1 / (1 + stretch)});
    place(item.instance, pos, axes, size);
    item.instance.stretch = stretch;
    file(geom, item);
  }

  // Along an axis with no size, a plane is drawn out to the far clipping distance around the eye.
  void addPlane(const mjvGeom& geom) {
    const Mat3d axes = matrixAt(geom.mat);
    const Vec3d eye = axes.toLocal(view_.eye - vectorAt(geom.pos));
    if (eye.z < 0 && unlit_ && scene_.flags[mjRND_CULL_FACE]) return;
    Vec3d size{geom.size[0], geom.size[1], 1}, shift{};
    std::array<double, 4> span{0.5, -0.5, 0.5, 0.5};
    std::array<PlaneCells, 2> cells;
    for (int i : upTo(2)) {
      if (size[i] > 0) {
        cells[i].width = max(2 * geom.size[2] / size[i], 1.0 / kMostCells);
        if (!std::isfinite(cells[i].width)) cells[i].width = 1;
        continue;
      }
      // MuJoCo's grid reaches a little past the far plane, and follows the eye two steps at a time.
      const double reach = 1.05 * view_.far, repeat = assets_.patternOf(geom).repeat[i];
      const double step = geom.matid >= 0 && repeat > 0 ? 2 / repeat : reach / kMostCells;
      size[i] = 2 * view_.far + step;
      cells[i] = {(reach + step) / (kMostCells + 1) / size[i], true};
      shift[i] = 2 * step * std::round(eye[i] / (2 * step));
      span[2 + i] = span[i] * shift[i];
      span[i] *= size[i];
    }
    const Mesh& mesh = lit_at_vertices_ ? assets_.griddedPlane(planes_++, cells) : planeMesh();
    Item item = dressed(geom, mesh, span, size);
    item.is_plane = true;
    place(item.instance, vectorAt(geom.pos) + axes * shift, axes, size);
    if (eye.z < 0) {
      item.style.two_sided = true;
      if (!unlit_) item.instance.color[3] *= kOpacityFromBehind;
    } else if (geom.size[0] <= 0 && geom.size[1] <= 0 && !list_.ground) {
      list_.ground = surfaceOf(geom);
      item.instance.hazy = 1;
    }
    item.distance = eye.z < 0 ? 0 : view_.far;
    file(geom, item);
  }

  // Each side is lit as the front.
  void addDisc(const mjvGeom& geom) {
    Mat3d axes = matrixAt(geom.mat);
    if (dot(axes.column(2), view_.eye - vectorAt(geom.pos)) < 0)
      axes = Mat3d::fromColumns(axes.column(0), -axes.column(1), -axes.column(2));
    Item item = dressed(geom, assets_.disc(geom.size[1] / geom.size[0]), {1, 1, 0, 0}, {1, 1, 1});
    place(item.instance, vectorAt(geom.pos), axes, Vec3d{1, 1, 1} * double{geom.size[0]});
    file(geom, item);
  }

  void addMesh(const mjvGeom& geom, const Mesh& mesh) {
    const bool in_world = geom.type == mjGEOM_FLEX || geom.type == mjGEOM_SKIN;
    const std::array<double, 4> projected{0.5 / max(geom.size[0], 1e-9),
                                          -0.5 / max(geom.size[1], 1e-9), 0, 0};
    Item item = dressed(geom, mesh, geom.texcoord ? std::array<double, 4>{1, 1, 0, 0} : projected,
                        {1, 1, 1});
    place(item.instance, in_world ? Vec3d{} : vectorAt(geom.pos),
          in_world ? Mat3d::identity() : matrixAt(geom.mat), {1, 1, 1});
    file(geom, item);
  }

  // A geom with no material, and the built-in gray, shows the colors of its mesh's file.
  bool addPainted(const mjvGeom& geom) {
    const bool is_hull = geom.dataid % 2 != 0;
    if (unlit_ || is_hull || geom.matid >= 0 || geom.texid >= 0 ||
        std::count(geom.rgba, geom.rgba + 3, 0.5f) != 3)
      return false;
    const std::map<GLuint, Mesh>& parts = assets_.paintedParts(geom.dataid / 2);
    for (const auto& [texture, mesh] : parts) {
      Item item = dressed(geom, mesh, {}, {});
      item.style.texture = texture;
      item.style.finish = Finish::kPainted;
      item.instance.color = {1, 1, 1, geom.rgba[3]};
      std::fill_n(item.instance.mapping, 2, 1.0f);
      place(item.instance, vectorAt(geom.pos), matrixAt(geom.mat), {1, 1, 1});
      file(geom, item);
    }
    return !parts.empty();
  }

  void addFlex(const mjvGeom& geom) {
    const int flex = geom.objid;
    checkId(flex, scene_.nflex, "flex");
    if (scene_.flexfaceused[flex] > 0) {
      addMesh(geom, assets_.flex(scene_, geom));
      if (scene_.flexskinopt) return;
    }
    if (geom.dataid > 0) return;  // vertices and edges have the first material
    mjvGeom plain = geom;
    plain.texid = plain.matid = -1;
    const double radius = geom.size[0];
    const auto point = [&](int vertex) {
      return vectorAt(scene_.flexvert, scene_.flexvertadr[flex] + vertex);
    };
    if (scene_.flexvertopt) {
      for (int vertex : upTo(scene_.flexvertnum[flex])) {
        addPrimitive(plain, Primitive::kSphere, point(vertex), Mat3d::identity(),
                     {radius, radius, radius});
      }
    }
    // A cable has no faces, so its edges are its skin.
    if (!scene_.flexedgeopt && !scene_.flexskinopt) return;
    for (int edge : run(scene_.flexedgeadr[flex], scene_.flexedgenum[flex])) {
      const Vec3d from = point(scene_.flexedge[2 * edge]),
                  span = point(scene_.flexedge[2 * edge + 1]) - from;
      addPrimitive(plain, Primitive::kCapsule, from + span * 0.5, zAxisTo(span).matrix(),
                   {radius, radius, norm(span) / 2});
    }
  }

  const mjvScene& scene_;
  const View& view_;
  int viewport_height_;
  float line_width_;
  Assets& assets_;
  bool segmenting_, unlit_, lit_at_vertices_;
  int planes_ = 0;
  std::vector<Item> opaque_, blended_;
  DrawList list_;
};

}  // namespace

DrawList makeDrawList(mjvScene& scene, const View& view, int viewport_height, float line_width,
                      Lighting lighting, Assets& assets) {
  Sorter sorter(scene, view, viewport_height, line_width, lighting, assets);
  int* order_end = scene.geomorder;
  for (int i : upTo(scene.ngeom)) {
    sorter.add(scene.geoms[i]);
    if (scene.geoms[i].transparent && !std::isnan(scene.geoms[i].camdist)) *order_end++ = i;
  }
  std::ranges::sort(scene.geomorder, order_end, std::greater(),
                    [&](int i) { return scene.geoms[i].camdist; });
  return sorter.finish();
}

}  // namespace supple::viewer
