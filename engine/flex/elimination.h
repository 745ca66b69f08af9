// The order in which a factorization eliminates the points of flexes.
#pragma once

#include <span>
#include <vector>

#include "engine/base/arena.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

// The neighbors of each node of a symmetric pattern, ascending. A node may list itself.
using Graph = std::vector<std::vector<int>>;

// One direction of an edge of such a graph.
struct Link {
  int from, to;
  bool operator==(const Link&) const = default;
};

std::span<const Link> linksOf(const Graph& graph, Arena& arena);

// An order of elimination, and what it will cost in blocks.
struct Elimination {
  std::vector<int> order;
  double entries, products;
};

// By approximate minimum degree (Amestoy, Davis and Duff 1996) or, if the nodes have positions and
// it takes fewer products, by nested dissection (George 1973).
Elimination planElimination(const Graph& graph, std::span<const Vec3d> positions = {});

struct DegreeOrder {
  const int* order;
  double products_per_link;  // of blocks, in the factorization
};

// By minimum degree alone, and within the arena. The links must go both ways, and may repeat.
DegreeOrder minimumDegree(int count, std::span<const Link> links, Arena& arena);

}  // namespace supple
