#include "compiler/assets/hull_graph.h"

#include "engine/collision/shape/hull.h"

namespace supple {
namespace {

void addBlocks(std::span<const int> starts, std::span<const int> neighbors, HullGraph& graph) {
  if (starts.size() < Hull::kFewestInBlocks || starts.size() > Hull::kMostInBlocks) return;
  std::vector<int>& ids = graph.block_ids;
  const auto nextBlock = [&] { return static_cast<int>(ids.size() / kQuad); };
  for (int vertex : upTo(std::ssize(starts))) {
    const int first = nextBlock();
    for (int k = starts[vertex]; neighbors[k] >= 0; k++) ids.push_back(neighbors[k]);
    while (ids.size() % kQuad != 0) ids.push_back(vertex);
    graph.vertex_blocks.push_back({first, nextBlock()});
  }
}

}  // namespace

HullGraph graphOf(std::span<const Triangle> hull) {
  if (hull.empty()) return {};
  std::vector<std::pair<int, int>> edges;
  for (const Triangle& face : hull) {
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
  HullGraph graph;
  graph.entries.resize(size + (grid.side > 0 ? 1 + grid.cellCount() : 0));
  int* next = graph.entries.data();
  *next++ = static_cast<int>(starts.size());
  *next++ = static_cast<int>(hull.size());
  for (const auto* part : {&starts, &mesh_ids, &neighbors})
    next = std::ranges::copy(*part, next).out;
  for (const Triangle& face : hull) next = std::ranges::copy(face, next).out;
  if (grid.side > 0) *next = -grid.side;
  addBlocks(starts, neighbors, graph);
  return graph;
}

}  // namespace supple
