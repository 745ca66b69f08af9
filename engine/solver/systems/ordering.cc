#include "engine/solver/systems/ordering.h"

#include "engine/constraint/rows.h"
#include "engine/flex/particles.h"

namespace supple {
namespace {

// Both directions of each link between two of the island's trees, by their places in its list.
// Some may be there twice.
std::span<const Link> listLinks(const Model& m, const WorldData& d, const Island& island,
                                Arena& arena) {
  int* place = arena.array<int>(m.ntree);
  for (int i : upTo(std::ssize(island.trees))) place[island.trees[i]] = i;
  ArenaList<Link> edges(arena, 8 * island.trees.size());
  Link last{};  // links come in runs that join the same two trees
  const auto link = [&](int dof1, int dof2) {
    const Link edge{place[m.dof_treeid[dof1]], place[m.dof_treeid[dof2]]};
    if (edge.from == edge.to || std::exchange(last, edge) == edge) return;
    edges.push(edge);
    edges.push({edge.to, edge.from});
  };

  for (size_t i = 0; i < island.rows.size(); i += blockSize(d, island.rows[i])) {
    const JacobianRow row(m, d, island.rows[i]);
    const auto treeAt = [&](int k) { return m.dof_treeid[row.columns[k]]; };
    // A row of a flex may span many trees.
    for (int k = 0; treeAt(k) != treeAt(row.size - 1);) {
      const int from = k;
      while (treeAt(k) == treeAt(from)) k++;
      for (int later = k; treeAt(later) != treeAt(row.size - 1); later++) {
        link(row.columns[from], row.columns[later]);
      }
      link(row.columns[from], row.columns[row.size - 1]);
    }
  }
  for (const MetricEntry& entry : island.stiffness) link(entry.row, entry.column);
  return {edges.begin(), edges.end()};
}

// The points of a flex on a moving body are all leaves of one tree. They take their fixed order.
void sortParticles(const Model& m, const WorldData& d, std::span<int> dofs) {
  const std::vector<int>& particle_of = Particles::of(m, d).particle_of;
  std::ranges::sort(dofs, {}, [&](int dof) {
    const int particle = particle_of[m.dof_bodyid[dof]];
    return std::pair(particle < 0 ? m.nbody : particle, -dof);
  });
}

int* listLeavesFirst(const Model& m, int tree, int* next) {
  for (int dof = m.tree_dofadr[tree] + m.tree_dofnum[tree]; dof-- > m.tree_dofadr[tree];) {
    *next++ = dof;
  }
  return next;
}

}  // namespace

Ordering treeOrder(const Model& m, const Island& island, Arena& arena) {
  int *const dofs = arena.array<int>(countDofs(m, island)), *next = dofs;
  for (int tree : island.trees) next = listLeavesFirst(m, tree, next);
  return {{dofs, next}};
}

Ordering eliminationOrder(const Model& m, const WorldData& d, const Island& island, Arena& arena) {
  const int64_t dof_count = countDofs(m, island);
  if (dof_count <= kSmallIsland) return treeOrder(m, island, arena);
  int *const dofs = arena.array<int>(dof_count), *next = dofs;

  const Scratch scratch(arena);
  const int tree_count = static_cast<int>(island.trees.size());
  const DegreeOrder trees = tree_count > kFewTrees
                                ? minimumDegree(tree_count, listLinks(m, d, island, arena), arena)
                                : DegreeOrder{};
  for (int i : upTo(tree_count)) {
    const int tree = island.trees[trees.order ? trees.order[i] : i];
    next = listLeavesFirst(m, tree, next);
    if (m.nflex > 0 && m.tree_bodynum[tree] > kFewTrees) {
      sortParticles(m, d, {next - m.tree_dofnum[tree], next});
    }
  }
  // A product of two blocks costs more than a block times a vector, in proportion to their side.
  // Jointed trees meet in only a part of their blocks, so they count as no more than free bodies.
  const double side = min(static_cast<double>(dof_count) / tree_count, 6);
  return {{dofs, next}, static_cast<int64_t>(0.4 * side * trees.products_per_link)};
}

}  // namespace supple
