#include "engine/solver/ordering.h"

#include <amd.h>

#include "engine/constraint/rows.h"
#include "engine/flex/particles.h"

namespace supple {
namespace {

using Edge = std::pair<int, int>;

// Both directions of each link between two of the island's trees, by their places in its list.
std::span<Edge> treeGraph(const Model& m, const State& d, const Island& island, Arena& arena) {
  const auto placeOf = [&](int dof) {
    return static_cast<int>(std::ranges::lower_bound(island.trees, m.dof_treeid[dof]) -
                            island.trees.begin());
  };
  ArenaList<Edge> edges(arena, 256);
  for (size_t i = 0; i < island.rows.size(); i += blockSize(d, island.rows[i])) {
    const JacobianRow row(m, d, island.rows[i]);
    // A row of a flex may span many trees. Each is listed by its last column.
    const auto endsTree = [&](int k) {
      return k + 1 == row.size || m.dof_treeid[row.columns[k]] != m.dof_treeid[row.columns[k + 1]];
    };
    for (int k : upTo(row.size - 1)) {
      if (!endsTree(k)) continue;
      const int a = placeOf(row.columns[k]);
      for (int later = k + 1; later < row.size; later++) {
        if (!endsTree(later)) continue;
        const int b = placeOf(row.columns[later]);
        edges.push({a, b});
        edges.push({b, a});
      }
    }
  }
  Edge last{};  // entries come in runs that join the same two trees
  for (const MetricEntry& entry : island.stiffness) {
    const Edge trees(m.dof_treeid[entry.row], m.dof_treeid[entry.column]);
    if (trees.first == trees.second || std::exchange(last, trees) == trees) continue;
    edges.push({placeOf(entry.row), placeOf(entry.column)});
    edges.push({placeOf(entry.column), placeOf(entry.row)});
  }
  std::sort(edges.begin(), edges.end());
  return {edges.begin(), std::unique(edges.begin(), edges.end())};
}

// amd_2 is the form of AMD that works in the caller's memory.
const int* minimumDegreeOrder(int count, std::span<const Edge> edges, Arena& arena) {
  const int used = static_cast<int>(edges.size()), room = used + used / 5 + 2 * count;
  int *adjacent = arena.array<int>(room), *starts = arena.filled<int>(count);
  int* lengths = arena.filled<int>(count);
  for (int k : downFrom(used)) {
    adjacent[k] = edges[k].second;
    starts[edges[k].first] = k;
    lengths[edges[k].first]++;
  }
  const auto work = [&] { return arena.array<int>(count); };
  int* order = work();
  amd_2(count, starts, adjacent, lengths, room, used, work(), work(), order, work(), work(), work(),
        work(), nullptr, nullptr);
  return order;
}

// The points of a flex on a moving body are all leaves of one tree. They take their fixed order.
void sortParticles(const Model& m, const State& d, std::span<int> dofs) {
  const std::vector<int>& particle_of = Particles::of(m, d).particle_of;
  std::ranges::sort(dofs, {}, [&](int dof) {
    const int particle = particle_of[m.dof_bodyid[dof]];
    return std::pair(particle < 0 ? m.nbody : particle, -dof);
  });
}

}  // namespace

std::span<int> eliminationOrder(const Model& m, const State& d, const Island& island,
                                bool reorder_trees, Arena& arena) {
  const int tree_count = static_cast<int>(island.trees.size());
  size_t dof_count = 0;
  for (int tree : island.trees) dof_count += m.tree_dofnum[tree];
  int* dofs = arena.array<int>(dof_count);

  const Scratch scratch(arena);
  constexpr int kFewTrees = 4;
  const int* order = reorder_trees && tree_count > kFewTrees
                         ? minimumDegreeOrder(tree_count, treeGraph(m, d, island, arena), arena)
                         : nullptr;
  int* next = dofs;
  for (int i : upTo(tree_count)) {
    const int tree = island.trees[order ? order[i] : i];
    for (int k : downFrom(m.tree_dofnum[tree])) *next++ = m.tree_dofadr[tree] + k;
    if (m.nflex > 0 && reorder_trees && m.tree_bodynum[tree] > kFewTrees) {
      sortParticles(m, d, {next - m.tree_dofnum[tree], next});
    }
  }
  return {dofs, dof_count};
}

}  // namespace supple
