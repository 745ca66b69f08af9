#pragma once

#include "engine/data/workspace.h"
#include "engine/solver/island.h"

namespace supple {

// The island's dofs in an order that keeps the factor of M + J'DJ sparse: trees by approximate
// minimum degree (Amestoy, Davis and Duff 1996), and within a tree, leaves first.
std::span<int> eliminationOrder(const Model& m, const State& d, const Island& island,
                                bool reorder_trees, Arena& arena);

}  // namespace supple
