// The arrays of mjModel that hold the meshes.
#include <bit>
#include <cstring>

#include "compiler/build/build.h"
#include "engine/collision/shape/hull.h"

namespace supple {
namespace {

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

void storeRidges(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  const auto& [surface, ridges, face_ridges] = plan.concavity;
  m.mesh_surface[id] = surface;
  m.mesh_ridgenum[id] = static_cast<int>(ridges.size());
  int next = m.mesh_ridgeadr[id] = build.draft.extend(&mjModel::nmeshridge, ridges.size());
  for (const Ridge& ridge : ridges) m.mesh_ridge[next++] = std::bit_cast<std::array<int, 6>>(ridge);
  std::ranges::copy(face_ridges, m.mesh_faceridge + m.mesh_faceadr[id]);
  if (surface >= mjSURFACE_SOLID)
    m.mesh_obbadr[id] = build.draft.extend(&mjModel::nmeshobb, plan.tree.size());
}

// Meshes often share an image.
int storeImage(Build& build, const Image& image) {
  Model& m = build.m;
  for (int id : upTo(m.nmeshimage)) {
    const auto [width, height, first] = m.mesh_image[id];
    if (width == image.width && height == image.height &&
        std::memcmp(m.mesh_pixel + first, image.bytes.data(), image.bytes.size()) == 0)
      return id;
  }
  const int first = build.draft.extend(&mjModel::nmeshpixel, image.width * image.height);
  std::memcpy(m.mesh_pixel + first, image.bytes.data(), image.bytes.size());
  const int id = build.draft.extend(&mjModel::nmeshimage, 1);
  m.mesh_image[id] = {static_cast<int>(image.width), static_cast<int>(image.height), first};
  return id;
}

void storePaint(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  const auto& [faces, images] = plan.paint;
  if (faces.empty()) return;
  std::vector<int> ids;
  ids.reserve(images.size());
  for (const Image& image : images) ids.push_back(storeImage(build, image));
  int next = m.mesh_paintadr[id] = build.draft.extend(&mjModel::nmeshpaint, faces.size());
  for (const auto& [corners, image] : faces) {
    m.mesh_paint[next] = std::bit_cast<std::array<mjtByte, 9>>(corners);
    m.mesh_paintimage[next++] = image < 0 ? -1 : ids[image];
  }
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

void storeMeshes(Build& build) {
  Model& m = build.m;
  build.storePlain<Mesh>(&mjModel::nmesh);
  build.each<Mesh>([&](Mesh& mesh) {
    const MeshPlan& plan = build.meshes.at(&mesh);
    m.mesh_pos[mesh.id] = plan.frame.pos;
    m.mesh_quat[mesh.id] = plan.frame.quat;
    m.mesh_octadr[mesh.id] = -1;
    m.mesh_pathadr[mesh.id] = build.storePath(mesh, *mesh.file);
    for (auto store : {storeSurface, storeTree, storeGraph, storePolygons, storeRidges, storePaint})
      store(build, mesh.id, plan);
  });
}

}  // namespace supple
