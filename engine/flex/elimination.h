// The order in which a factorization eliminates the points of flexes.
#pragma once

#include <span>
#include <vector>

#include "engine/math/vec3.h"

namespace supple {

// The neighbors of each node of a symmetric pattern, ascending. A node may list itself.
using Graph = std::vector<std::vector<int>>;

// An order of elimination, and what it will cost in blocks.
struct Elimination {
  std::vector<int> order;
  double entries, products;
};

// By approximate minimum degree (Amestoy, Davis and Duff 1996).
Elimination planElimination(const Graph& graph);

}  // namespace supple
