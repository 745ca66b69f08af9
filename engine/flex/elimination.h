// The order in which a factorization eliminates the points of flexes.
#pragma once

#include <span>
#include <vector>

#include "engine/math/spatial/vec3.h"

namespace supple {

// The neighbors of each node of a symmetric pattern, ascending. A node may list itself.
using Graph = std::vector<std::vector<int>>;

// An order of elimination, and what it will cost in blocks.
struct Elimination {
  std::vector<int> order;
  double entries, products;
};

// By approximate minimum degree (Amestoy, Davis and Duff 1996) or, if the nodes have positions and
// it takes fewer products, by nested dissection (George 1973).
Elimination planElimination(const Graph& graph, std::span<const Vec3d> positions = {});

}  // namespace supple
