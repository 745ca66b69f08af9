// The convex hull of a mesh, and the climb to its highest vertex.
#pragma once

#include <bit>
#include <cassert>

#include "engine/base/prefetch.h"
#include "engine/data/view.h"
#include "engine/math/scalar/quad.h"
#include "engine/math/spatial/direction_grid.h"

namespace supple {

// It is read from mjModel.mesh_graph. That holds the counts of hull vertices and triangles; for
// each vertex, where its neighbors start; for each vertex, its id in the mesh; the lists of
// neighbors, each ended by -1; and the triangles. It may go on with minus the side of a
// DirectionGrid and, for each cell, the vertex that is farthest along it.
//
// mesh_hulledge_vert may hold copies of each vertex's neighbors, in blocks of four that the vertex
// itself fills up. A climb then waits for memory once for each vertex, and not for each neighbor.
struct Hull {
  static constexpr int kFewestInBlocks = 10, kMostInBlocks = 1 << 16;  // vertices

  Hull() = default;
  Hull(const Model& m, int mesh);

  struct Vertex {
    int id;
    Vec3d point;
  };

  Vec3d point(int vertex) const { return Vec3d::load(points[mesh_ids[vertex]].data()); }
  const int* neighborsOf(int vertex) const { return neighbors + first_neighbor[vertex]; }

  // Of the 27 in mesh_extrema, which are the farthest along (i, j, k) in {-1, 0, 1}.
  int extremumFor(const Vec3d& direction) const {
    constexpr double kHalfway = 0.4;  // about tan(22.5 degrees), between an axis and a diagonal
    const double threshold = kHalfway * largest(abs(direction));
    const auto side = [&](double x) { return 1 + (x > threshold) - (x < -threshold); };
    return extrema[9 * side(direction.x) + 3 * side(direction.y) + side(direction.z)];
  }

  // A vertex to climb from.
  int startFor(const Vec3d& direction) const {
    return grid.side > 0 ? starts[grid.cellOf(direction)] : extremumFor(direction);
  }

  // So that the wait for them can overlap other work.
  void prefetchNeighbors(int vertex) const {
    if (!blocks) return;
    prefetchItems<2>(blocks[vertex][0], block_points, block_ids);
  }

  // Calls visit(neighbor) for each, and perhaps for the vertex itself, until it gives false.
  template <class Visit>
  bool allNeighbors(int vertex, Visit visit) const {
    if (!blocks) {
      for (const int* next = neighborsOf(vertex); *next >= 0; next++) {
        if (!visit(Vertex{*next, point(*next)})) return false;
      }
      return true;
    }
    for (int block : Counter<1>(blocks[vertex][0], blocks[vertex][1])) {
      for (int k : upTo(kQuad)) {
        if (!visit(Vertex{block_ids[block][k], pointInBlock(block, k)})) return false;
      }
    }
    return true;
  }

  // Follows edges to a vertex that has no neighbor of a higher score(x, y, z). That takes doubles
  // or Quads, and is finite.
  template <class Score>
  Vertex climbBy(int vertex, Score score) const {
    return blocks ? climbBlocks(vertex, score) : climbGraph(vertex, score);
  }

  // On a convex hull, a vertex with no higher neighbor is the highest.
  Vertex climb(int vertex, const Vec3d& up) const {
    return climbBy(vertex, [&](auto x, auto y, auto z) { return x * up.x + y * up.y + z * up.z; });
  }
  Vertex farthest(const Vec3d& direction) const { return climb(startFor(direction), direction); }

  const std::array<float, 3>* points;
  const int *first_neighbor, *mesh_ids, *neighbors, *starts, *extrema;
  const std::array<int, 2>* blocks;  // null if there are none, or mesh_vert has changed since
  const std::array<float, 12>* block_points;
  const std::array<int, 4>* block_ids;
  int size;
  DirectionGrid grid;

 private:
  Vec3d pointInBlock(int block, int k) const {
    return {block_points[block][k], block_points[block][4 + k], block_points[block][8 + k]};
  }

  template <class Score>
  Vertex climbGraph(int vertex, Score score) const {
    const auto heightOf = [&](int v) { return score(point(v).x, point(v).y, point(v).z); };
    double height = heightOf(vertex);
    for (int from = -1; from != vertex;) {
      from = vertex;
      for (const int* next = neighborsOf(from); *next >= 0; next++) {
        const double candidate = heightOf(*next);
        vertex = candidate > height ? *next : vertex;
        height = max(candidate, height);
      }
    }
    return {vertex, point(vertex)};
  }

  // Each score carries its place among the vertex's blocks in its last bits.
  template <class Score>
  Vertex climbBlocks(int vertex, Score score) const {
    constexpr int64_t kPlaceBits = kMostInBlocks - 1;
    double height = -INFINITY;
    int best = kQuad * blocks[vertex][0];
    while (true) {
      const int first = blocks[vertex][0];
      const int count = blocks[vertex][1] - first;
      const auto scoresOf = [&](int block) {
        const float* xyz = block_points[first + block].data();
        const Quad scores = score(loadQuad(xyz), loadQuad(xyz + 4), loadQuad(xyz + 8));
        const QuadBits places = QuadBits{0, 1, 2, 3} + int64_t{kQuad} * block;
        return reinterpret_cast<Quad>((bitsOf(scores) & ~kPlaceBits) | places);
      };
      __builtin_prefetch(block_ids + first);
      Quad highest = greater(scoresOf(0), scoresOf(std::min(1, count - 1)));
      for (int block = 2; block < count; block++) highest = greater(highest, scoresOf(block));
      const auto top = std::bit_cast<int64_t>(largest(highest));
      const auto reached = std::bit_cast<double>(top & ~kPlaceBits);
      if (!(reached > height)) break;
      height = reached;
      best = kQuad * first + static_cast<int>(top & kPlaceBits);
      const int next = block_ids[best / kQuad][best % kQuad];
      if (std::exchange(vertex, next) == next) break;
    }
    return {block_ids[best / kQuad][best % kQuad], pointInBlock(best / kQuad, best % kQuad)};
  }
};

inline Hull::Hull(const Model& m, int mesh)
    : points(m.mesh_vert + m.mesh_vertadr[mesh]),
      blocks(nullptr),
      block_points(m.mesh_hulledge_vert),
      block_ids(m.mesh_hulledge_id) {
  assert(m.mesh_graphadr[mesh] >= 0);
  const int* graph = m.mesh_graph + m.mesh_graphadr[mesh];
  size = graph[0];
  first_neighbor = graph + 2;
  mesh_ids = first_neighbor + size;
  neighbors = mesh_ids + size;
  const int* end = neighbors + size + int64_t{6} * graph[1];
  grid = {end < m.mesh_graph + m.nmeshgraph && *end < 0 ? -*end : 0};
  starts = grid.side > 0 ? end + 1 : end;
  extrema = m.mesh_extrema[mesh].data();
  if (m.mesh_hullvertadr[mesh] < 0) return;

  // An edit of the whole mesh moves some vertex of the first block.
  const std::array<int, 2>* own = m.mesh_hullblk + m.mesh_hullvertadr[mesh];
  const int block = own[0][0];
  const auto isCurrent = [&](int k) {
    return isZero(pointInBlock(block, k) - point(block_ids[block][k]));
  };
  if (isCurrent(0) && isCurrent(1) && isCurrent(2)) blocks = own;
}

}  // namespace supple
