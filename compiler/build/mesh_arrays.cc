// The arrays of mjModel that hold the meshes.
#include <bit>
#include <cstring>

#include "compiler/build/build.h"
#include "engine/collision/shape/hull.h"

namespace supple {
namespace {

void reserveSurface(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  const auto append = [&](mjtSize mjModel::*count, size_t size, int* addresses, int* sizes) {
    sizes[id] = static_cast<int>(size);
    addresses[id] = build.draft.reserve(count, size);
  };
  append(&mjModel::nmeshvert, plan.vertices.size(), m.mesh_vertadr, m.mesh_vertnum);
  append(&mjModel::nmeshnormal, plan.normals.size(), m.mesh_normaladr, m.mesh_normalnum);
  append(&mjModel::nmeshtexcoord, plan.texcoords.size() / 2, m.mesh_texcoordadr,
         m.mesh_texcoordnum);
  append(&mjModel::nmeshface, plan.faces.size(), m.mesh_faceadr, m.mesh_facenum);
  append(&mjModel::nbvh, plan.tree.size(), m.mesh_bvhadr, m.mesh_bvhnum);
  build.draft.reserve(&mjModel::nbvhstatic, plan.tree.size());
  if (plan.texcoords.empty()) m.mesh_texcoordadr[id] = -1;
}

void fillSurface(Model& m, int id, const MeshPlan& plan) {
  int next = m.mesh_vertadr[id];
  for (const Vec3d& vertex : plan.vertices) vertex.store(m.mesh_vert[next++].data());
  next = m.mesh_normaladr[id];
  for (const Vec3d& normal : plan.normals) normal.store(m.mesh_normal[next++].data());

  const int first = m.mesh_faceadr[id];
  std::ranges::copy(plan.faces, m.mesh_face + first);
  std::ranges::copy(plan.face_normals.empty() ? plan.faces : plan.face_normals,
                    m.mesh_facenormal + first);
  if (plan.texcoords.empty()) return;
  std::memcpy(m.mesh_texcoord + m.mesh_texcoordadr[id], plan.texcoords.data(),
              m.mesh_texcoordnum[id] * sizeof *m.mesh_texcoord);
  std::ranges::copy(plan.face_texcoords.empty() ? plan.faces : plan.face_texcoords,
                    m.mesh_facetexcoord + first);
}

// mj_setConst fits the boxes, and fills the other tables that follow from the vertices.
void fillTree(Model& m, int id, const MeshPlan& plan) {
  const int start = m.mesh_bvhadr[id];
  for (int n : upTo(m.mesh_bvhnum[id])) {
    const auto [item, second] = plan.tree[n];
    m.bvh_nodeid[start + n] = item;
    m.bvh_child[start + n] = {item < 0 ? n + 1 : -1, second};
    if (item < 0)
      m.bvh_depth[start + n + 1] = m.bvh_depth[start + second] = m.bvh_depth[start + n] + 1;
  }
}

void storeGraph(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  ModelDraft& draft = build.draft;
  const HullGraph& graph = plan.graph;
  m.mesh_graphadr[id] = -1;
  if (graph.entries.empty()) return;
  m.mesh_graphadr[id] = draft.reserve(&mjModel::nmeshgraph, graph.entries.size());
  if (!graph.vertex_blocks.empty())
    m.mesh_hullvertadr[id] = draft.reserve(&mjModel::nmeshhullvert, graph.vertex_blocks.size());
  const int first = draft.reserve(&mjModel::nmeshhullblk, graph.block_ids.size() / kQuad);
  draft.fillLater([id, first, &graph](Model& m) {
    std::ranges::copy(graph.entries, m.mesh_graph + m.mesh_graphadr[id]);
    for (int row = m.mesh_hullvertadr[id]; const auto& [start, end] : graph.vertex_blocks)
      m.mesh_hullblk[row++] = {first + start, first + end};
    for (int k : upTo(std::ssize(graph.block_ids)))
      m.mesh_hulledge_id[first + k / kQuad][k % kQuad] = graph.block_ids[k];
  });
}

void storeRidges(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  const Concavity& concavity = plan.concavity;
  m.mesh_surface[id] = concavity.surface;
  m.mesh_ridgenum[id] = static_cast<int>(concavity.ridges.size());
  m.mesh_ridgeadr[id] = build.draft.reserve(&mjModel::nmeshridge, concavity.ridges.size());
  if (concavity.surface >= mjSURFACE_SOLID)
    m.mesh_obbadr[id] = build.draft.reserve(&mjModel::nmeshobb, plan.tree.size());
  build.draft.fillLater([id, &concavity](Model& m) {
    for (int next = m.mesh_ridgeadr[id]; const Ridge& ridge : concavity.ridges)
      m.mesh_ridge[next++] = std::bit_cast<std::array<int, 6>>(ridge);
    std::ranges::copy(concavity.face_ridges, m.mesh_faceridge + m.mesh_faceadr[id]);
  });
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

// The polygons at each vertex, from the address `next` on.
void fillPolygonMap(Model& m, int id, int next, const MeshPlan& plan) {
  int* const counts = m.mesh_polymapnum + m.mesh_vertadr[id];
  int* const addresses = m.mesh_polymapadr + m.mesh_vertadr[id];
  if (plan.polygons.empty()) return;
  for (const Polygon& polygon : plan.polygons) {
    for (int vertex : polygon.vertices) counts[vertex]++;
  }
  for (int vertex : upTo(m.mesh_vertnum[id])) {
    if (counts[vertex] == 0) continue;
    m.nmeshdegmax = std::max<mjtSize>(m.nmeshdegmax, counts[vertex]);
    addresses[vertex] = next;
    next += std::exchange(counts[vertex], 0);
  }
  for (int p : upTo(m.mesh_polynum[id])) {
    for (int vertex : plan.polygons[p].vertices)
      m.mesh_polymap[addresses[vertex] + counts[vertex]++] = p;
  }
}

// The corners of each polygon, from the address `next` on.
void fillOutlines(Model& m, int id, int next, const MeshPlan& plan) {
  for (int p = m.mesh_polyadr[id]; const Polygon& polygon : plan.polygons) {
    m.mesh_polyvertadr[p] = next;
    m.mesh_polyvertnum[p++] = static_cast<int>(polygon.outline.size());
    for (int vertex : polygon.outline) m.mesh_polyvert[next++] = vertex;
  }
}

void storePolygons(Build& build, int id, const MeshPlan& plan) {
  Model& m = build.m;
  m.mesh_polynum[id] = static_cast<int>(plan.polygons.size());
  m.mesh_polyadr[id] = build.draft.reserve(&mjModel::nmeshpoly, plan.polygons.size());
  size_t corners = 0, memberships = 0;
  for (const Polygon& polygon : plan.polygons) {
    m.npolygonmax = std::max<mjtSize>(m.npolygonmax, std::ssize(polygon.outline));
    corners += polygon.outline.size();
    memberships += polygon.vertices.size();
  }
  const int outlines = build.draft.reserve(&mjModel::nmeshpolyvert, corners);
  const int map = build.draft.reserve(&mjModel::nmeshpolymap, memberships);
  build.draft.fillLater([id, outlines, map, &plan](Model& m) {
    fillOutlines(m, id, outlines, plan);
    fillPolygonMap(m, id, map, plan);
  });
}

}  // namespace

void storeMeshes(Build& build) {
  Model& m = build.m;
  build.storePlain<Mesh>(&mjModel::nmesh);
  build.each<Mesh>([&](Mesh& mesh) {
    const MeshPlan& plan = *build.meshes.at(&mesh);
    m.mesh_pos[mesh.id] = plan.frame.pos;
    m.mesh_quat[mesh.id] = plan.frame.quat;
    m.mesh_octadr[mesh.id] = -1;
    m.mesh_pathadr[mesh.id] = build.storePath(mesh, *mesh.file);
    for (auto store : {reserveSurface, storeGraph, storePolygons, storeRidges, storePaint})
      store(build, mesh.id, plan);
    build.draft.fillLater([id = mesh.id, &plan](Model& m) {
      fillSurface(m, id, plan);
      fillTree(m, id, plan);
    });
  });
}

}  // namespace supple
