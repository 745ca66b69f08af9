// What follows from the vertices of a mesh: the boxes of its tree, its thickness, the normals of
// its hull's polygons, and the tables of the search for a support point. Which triangles and
// vertices those hold is the compiler's choice, and stays.
#include <string_view>

#include "engine/collision/mesh/near_faces.h"
#include "engine/constants/constants.h"
#include "engine/data/workspace.h"

namespace supple {
namespace {

// To check every leaf of a robot's meshes takes many times as long as the rest of mj_setConst. So
// an mjData remembers a hash of the vertices whose tables it has checked.
struct CheckedMeshes : Cache {
  const void* model = nullptr;
  std::vector<size_t> hashes;
};

size_t hashOfVertices(const Model& m, int mesh) {
  const auto* bytes = reinterpret_cast<const char*>(m.mesh_vert + m.mesh_vertadr[mesh]);
  return std::hash<std::string_view>{}({bytes, m.mesh_vertnum[mesh] * sizeof *m.mesh_vert});
}

bool treeIsCurrent(const Model& m, int mesh) {
  for (int node : upTo(m.mesh_bvhnum[mesh])) {
    const int face = m.bvh_nodeid[m.mesh_bvhadr[mesh] + node];
    if (face >= 0 && !nodeFits(m, mesh, node, faceBounds(m, mesh, face))) return false;
  }
  return nodeFits(m, mesh, 0, vertexBounds(m, mesh));
}

// Children follow their parents. A node holds its two corners until its parent has read them. The
// root also holds the vertices that no face uses.
void refitTree(Model& m, int mesh) {
  const int root = m.mesh_bvhadr[mesh];
  const auto put = [&](int node, const Vec3d& first, const Vec3d& second) {
    first.store(m.bvh_aabb[root + node].data());
    second.store(m.bvh_aabb[root + node].data() + 3);
  };
  const auto finish = [&](int node) {
    const double* corners = m.bvh_aabb[root + node].data();
    const Bounds box{Vec3d::load(corners), Vec3d::load(corners + 3)};
    put(node, box.center(), box.half());
    return box;
  };
  for (int node : downFrom(m.mesh_bvhnum[mesh])) {
    Bounds box = node == 0 ? vertexBounds(m, mesh) : Bounds{};
    if (const int face = m.bvh_nodeid[root + node]; face >= 0) {
      box.include(faceBounds(m, mesh, face));
    } else {
      for (int child : m.bvh_child[root + node]) box.include(finish(child));
    }
    put(node, box.low, box.high);
  }
  finish(0);
}

// The normal is along the polygon's vector area, the sum of (p_i - p_0) x (p_i+1 - p_0). A mirror
// image reverses that, so it is turned away from a point inside.
void setPolygonNormals(Model& m, int mesh, const Hull& hull) {
  Vec3d inside{};
  for (int v : upTo(hull.size)) inside += hull.point(v) / hull.size;
  for (int polygon : run(m.mesh_polyadr[mesh], m.mesh_polynum[mesh])) {
    const int* outline = m.mesh_polyvert + m.mesh_polyvertadr[polygon];
    const auto corner = [&](int i) { return Vec3d::load(hull.points[outline[i]].data()); };
    Vec3d area{};
    for (int i : run(2, m.mesh_polyvertnum[polygon] - 2))
      area += cross(corner(i - 1) - corner(0), corner(i) - corner(0));
    m.mesh_polynormal[polygon] =
        isZero(area) ? area : area / copysign(norm(area), dot(area, corner(0) - inside));
  }
}

void setStartingVertices(Model& m, int mesh, const Hull& hull) {
  for (int k : upTo(std::ssize(m.mesh_extrema[mesh]))) {
    const Vec3d direction = Vec3d::load(std::array{k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1}.data());
    int farthest = 0;
    for (int v : upTo(hull.size)) {
      if (dot(hull.point(v), direction) > dot(hull.point(farthest), direction)) farthest = v;
    }
    m.mesh_extrema[mesh][k] = farthest;
  }
  int vertex = 0;
  for (int cell : upTo(hull.grid.cellCount())) {
    vertex = hull.climb(vertex, hull.grid.centerOf(cell)).id;
    m.mesh_graph[hull.starts - m.mesh_graph + cell] = vertex;
  }
}

void copyNeighbors(Model& m, int mesh, const Hull& hull) {
  if (m.mesh_hullvertadr[mesh] < 0) return;
  for (const auto [first, end] : std::span(m.mesh_hullblk + m.mesh_hullvertadr[mesh], hull.size)) {
    for (int block : Counter<1>(first, end)) {
      for (int k : upTo(kQuad)) {
        const auto& point = hull.points[hull.mesh_ids[m.mesh_hulledge_id[block][k]]];
        for (int i : upTo(3)) m.mesh_hulledge_vert[block][kQuad * i + k] = point[i];
      }
    }
  }
}

void refitMesh(Model& m, int mesh) {
  refitTree(m, mesh);
  if (m.mesh_graphadr[mesh] < 0) return;
  if (m.mesh_surface[mesh] >= mjSURFACE_SOLID) {
    m.mesh_thickness[mesh] = measureThickness(m, mesh);
    fitOrientedBoxes(m, mesh);
  }
  copyNeighbors(m, mesh, Hull(m, mesh));
  const Hull hull(m, mesh);
  setPolygonNormals(m, mesh, hull);
  setStartingVertices(m, mesh, hull);
}

}  // namespace

void setMeshConstants(Model& m, const WorldData& d) {
  std::unique_ptr<Cache>& slot = workspace(d).checked_meshes;
  if (!slot) slot = std::make_unique<CheckedMeshes>();
  auto& checked = static_cast<CheckedMeshes&>(*slot);
  if (std::exchange(checked.model, m.buffer) != m.buffer) checked.hashes.clear();
  checked.hashes.resize(m.nmesh);
  for (int mesh : upTo(m.nmesh)) {
    const size_t hash = hashOfVertices(m, mesh);
    const bool is_known = std::exchange(checked.hashes[mesh], hash) == hash;
    if (!(is_known ? treeSeemsCurrent(m, mesh) : treeIsCurrent(m, mesh))) refitMesh(m, mesh);
  }
}

}  // namespace supple
