#pragma once

#include "engine/data/workspace.h"
#include "engine/solver/island.h"

namespace supple {

// The order in which an island's dofs are laid out. Within a tree, leaves come first.
struct Ordering {
  std::span<const int> dofs;
  // About how many products with M + J'DJ cost as much as its factor. 0 if the island is small.
  int64_t factor_cost = 0;
};

// Up to this many dofs, even a full factor is cheap.
constexpr int64_t kSmallIsland = 100;
// So few have no better order.
constexpr int kFewTrees = 4;

inline int64_t countDofs(const Model& m, const Island& island) {
  int64_t count = 0;
  for (int tree : island.trees) count += m.tree_dofnum[tree];
  return count;
}

// Keeps the factor of M + J'DJ sparse, by putting the trees in the order of approximate minimum
// degree (Amestoy, Davis and Duff 1996).
Ordering eliminationOrder(const Model& m, const WorldData& d, const Island& island, Arena& arena);

// Leaves the trees in their order.
Ordering treeOrder(const Model& m, const Island& island, Arena& arena);

}  // namespace supple
