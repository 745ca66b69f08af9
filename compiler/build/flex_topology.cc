// How the elements of a flex meet, and which dofs its edges and vertices depend on.
#include "compiler/build/flexes.h"
#include "engine/data/flex_mesh.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {
namespace {

using Pair2 = std::array<int, 2>;

// Edges are numbered as they are first met. The flaps of one that bends are the third corners of
// its triangles.
void storeEdges(Build& build, const Flex& flex) {
  Model& m = build.m;
  const int f = flex.id, dim = flex.dim, count = edgeCount(dim);
  const bool bends = (flex.elastic2d & kBends) && !flex.order;
  const int start = m.flex_elemedgeadr[f] =
      build.draft.extend(&mjModel::nflexelemedge, static_cast<size_t>(count) * m.flex_elemnum[f]);
  const FlexMesh mesh(m, f);
  std::unordered_map<int64_t, int> ids;
  std::vector<Pair2> edges, flaps;
  for (int e : mesh.elements()) {
    const int* corners = mesh.cornersOf(e);
    for (int k : upTo(count)) {
      const int from = corners[kSimplexEdges[dim][k][0]], to = corners[kSimplexEdges[dim][k][1]];
      const Pair2 sorted{std::min(from, to), std::max(from, to)};
      const auto [entry, added] =
          ids.try_emplace(int64_t{sorted[0]} << 32 | sorted[1], std::ssize(edges));
      if (added) {
        edges.push_back(sorted);
        flaps.push_back({-1, -1});
      }
      if (bends) flaps[entry->second][added ? 0 : 1] = corners[k];
      m.flex_elemedge[start + e * count + k] = entry->second;
    }
  }
  m.flex_edgenum[f] = static_cast<int>(edges.size());
  int next = m.flex_edgeadr[f] = build.draft.extend(&mjModel::nflexedge, edges.size());
  std::ranges::copy(edges, m.flex_edge + next);
  std::ranges::copy(flaps, m.flex_edgeflap + next);
  for (const auto [a, b] : edges) {
    m.flexedge_rigid[next++] =
        !flex.order && m.body_weldid[mesh.bodies[a]] == m.body_weldid[mesh.bodies[b]];
  }
}

// One side of one element.
struct Side {
  Index3 sorted_corners;
  int element, number;
};

struct Adjacency {
  std::vector<Side> surface;
  std::vector<std::array<Side, 2>> seams;
  std::vector<bool> on_surface;  // by element

  explicit Adjacency(const FlexMesh& mesh) : on_surface(mesh.element_count) {
    std::vector<Side> sides;
    for (int e : mesh.elements()) {
      for (int number : upTo(mesh.dim + 1)) {
        Index3 corners{-1, -1, -1};
        for (int i : upTo(mesh.dim))
          corners[i] = mesh.cornersOf(e)[kSimplexSides[mesh.dim][number][i]];
        std::ranges::sort(corners);
        sides.push_back({corners, e, number});
      }
    }
    std::ranges::stable_sort(sides, {}, &Side::sorted_corners);
    const auto joined = [&](size_t i) {
      return i > 0 && i < sides.size() && sides[i - 1].sorted_corners == sides[i].sorted_corners;
    };
    for (size_t i = 0; i < sides.size(); i++) {
      if (joined(i)) seams.push_back({sides[i - 1], sides[i]});
      if (joined(i) || joined(i + 1)) continue;
      surface.push_back(sides[i]);
      on_surface[sides[i].element] = true;
    }
  }
};

int cornerOf(const FlexMesh& mesh, const Side& side, int i) {
  return mesh.cornersOf(side.element)[kSimplexSides[mesh.dim][side.number][i]];
}

void storeSurface(Build& build, const FlexMesh& mesh, const Adjacency& adjacency) {
  Model& m = build.m;
  m.flex_shellnum[mesh.id] = static_cast<int>(adjacency.surface.size());
  int next = m.flex_shelldataadr[mesh.id] =
      build.draft.extend(&mjModel::nflexshelldata, adjacency.surface.size() * mesh.dim);
  for (const Side& side : adjacency.surface) {
    for (int i : upTo(mesh.dim)) m.flex_shell[next++] = cornerOf(mesh, side, i);
  }
}

// How many tetrahedra lie between each one and the surface.
void storeLayers(Model& m, const FlexMesh& mesh, const Adjacency& adjacency) {
  std::vector<std::vector<int>> neighbors(mesh.element_count);
  for (const auto& [a, b] : adjacency.seams) {
    neighbors[a.element].push_back(b.element);
    neighbors[b.element].push_back(a.element);
  }
  int* layers = m.flex_elemlayer + m.flex_elemadr[mesh.id];
  std::vector<bool> reached = adjacency.on_surface;
  std::vector<int> queue;
  for (int e : mesh.elements()) {
    if (reached[e]) queue.push_back(e);
  }
  for (size_t i = 0; i < queue.size(); i++) {  // NOLINT(modernize-loop-convert): it grows
    for (int neighbor : neighbors[queue[i]]) {
      if (reached[neighbor]) continue;
      reached[neighbor] = true;
      layers[neighbor] = layers[queue[i]] + 1;
      queue.push_back(neighbor);
    }
  }
}

// At the rim, each element is kept off the far corner of its neighbor.
void storeInternalPairs(Build& build, const FlexMesh& mesh, const Adjacency& adjacency) {
  Model& m = build.m;
  std::vector<Pair2> pairs;
  for (const auto& [a, b] : adjacency.seams) {
    if (!adjacency.on_surface[a.element] && !adjacency.on_surface[b.element]) continue;
    pairs.push_back({a.element, cornerOf(mesh, b, mesh.dim)});
    pairs.push_back({b.element, cornerOf(mesh, a, mesh.dim)});
  }
  if (pairs.empty()) return;
  m.flex_evpairnum[mesh.id] = static_cast<int>(pairs.size());
  const int start = m.flex_evpairadr[mesh.id] =
      build.draft.extend(&mjModel::nflexevpair, pairs.size());
  std::ranges::copy(pairs, m.flex_evpair + start);
}

// Dofs that move both ends of an edge do not change its length.
void storeEdgeRows(Build& build, const FlexMesh& mesh) {
  Model& m = build.m;
  std::vector<int> columns;
  for (int e : mesh.edges()) {
    const auto first = std::ssize(columns);
    forEachDofBetween(m, mesh.bodies[m.flex_edge[e][0]], mesh.bodies[m.flex_edge[e][1]],
                      [&](int dof, int) { columns.push_back(dof); });
    std::reverse(columns.begin() + first, columns.end());
    m.flexedge_J_rowadr[e] = static_cast<int>(m.nJfe + first);
    m.flexedge_J_rownnz[e] = static_cast<int>(std::ssize(columns) - first);
  }
  const int start = build.draft.extend(&mjModel::nJfe, columns.size());
  std::ranges::copy(columns, m.flexedge_J_colind + start);
}

void storeVertexRows(Build& build, const FlexMesh& mesh) {
  Model& m = build.m;
  std::vector<std::vector<int>> edges_at(mesh.bodies.size());
  for (int e : mesh.edges()) {
    for (int end : m.flex_edge[e]) edges_at[end].push_back(e - m.flex_edgeadr[mesh.id]);
  }
  std::vector<int> columns;
  int next_edge = 2 * m.flex_edgeadr[mesh.id], v = m.flex_vertadr[mesh.id];
  for (const std::vector<int>& edges : edges_at) {
    m.flex_vertedgeadr[v] = next_edge;
    m.flex_vertedgenum[v] = static_cast<int>(edges.size());
    std::set<int> dofs;
    for (int e : edges) {
      flat(m.flex_vertedge)[next_edge++] = e;
      for (int end : m.flex_edge[m.flex_edgeadr[mesh.id] + e]) {
        forEachDofMoving(m, mesh.bodies[end], [&](int dof) { dofs.insert(dof); });
      }
    }
    for (int row : upTo(2)) {
      m.flexvert_J_rowadr[v][row] = static_cast<int>(2 * m.nJfv + std::ssize(columns));
      m.flexvert_J_rownnz[v][row] = static_cast<int>(dofs.size());
      columns.insert(columns.end(), dofs.begin(), dofs.end());
    }
    v++;
  }
  const int start = build.draft.extend(&mjModel::nJfv, columns.size() / 2);
  std::ranges::copy(columns, flat(m.flexvert_J_colind + start));
}

}  // namespace

void storeFlexTopology(Build& build, const Flex& flex) {
  storeEdges(build, flex);
  const FlexMesh mesh(build.m, flex.id);
  const Adjacency adjacency(mesh);
  storeSurface(build, mesh, adjacency);
  build.m.flex_evpairadr[flex.id] = -1;
  flex.dim == 3 ? storeLayers(build.m, mesh, adjacency)
                : storeInternalPairs(build, mesh, adjacency);
}

void storeFlexJacobians(Build& build, int flex) {
  const FlexMesh mesh(build.m, flex);
  if (!mesh.hasFreeVertices()) return;
  storeEdgeRows(build, mesh);
  if (build.m.flex_edgeequality[flex] == kVertexEquality) storeVertexRows(build, mesh);
}

}  // namespace supple
