// The edges of a convex hull, in the layout that engine/collision/shape/hull.h describes.
#pragma once

#include "compiler/assets/mesh.h"

namespace supple {

// mj_setConst fills in the cells of the grid, and copies the points into the blocks.
struct HullGraph {
  std::vector<int> entries;                       // of mesh_graph
  std::vector<std::array<int, 2>> vertex_blocks;  // each vertex's start and end, from 0
  std::vector<int> block_ids;                     // four to a block
};

HullGraph graphOf(std::span<const Triangle> hull);

}  // namespace supple
