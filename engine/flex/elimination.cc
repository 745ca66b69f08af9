#include "engine/flex/elimination.h"

#include <amd.h>
#include <camd.h>

#include <numeric>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "engine/base/sorting.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

constexpr size_t kLargestUndivided = 64;

// Cuts the nodes in two across their longest axis, again and again. Those along a cut get a later
// stage than all on either side of it.
class Dissection {
 public:
  Dissection(const Graph& graph, std::span<const Vec3d> positions)
      : stages(graph.size()), graph_(graph), positions_(positions), marks_(graph.size(), -1) {
    std::vector<int> nodes(graph.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    divide(nodes);
  }

  std::vector<int> stages;

 private:
  // Gives the first stage after those of the nodes.
  int divide(std::span<int> nodes) {
    if (nodes.size() <= kLargestUndivided) return 1;
    Bounds spread;
    for (int node : nodes) spread.include(positions_[node]);
    const auto height = [&, axis = longestAxis(spread.half())](int node) {
      return positions_[node][axis];
    };
    std::ranges::sort(nodes, {}, [&](int node) { return std::pair(height(node), node); });
    constexpr double kSameLayer = 1e-6;  // of the size, so that a layer of a grid stays whole
    const double middle = height(nodes[nodes.size() / 2]) - kSameLayer * largest(spread.half());
    const std::span<int> far(std::ranges::lower_bound(nodes, middle, {}, height), nodes.end());
    if (far.size() > 3 * nodes.size() / 4) return 1;

    const int mark = cuts_++;
    const std::span<int> near = nodes.first(nodes.size() - far.size());
    for (int node : near) marks_[node] = mark;
    const auto cut = std::ranges::partition(far, [&](int node) {
      return std::ranges::none_of(graph_[node], [&](int other) { return marks_[other] == mark; });
    });
    const int stage = std::max(divide(near), divide(far.first(far.size() - cut.size())));
    for (int node : cut) stages[node] = stage;
    return stage + 1;
  }

  const Graph& graph_;
  std::span<const Vec3d> positions_;
  std::vector<int> marks_;
  int cuts_ = 0;
};

}  // namespace

Elimination planElimination(const Graph& graph, std::span<const Vec3d> positions) {
  std::vector<int> starts{0}, neighbors;
  for (const std::vector<int>& list : graph) {
    neighbors.insert(neighbors.end(), list.begin(), list.end());
    starts.push_back(static_cast<int>(neighbors.size()));
  }
  const int count = static_cast<int>(graph.size());
  Elimination by_degree{std::vector<int>(count), 0, 0};
  std::iota(by_degree.order.begin(), by_degree.order.end(), 0);
  if (neighbors.empty()) return by_degree;

  double info[AMD_INFO];
  if (amd_order(count, starts.data(), neighbors.data(), by_degree.order.data(), nullptr, info) <
      AMD_OK) {
    fail("there is not enough memory to order the points of the flexes");
  }
  by_degree.entries = info[AMD_LNZ];
  by_degree.products = info[AMD_NMULTSUBS_LDL];
  if (positions.size() <= kLargestUndivided) return by_degree;

  // Within each stage, minimum degree decides.
  std::vector<int> order(count);
  double staged[CAMD_INFO];
  const int status = camd_order(count, starts.data(), neighbors.data(), order.data(), nullptr,
                                staged, Dissection(graph, positions).stages.data());
  if (status < CAMD_OK || staged[CAMD_NMULTSUBS_LDL] >= by_degree.products) return by_degree;
  return {order, staged[CAMD_LNZ], staged[CAMD_NMULTSUBS_LDL]};
}

// amd_2 is the form of AMD that works in the caller's memory.
DegreeOrder minimumDegree(int count, std::span<const Link> links, Arena& arena) {
  Link* sorted = arena.array<Link>(links.size());
  const int* ends = countingSort(
      links, sorted, count, [](const Link& link) { return link.from; }, arena);
  const int room = static_cast<int>(links.size() + links.size() / 5) + 2 * count;
  const auto work = [&] { return arena.array<int>(count); };
  int *adjacent = arena.array<int>(room), *starts = work(), *lengths = work();
  int* last_seen = arena.filled<int>(count, -1);
  int used = 0;
  for (int k = 0; int node : upTo(count)) {
    starts[node] = used;
    for (; k < ends[node]; k++) {
      adjacent[used] = sorted[k].to;
      used += std::exchange(last_seen[sorted[k].to], node) != node;
    }
    lengths[node] = used - starts[node];
  }
  int* order = work();
  double report[AMD_INFO];
  amd_2(count, starts, adjacent, lengths, room, used, work(), work(), order, work(), work(), work(),
        work(), nullptr, report);
  return {order, report[AMD_NMULTSUBS_LDL] / (0.5 * (used + count))};
}

std::span<const Link> linksOf(const Graph& graph, Arena& arena) {
  ArenaList<Link> links(arena, 8 * graph.size());
  for (int node : upTo(std::ssize(graph))) {
    for (int neighbor : graph[node]) links.push({node, neighbor});
  }
  return {links.begin(), links.end()};
}

}  // namespace supple
