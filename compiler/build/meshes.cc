// Reads each mesh, and works out its frame, mass, hull and tree.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <map>

#include "compiler/assets/cache.h"
#include "compiler/assets/face_tree.h"
#include "compiler/build/build.h"
#include "compiler/build/flexes.h"
#include "compiler/build/stopwatch.h"
#include "compiler/spec/pose.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

// Files give vertices to about a micrometer, which in a part of a few centimeters sets equal
// moments this far apart. An absolute threshold misses the principal axes of a mesh under a
// centimeter, and finds some in the rounding of a large one.
Sameness samenessOfMoments(const mjOption& option) {
  if (hasQuirk(option, quirk::kSmallMeshesKeepAxes)) return {.share = 0, .product = 1e-12};
  return {.share = hasQuirk(option, quirk::kRoundingTurnsMeshes) ? 1e-6 : 5e-5};
}

MeshReading readingOf(const Build& build, const Mesh& mesh, bool with_paint) {
  return {build.spec.option, build.files, with_paint, mesh.ros};
}

MeshData loadMesh(const Build& build, const Mesh& mesh, const File& file, MeshReading& reading) {
  if (mesh.plugin.active) {
    if (!mesh.file->empty() || !mesh.uservert->empty())
      fail("a plugin replaces both file and vertex");
    return meshFromPlugin(build, mesh);
  }
  if (!mesh.file->empty()) {
    if (!mesh.uservert->empty()) fail("file and vertex cannot both be given");
    return readMesh(file, *mesh.content_type, reading);
  }
  if (mesh.uservert->empty()) return {toVectors(*mesh.usernode, "usernode")};
  return {toPoints(*mesh.uservert),
          toPoints(*mesh.usernormal),
          *mesh.usertexcoord,
          toTriangles(*mesh.userface),
          toTriangles(*mesh.userfacenormal),
          toTriangles(*mesh.userfacetexcoord)};
}

// All that follows the shift by refpos and the turn by refquat.
Mat3d stretchOf(const Mesh& mesh) {
  const Mat3d own = diagonalMatrix(Vec3d::load(mesh.scale));
  return mesh.stretch.empty() ? own : Mat3d::load(mesh.stretch.data()) * own;
}

void applyReference(const Mesh& mesh, MeshData& data) {
  const double determinant = mesh.scale[0] * mesh.scale[1] * mesh.scale[2];
  if (determinant == 0 || !std::isfinite(determinant)) fail("scale must be finite and not zero");
  moveToAssetFrame(mesh, data.vertices);
  const Quatd turn = normalized(Quatd::load(mesh.refquat)).inverse();
  const Mat3d of_normals = inverseOf(stretchOf(mesh)).transposed();
  for (Vec3d& normal : data.normals) normal = normalized(of_normals * (turn * normal));
  if (determinant > 0) return;
  for (auto* triangles : {&data.faces, &data.face_normals, &data.face_texcoords}) {
    for (Triangle& triangle : *triangles)
      std::swap(triangle[1], triangle[2]);  // a mirror turns them inside out
  }
  for (Paint::Face& face : data.paint.faces) std::swap(face.corners[1], face.corners[2]);
}

// How the geoms of a mesh collide. Each needs more of it than the one before.
enum class Use { kNone, kHull, kSurface };

// Faces that lie in one plane have no hull. One more vertex, just behind them, gives them one.
std::optional<Vec3d> apexIfFlat(const MeshData& mesh) {
  constexpr double kDepth = 1e-5;  // of the size
  Bounds box;
  for (const Vec3d& vertex : mesh.vertices) box.include(vertex);
  Vec3d area{};
  Vec3d on_plane{};
  for (const auto& [a, b, c] : mesh.faces) {
    const Vec3d own =
        cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
    if (squaredNorm(own) <= squaredNorm(area)) continue;
    area = own;
    on_plane = (mesh.vertices[a] + mesh.vertices[b] + mesh.vertices[c]) / 3;
  }
  if (isZero(area)) return {};
  const Vec3d normal = area / norm(area);
  const double depth = kDepth * norm(box.half());
  const auto isInPlane = [&](const Vec3d& p) {
    return abs(dot(p - on_plane, normal)) < 0.1 * depth;
  };
  if (!std::ranges::all_of(mesh.vertices, isInPlane)) return {};
  return on_plane - normal * depth;
}

// It has no normal or texture coordinates.
void addVertex(MeshData& mesh, Vec3d vertex) {
  if (mesh.face_normals.empty() && !mesh.normals.empty()) mesh.face_normals = mesh.faces;
  if (mesh.face_texcoords.empty() && !mesh.texcoords.empty()) mesh.face_texcoords = mesh.faces;
  mesh.vertices.push_back(vertex);
}

// `auto` is exact wherever that has a meaning.
MassProperties massOf(const Build& build, const Mesh& mesh, const MeshPlan& plan, bool is_flat) {
  const Sameness same = samenessOfMoments(build.spec.option);
  if (mesh.inertia == mjMESH_INERTIA_CONVEX)
    return meshMass(plan.vertices, plan.hull, mesh.inertia, same);
  if (mesh.inertia != mjMESH_INERTIA_AUTO)
    return meshMass(plan.vertices, plan.faces, mesh.inertia, same);
  constexpr double kSheetThickness = 1e-3;  // m
  if (is_flat)
    return meshMass(plan.vertices, plan.faces, mjMESH_INERTIA_SHELL, same).scaled(kSheetThickness);
  const double volume = hasQuirk(build.spec.option, quirk::kHollowsHaveMass)
                            ? 0
                            : enclosedVolume(plan.vertices, plan.faces);
  if (abs(volume) > mjMINVAL) {
    std::vector<Triangle> outward = plan.faces;
    if (volume < 0) {
      for (Triangle& face : outward) std::swap(face[1], face[2]);
    }
    // Parts that are wound in opposite ways can give moments that no body has.
    const MassProperties exact = meshMass(plan.vertices, outward, mjMESH_INERTIA_EXACT, same);
    if (exact.moments.y + exact.moments.z > exact.moments.x) return exact;
  }
  return meshMass(plan.vertices, plan.faces, mjMESH_INERTIA_LEGACY, same);
}

MeshPlan prepareMesh(const Build& build, const Mesh& mesh, const File& file, Use use,
                     MeshReading& reading) {
  if (mesh.maxhullvert != -1 && mesh.maxhullvert < 4) fail("maxhullvert must be -1, or at least 4");
  Stopwatch watch(build.spec, mjCTIMER_MESH_LOAD);
  MeshPlan plan{loadMesh(build, mesh, file, reading)};
  checkMesh(plan, plan.faces.empty() ? 4 : 3);
  applyReference(mesh, plan);
  const bool needs_hull =
      use != Use::kNone || mesh.inertia == mjMESH_INERTIA_CONVEX || plan.faces.empty();
  const std::optional<Vec3d> apex = apexIfFlat(plan);
  if (plan.vertices.size() < 4 || (apex && needs_hull))
    addVertex(plan, apex.value_or(plan.vertices[0]));
  watch.switchTo(mjCTIMER_MESH_HULL);
  if (needs_hull) plan.hull = convexHull(plan.vertices, mesh.maxhullvert);
  if (plan.faces.empty()) plan.faces = plan.hull;
  watch.switchTo(mjCTIMER_MESH_POLYGON);
  if (plan.normals.empty()) computeNormals(plan, mesh.smoothnormal);

  watch.switchTo(mjCTIMER_MESH_INERTIA);
  plan.mass = massOf(build, mesh, plan, apex.has_value());
  // A plugin's mesh must stay where its distances are.
  if (!mesh.plugin.active) plan.frame = plan.mass.frame;
  if (!mesh.plugin.active || hasQuirk(build.spec.option, quirk::kPluginShapesLoseInertialFrame))
    plan.mass.frame = {};
  const Pose to_principal = plan.frame.inverse();
  for (Vec3d& vertex : plan.vertices) plan.bounds.include(vertex = to_principal * vertex);
  for (Vec3d& normal : plan.normals) normal = to_principal.quat * normal;
  watch.switchTo(mjCTIMER_MESH_POLYGON);
  plan.graph = graphOf(plan.hull);
  plan.polygons = mergeCoplanar(plan.vertices, plan.hull);
  if (use == Use::kSurface) plan.concavity = concavityOf(plan.vertices, plan.faces, plan.hull);

  watch.switchTo(mjCTIMER_MESH_BVH);
  plan.tree = treeOfFaces(plan.vertices, plan.faces, plan.concavity.surface >= mjSURFACE_SOLID);
  return plan;
}

size_t bytesOf(const MeshPlan& plan) {
  const auto sum = [](const auto&... lists) {
    return ((lists.capacity() * sizeof lists[0]) + ...);
  };
  size_t bytes = sum(plan.vertices, plan.normals, plan.texcoords, plan.faces, plan.face_normals,
                     plan.face_texcoords, plan.hull, plan.polygons, plan.tree,
                     plan.concavity.ridges, plan.concavity.face_ridges, plan.paint.faces,
                     plan.graph.entries, plan.graph.vertex_blocks, plan.graph.block_ids);
  for (const Image& image : plan.paint.images) bytes += sum(image.bytes);
  for (const Polygon& polygon : plan.polygons) bytes += sum(polygon.outline, polygon.vertices);
  return bytes;
}

// A plan, and what it was made from besides its key in the cache.
struct CachedMesh {
  bool isCurrent(const File& file, const MeshReading& reading) const {
    const auto endsAlike = [&](const CompanionSearch& s) { return reading.findsAgain(s); };
    return searches.empty() || (path == file.path && std::ranges::all_of(searches, endsAlike));
  }

  size_t bytes() const {
    size_t sum = sizeof *this + bytesOf(plan);
    for (const CompanionSearch& search : searches)
      sum += sizeof search + (search.found ? search.found->contents.size() : 0);
    return sum;
  }

  MeshPlan plan;
  std::filesystem::path path;
  std::vector<CompanionSearch> searches;
};

// The numbers that a mesh gives in place of a file.
std::string bytesOfLists(const Mesh& mesh) {
  std::string bytes;
  const auto append = [&](const auto* list) {
    bytes += fmt::format("{}:", list->size());
    if (list->empty()) return;
    bytes.append(reinterpret_cast<const char*>(list->data()), std::span(*list).size_bytes());
  };
  for (const auto* list : {mesh.uservert, mesh.usernormal, mesh.usertexcoord}) append(list);
  for (const auto* list : {mesh.userface, mesh.userfacenormal, mesh.userfacetexcoord}) append(list);
  return bytes;
}

// The recipe lists all the settings that prepareMesh reads. A mesh that gave a warning is not
// kept, so that it gives it each time.
std::shared_ptr<const MeshPlan> cachedMesh(const Build& build, const Mesh& mesh, Use use,
                                           bool with_paint) {
  MeshReading reading = readingOf(build, mesh, with_paint);
  const bool has_file = !mesh.file->empty(), has_lists = !mesh.uservert->empty();
  if (mesh.plugin.active || has_file == has_lists)
    return std::make_shared<const MeshPlan>(prepareMesh(build, mesh, {}, use, reading));
  const File file = has_file ? build.readAsset(mesh, *mesh.file) : File{{}, bytesOfLists(mesh)};
  const std::string recipe = fmt::format(
      "mesh {} {} {} {} {} {} {} {} {} {} {} {} {}/{}", has_file, fmt::join(mesh.refpos, " "),
      fmt::join(mesh.refquat, " "), fmt::join(mesh.scale, " "), fmt::join(mesh.stretch, " "),
      mesh.maxhullvert, int{mesh.inertia}, mesh.smoothnormal, static_cast<int>(use), with_paint,
      mesh.ros, build.spec.option.compat, file.path.extension().string(), *mesh.content_type);
  const AssetCache::Key key{recipe, file.contents};
  AssetCache& cache = AssetCache::shared();
  auto entry = std::static_pointer_cast<const CachedMesh>(cache.find(key));
  if (!entry || !entry->isCurrent(file, reading)) {
    MeshPlan plan = prepareMesh(build, mesh, file, use, reading);
    static std::atomic<uint64_t> plans_made;
    if (!reading.has_warned) plan.serial = ++plans_made;
    entry = std::make_shared<const CachedMesh>(
        CachedMesh{std::move(plan), file.path, std::move(reading.searches)});
    if (!reading.has_warned) cache.add(key, entry, entry->bytes());
  }
  return {entry, &entry->plan};
}

}  // namespace

void moveToAssetFrame(const Mesh& mesh, std::span<Vec3d> points) {
  const Quatd turn = normalized(Quatd::load(mesh.refquat)).inverse();
  const Mat3d stretch = stretchOf(mesh);
  for (Vec3d& point : points) point = stretch * (turn * (point - Vec3d::load(mesh.refpos)));
}

MeshData surfaceOf(const Build& build, const Mesh& mesh) {
  if (mesh.plugin.active)
    fail("the mesh '{}' comes from a plugin, which cannot be used here", mesh.name);
  MeshReading reading = readingOf(build, mesh, false);
  MeshData data = loadMesh(
      build, mesh, mesh.file->empty() ? File() : build.readAsset(mesh, *mesh.file), reading);
  checkMesh(data, 3);
  applyReference(mesh, data);
  if (data.faces.empty()) data.faces = convexHull(data.vertices, mesh.maxhullvert);
  return data;
}

bool showsPaint(const Geom& geom, const Mesh& mesh) {
  if (!hasMeshShape(geom.type) || !geom.material->empty() || !mesh.material->empty() ||
      geom.owner->compiler.discardvisual)
    return false;
  return mesh.ros || std::equal(geom.rgba, geom.rgba + 3, initialValues<mjsGeom>().rgba);
}

void prepareMeshes(Build& build) {
  const Stopwatch assets(build.spec, mjCTIMER_ASSETS);
  std::set<std::string> paired;
  for (const Pair* pair : build.all<Pair>()) paired.insert({*pair->geomname1, *pair->geomname2});
  std::map<std::string, Use> uses;
  const auto need = [&](const std::string& mesh, Use use) {
    uses[mesh] = std::max(uses[mesh], use);
  };
  const bool only_hulls = hasQuirk(build.spec.option, quirk::kMeshesAreHulls);
  for (const Geom* geom : build.all<Geom>()) {
    if (hasMeshShape(geom->type) &&
        (geom->contype || geom->conaffinity || paired.contains(geom->name))) {
      need(*geom->meshname, only_hulls && geom->type == mjGEOM_MESH ? Use::kHull : Use::kSurface);
    }
  }
  std::map<std::string, const Mesh*> by_name;
  for (const Mesh* mesh : build.all<Mesh>()) by_name[mesh->name] = mesh;
  std::set<const Mesh*> painted;
  for (const Geom* geom : build.all<Geom>()) {
    const auto mesh = by_name.find(*geom->meshname);
    if (mesh != by_name.end() && showsPaint(*geom, *mesh->second)) painted.insert(mesh->second);
  }
  for (const Site* site : build.all<Site>()) {
    if (site->type == mjGEOM_MESH) need(*site->meshname, Use::kHull);
  }
  build.each<Mesh>([&](Mesh& mesh) {
    if (mesh.needhull) need(mesh.name, Use::kHull);
    const bool is_hull = mesh.convex || mesh.maxhullvert != -1;
    build.meshes[&mesh] =
        cachedMesh(build, mesh, std::min(uses[mesh.name], is_hull ? Use::kHull : Use::kSurface),
                   painted.contains(&mesh));
  });
}

}  // namespace supple
