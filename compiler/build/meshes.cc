#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/assets/cache.h"
#include "compiler/build/build.h"
#include "compiler/build/flexes.h"
#include "compiler/build/stopwatch.h"
#include "compiler/spec/pose.h"
#include "engine/collision/shape/hull.h"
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

MeshData loadMesh(const Build& build, const Mesh& mesh, const File& file) {
  if (mesh.plugin.active) {
    if (!mesh.file->empty() || !mesh.uservert->empty())
      fail("a plugin replaces both file and vertex");
    return meshFromPlugin(build, mesh);
  }
  if (!mesh.file->empty()) {
    if (!mesh.uservert->empty()) fail("file and vertex cannot both be given");
    return readMesh(file, *mesh.content_type, build.spec.option);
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
}

MeshPlan prepareMesh(const Build& build, const Mesh& mesh, const File& file, bool collides) {
  if (mesh.maxhullvert != -1 && mesh.maxhullvert < 4) fail("maxhullvert must be -1, or at least 4");
  Stopwatch watch(build.spec, mjCTIMER_MESH_LOAD);
  MeshPlan plan{loadMesh(build, mesh, file)};
  checkMesh(plan, 4);
  applyReference(mesh, plan);
  const bool convex = mesh.inertia == mjMESH_INERTIA_CONVEX;
  watch.switchTo(mjCTIMER_MESH_HULL);
  if (collides || mesh.needhull || convex || plan.faces.empty())
    plan.hull = convexHull(plan.vertices, mesh.maxhullvert);
  if (plan.faces.empty()) plan.faces = plan.hull;
  watch.switchTo(mjCTIMER_MESH_POLYGON);
  if (plan.normals.empty()) computeNormals(plan, mesh.smoothnormal);

  watch.switchTo(mjCTIMER_MESH_INERTIA);
  plan.mass = meshMass(plan.vertices, convex ? plan.hull : plan.faces, mesh.inertia,
                       samenessOfMoments(build.spec.option));
  // A plugin's mesh must stay where its distances are.
  if (!mesh.plugin.active) plan.frame = plan.mass.frame;
  if (!mesh.plugin.active || hasQuirk(build.spec.option, quirk::kPluginShapesLoseInertialFrame))
    plan.mass.frame = {};
  const Pose to_principal = plan.frame.inverse();
  for (Vec3d& vertex : plan.vertices) plan.bounds.include(vertex = to_principal * vertex);
  for (Vec3d& normal : plan.normals) normal = to_principal.quat * normal;
  watch.switchTo(mjCTIMER_MESH_POLYGON);
  plan.polygons = mergeCoplanar(plan.vertices, plan.hull);

  watch.switchTo(mjCTIMER_MESH_BVH);
  std::vector<int> faces(plan.faces.size());
  std::iota(faces.begin(), faces.end(), 0);
  std::vector<Vec3d> centers;
  centers.reserve(plan.faces.size());
  for (const auto& [a, b, c] : plan.faces)
    centers.push_back(plan.vertices[a] + plan.vertices[b] + plan.vertices[c]);
  plan.tree.resize(nodesFor(faces.size()));
  buildTree(
      faces, [&](int face) -> const Vec3d& { return centers[face]; }, plan.tree.data());
  return plan;
}

size_t bytesOf(const MeshPlan& plan) {
  const auto sum = [](const auto&... lists) { return (std::span(lists).size_bytes() + ...); };
  size_t bytes = sum(plan.vertices, plan.normals, plan.texcoords, plan.faces, plan.face_normals,
                     plan.face_texcoords, plan.hull, plan.polygons, plan.tree);
  for (const Polygon& polygon : plan.polygons) bytes += sum(polygon.outline, polygon.vertices);
  return bytes;
}

// The key lists all that prepareMesh reads of a mesh that comes from a file.
MeshPlan cachedMesh(const Build& build, const Mesh& mesh, bool collides) {
  if (mesh.file->empty() || mesh.plugin.active || !mesh.uservert->empty())
    return prepareMesh(build, mesh, {}, collides);
  const File file = build.readAsset(mesh, *mesh.file);
  std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {}\n", file.path.extension().string(),
                  *mesh.content_type, fmt::join(mesh.refpos, " "), fmt::join(mesh.refquat, " "),
                  fmt::join(mesh.scale, " "), fmt::join(mesh.stretch, " "), mesh.maxhullvert,
                  int{mesh.inertia}, mesh.smoothnormal, collides || mesh.needhull,
                  build.spec.option.compat) +
      file.contents;
  AssetCache& cache = AssetCache::shared();
  if (const auto known = cache.find(key)) return *static_cast<const MeshPlan*>(known.get());
  const auto plan = std::make_shared<const MeshPlan>(prepareMesh(build, mesh, file, collides));
  cache.add(std::move(key), plan, bytesOf(*plan));
  return *plan;
}

void storeSurface(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  const auto append = [&](mjtSize mjModel::*count, size_t size, int* addresses, int* sizes) {
    sizes[id] = static_cast<int>(size);
    return addresses[id] = build.draft.extend(count, size);
  };
  int next = append(&mjModel::nmeshvert, plan.vertices.size(), m.mesh_vertadr, m.mesh_vertnum);
  for (const Vec3d& vertex : plan.vertices) vertex.store(m.mesh_vert[next++].data());
  next = append(&mjModel::nmeshnormal, plan.normals.size(), m.mesh_normaladr, m.mesh_normalnum);
  for (const Vec3d& normal : plan.normals) normal.store(m.mesh_normal[next++].data());
  next = append(&mjModel::nmeshtexcoord, plan.texcoords.size() / 2, m.mesh_texcoordadr,
                m.mesh_texcoordnum);
  for (size_t i = 0; i < plan.texcoords.size(); i++)
    m.mesh_texcoord[next + i / 2][i % 2] = plan.texcoords[i];

  next = append(&mjModel::nmeshface, plan.faces.size(), m.mesh_faceadr, m.mesh_facenum);
  std::ranges::copy(plan.faces, m.mesh_face + next);
  std::ranges::copy(plan.face_normals.empty() ? plan.faces : plan.face_normals,
                    m.mesh_facenormal + next);
  if (plan.texcoords.empty()) {
    m.mesh_texcoordadr[id] = -1;
  } else {
    std::ranges::copy(plan.face_texcoords.empty() ? plan.faces : plan.face_texcoords,
                      m.mesh_facetexcoord + next);
  }
}

// mj_setConst fits the boxes, and fills the other tables that follow from the vertices.
void storeTree(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  const int start = m.mesh_bvhadr[id] = build.draft.extend(&mjModel::nbvh, plan.tree.size());
  build.draft.extend(&mjModel::nbvhstatic, plan.tree.size());
  m.mesh_bvhnum[id] = static_cast<int>(plan.tree.size());
  for (int n : upTo(m.mesh_bvhnum[id])) {
    const auto [item, second] = plan.tree[n];
    m.bvh_nodeid[start + n] = item;
    m.bvh_child[start + n] = {item < 0 ? n + 1 : -1, second};
    if (item < 0)
      m.bvh_depth[start + n + 1] = m.bvh_depth[start + second] = m.bvh_depth[start + n] + 1;
  }
}

// mj_setConst copies the points in.
void storeBlocks(Build& build, int id, std::span<const int> starts,
                 std::span<const int> neighbors) {
  Model& m = build.m;
  if (starts.size() < Hull::kFewestInBlocks || starts.size() > Hull::kMostInBlocks) return;
  const int first_row = m.mesh_hullvertadr[id] =
      build.draft.extend(&mjModel::nmeshhullvert, starts.size());
  std::vector<int> ids;
  const auto nextBlock = [&] { return static_cast<int>(m.nmeshhullblk + ids.size() / kQuad); };
  for (int vertex : upTo(std::ssize(starts))) {
    const int first = nextBlock();
    for (int k = starts[vertex]; neighbors[k] >= 0; k++) ids.push_back(neighbors[k]);
    while (ids.size() % kQuad != 0) ids.push_back(vertex);
    m.mesh_hullblk[first_row + vertex] = {first, nextBlock()};
  }
  const int first = build.draft.extend(&mjModel::nmeshhullblk, ids.size() / kQuad);
  for (int k : upTo(std::ssize(ids))) m.mesh_hulledge_id[first + k / kQuad][k % kQuad] = ids[k];
}

// In the layout that engine/collision/shape/hull.h describes.
void storeGraph(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  m.mesh_graphadr[id] = -1;
  if (plan.hull.empty()) return;
  std::vector<std::pair<int, int>> edges;
  for (const Triangle& face : plan.hull) {
    for (int i : upTo(3)) edges.emplace_back(face[i], face[(i + 1) % 3]);
  }
  std::ranges::sort(edges);
  std::vector<int> mesh_ids, starts, neighbors;
  for (const auto& [from, to] : edges) {
    if (mesh_ids.empty() || mesh_ids.back() != from) mesh_ids.push_back(from);
  }
  const auto hullId = [&](int vertex) {
    return static_cast<int>(std::ranges::lower_bound(mesh_ids, vertex) - mesh_ids.begin());
  };
  for (auto edge = edges.begin(); edge != edges.end(); neighbors.push_back(-1)) {
    starts.push_back(static_cast<int>(neighbors.size()));
    for (const int from = edge->first; edge != edges.end() && edge->first == from; ++edge) {
      neighbors.push_back(hullId(edge->second));
    }
  }

  const DirectionGrid grid = DirectionGrid::forHull(static_cast<int>(starts.size()));
  const size_t size = 2 + 2 * starts.size() + neighbors.size() + edges.size();
  m.mesh_graphadr[id] =
      build.draft.extend(&mjModel::nmeshgraph, size + (grid.side > 0 ? 1 + grid.cellCount() : 0));
  int* next = m.mesh_graph + m.mesh_graphadr[id];
  *next++ = static_cast<int>(starts.size());
  *next++ = static_cast<int>(plan.hull.size());
  for (const auto* part : {&starts, &mesh_ids, &neighbors})
    next = std::ranges::copy(*part, next).out;
  for (const Triangle& face : plan.hull) next = std::ranges::copy(face, next).out;
  if (grid.side > 0) *next = -grid.side;
  storeBlocks(build, id, starts, neighbors);
}

void storePolygons(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  m.mesh_polynum[id] = static_cast<int>(plan.polygons.size());
  const int first = m.mesh_polyadr[id] =
      build.draft.extend(&mjModel::nmeshpoly, plan.polygons.size());
  std::vector<int> corners;
  std::vector<std::pair<int, int>> memberships;  // vertex, polygon
  for (int p : upTo(m.mesh_polynum[id])) {
    const Polygon& polygon = plan.polygons[p];
    m.mesh_polyvertadr[first + p] = static_cast<int>(m.nmeshpolyvert + corners.size());
    m.mesh_polyvertnum[first + p] = static_cast<int>(polygon.outline.size());
    m.npolygonmax = std::max<mjtSize>(m.npolygonmax, std::ssize(polygon.outline));
    corners.insert(corners.end(), polygon.outline.begin(), polygon.outline.end());
    for (int vertex : polygon.vertices) memberships.emplace_back(m.mesh_vertadr[id] + vertex, p);
  }
  const int start = build.draft.extend(&mjModel::nmeshpolyvert, corners.size());
  std::ranges::copy(corners, m.mesh_polyvert + start);

  std::ranges::sort(memberships);
  int next = build.draft.extend(&mjModel::nmeshpolymap, memberships.size());
  for (const auto& [vertex, polygon] : memberships) {
    if (m.mesh_polymapnum[vertex]++ == 0) m.mesh_polymapadr[vertex] = next;
    m.nmeshdegmax = std::max<mjtSize>(m.nmeshdegmax, m.mesh_polymapnum[vertex]);
    m.mesh_polymap[next++] = polygon;
  }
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
  MeshData data =
      loadMesh(build, mesh, mesh.file->empty() ? File() : build.readAsset(mesh, *mesh.file));
  checkMesh(data, 3);
  applyReference(mesh, data);
  if (data.faces.empty()) data.faces = convexHull(data.vertices, mesh.maxhullvert);
  return data;
}

void prepareMeshes(Build& build) {
  const Stopwatch assets(build.spec, mjCTIMER_ASSETS);
  std::set<std::string> paired, colliding;
  for (const Pair* pair : build.all<Pair>()) paired.insert({*pair->geomname1, *pair->geomname2});
  for (const Geom* geom : build.all<Geom>()) {
    if (hasMeshShape(geom->type) &&
        (geom->contype || geom->conaffinity || paired.contains(geom->name))) {
      colliding.insert(*geom->meshname);
    }
  }
  for (const Site* site : build.all<Site>()) {
    if (site->type == mjGEOM_MESH) colliding.insert(*site->meshname);
  }
  build.each<Mesh>([&](Mesh& mesh) {
    build.meshes[&mesh] = cachedMesh(build, mesh, colliding.contains(mesh.name));
  });
}

void storeMeshes(Build& build) {
  Model& m = build.m;
  build.storePlain<Mesh>(&mjModel::nmesh);
  build.each<Mesh>([&](Mesh& mesh) {
    const MeshPlan& plan = build.meshes.at(&mesh);
    m.mesh_pos[mesh.id] = plan.frame.pos;
    m.mesh_quat[mesh.id] = plan.frame.quat;
    m.mesh_octadr[mesh.id] = -1;
    m.mesh_pathadr[mesh.id] = build.storePath(mesh, *mesh.file);
    for (auto store : {storeSurface, storeTree, storeGraph, storePolygons})
      store(build, mesh.id, plan);
  });
}

}  // namespace supple
