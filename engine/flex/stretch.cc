// An element stores the energy s' k s / 4, where s is the growth of its edges' squared lengths. So
// it pulls the ends of each edge together by (k s) times the vector between them.
#include "engine/data/flex_material.h"
#include "engine/flex/elasticity.h"
#include "engine/flex/particles.h"

namespace supple {
namespace {

struct Growths {
  const double* by_edge;
  const double* plastic;  // the part that each element has yielded, or null
};

template <int kEdges>
struct EdgeMatrix {
  const double* upper;

  double operator()(int a, int b) const {
    const int row = std::min(a, b);
    return upper[row * kEdges - row * (row + 1) / 2 + std::max(a, b)];
  }

  std::array<double, kEdges> times(const Growths& growths, int64_t element,
                                   const int* edges) const {
    double x[kEdges];
    for (int a = 0; a < kEdges; a++) x[a] = growths.by_edge[edges[a]];
    if (growths.plastic) {
      for (int a = 0; a < kEdges; a++) x[a] -= growths.plastic[element * kEdges + a];
    }
    std::array<double, kEdges> result{};
#pragma GCC unroll 6
    for (int a = 0; a < kEdges; a++) {
#pragma GCC unroll 6
      for (int b = 0; b < kEdges; b++) result[a] += (*this)(a, b) * x[b];
    }
    return result;
  }
};

// Calls visit(element, its edges counted from the flex's first, k).
template <int kDim, class Visit>
void forEachElement(const Model& m, const FlexMesh& mesh, Visit visit) {
  constexpr int kEdges = edgeCount(kDim);
  const int* edges = m.flex_elemedge + m.flex_elemedgeadr[mesh.id];
  const double* matrices = m.flex_stiffness + m.flex_stiffnessadr[mesh.id];
  for (int64_t e : mesh.elements()) {
    visit(e, edges + e * kEdges, EdgeMatrix<kEdges>{matrices + e * kStretchEntries});
  }
}

// Damping acts on what the squared length would gain over a step at the present rate.
Growths growths(const Model& m, WorldData& d, const FlexMesh& mesh, double elastic, double damping,
                Scratch& scratch) {
  const int first = m.flex_edgeadr[mesh.id];
  auto* growth = scratch.array<double>(m.flex_edgenum[mesh.id]);
  forEachChunk(d, m.flex_edgenum[mesh.id], [&](Counter<1> edges) {
    for (int e : edges) {
      const double length = d.flexedge_length[first + e], rate = d.flexedge_velocity[first + e];
      growth[e] = elastic * (square(length) - square(m.flexedge_length0[first + e])) +
                  damping * rate * (2 * length - m.opt.timestep * rate);
    }
  });
  return {growth, elastic != 0 ? plasticStretch(m, d, mesh) : nullptr};
}

template <int kCount>
bool holdsAny(const Counter<1>& own, const int* items) {
  bool found = false;
  for (int i = 0; i < kCount; i++) found |= own.contains(items[i]);
  return found;
}

template <int kDim>
void sumTensions(const Model& m, const FlexMesh& mesh, const Growths& growth, Counter<1> own_edges,
                 double* tensions) {
  const bool owns_all = *own_edges.end() - *own_edges.begin() == m.flex_edgenum[mesh.id];
  for (int edge : own_edges) tensions[edge] = 0;
  forEachElement<kDim>(m, mesh, [&](int64_t e, const int* edges, const auto& k) {
    if (!owns_all && !holdsAny<edgeCount(kDim)>(own_edges, edges)) return;
    const auto own = k.times(growth, e, edges);
    for (int a = 0; a < edgeCount(kDim); a++) {
      if (owns_all || own_edges.contains(edges[a])) tensions[edges[a]] += own[a];
    }
  });
}

// How an edge's vector changes with a corner.
template <int kDim>
constexpr int signAt(int edge, int corner) {
  return (kSimplexEdges[kDim][edge][1] == corner) - (kSimplexEdges[kDim][edge][0] == corner);
}

// The Gauss-Newton term is 2 G' k G, where row a of G holds the vector of edge a at one end and its
// negative at the other. The geometric term is kept for taut edges only, where it is positive.
// This adds the blocks above the diagonal, in some rows.
template <int kDim>
void assemble(const Model& m, const FlexMesh& mesh, const Vec3d* x, const Growths& growth,
              Counter<1> rows, Assembly<Block3> assembly) {
  constexpr int kEdges = edgeCount(kDim), kCorners = kDim + 1;
  forEachElement<kDim>(m, mesh, [&](int64_t e, const int* edges, const auto& k) {
    const int* corners = mesh.cornersOf(e);
    if (!holdsAny<kCorners>(rows, corners)) return;
    const int* slots = assembly.slots + e * kCorners * kCorners;
    const auto tensions = k.times(growth, e, edges);
    Quad spans[kEdges];
#pragma GCC unroll 6
    for (int a = 0; a < kEdges; a++) {
      const auto [from, to] = kSimplexEdges[kDim][a];
      spans[a] = masked(loadPadded(x + corners[to]) - loadPadded(x + corners[from]),
                        QuadBits{-1, -1, -1, 0});
    }
#pragma GCC unroll 6
    for (int pair = 0; pair < kEdges; pair++) {
      const auto [i, j] = kSimplexEdges[kDim][pair];
      if (!rows.contains(std::min(corners[i], corners[j]))) continue;
      Block3 block = Block3::diagonal(Quad{} - max(tensions[pair], 0));
#pragma GCC unroll 6
      for (int b = 0; b < kEdges; b++) {
        if (signAt<kDim>(b, j) == 0) continue;
        Quad pull{};
#pragma GCC unroll 6
        for (int a = 0; a < kEdges; a++) {
          const int sign = signAt<kDim>(a, i) * signAt<kDim>(b, j);
          if (sign != 0) pull += spans[a] * (2 * sign * k(a, b));
        }
        block.addOuter(pull, spans[b]);
      }
      if (corners[j] < corners[i]) {
        assembly.blocks[slots[i * kCorners + j]] += block;
      } else {
        assembly.blocks[slots[j * kCorners + i]] += transposed(block);
      }
    }
  });
}

// The matrix is symmetric, and its rows sum to zero, since a translation takes no force.
void completeRows(const Stencil& stencil, Counter<1> rows, Block3* blocks) {
  for (int row : rows) {
    const int diagonal = stencil.diagonals[row];
    Block3 total{};
    for (int k = stencil.starts[row]; k < diagonal; k++) {
      blocks[k] = transposed(blocks[stencil.mirrors[k]]);
      total += blocks[k];
    }
    for (int k = diagonal + 1; k < stencil.starts[row + 1]; k++) total += blocks[k];
    blocks[diagonal] = total * -1;
  }
}

}  // namespace

void addStretchForce(const Model& m, WorldData& d, const FlexMesh& mesh, double elastic,
                     double damping, Quad* forces) {
  Scratch scratch(d);
  auto* tensions = scratch.array<double>(m.flex_edgenum[mesh.id]);
  const Growths growth = growths(m, d, mesh, elastic, damping, scratch);
  const auto sumAll = mesh.dim == 2 ? sumTensions<2> : sumTensions<3>;
  forEachOwner(d, m.flex_edgenum[mesh.id], m.flex_edgenum[mesh.id],
               [&](Counter<1> edges) { sumAll(m, mesh, growth, edges, tensions); });
  const Vec3d* x = mesh.vertices(d);
  for (int e : mesh.edges()) {
    const auto [a, b] = m.flex_edge[e];
    const Quad pull = (loadPadded(x + b) - loadPadded(x + a)) * *tensions++;
    forces[a] += pull;
    forces[b] -= pull;
  }
}

void setStretchStiffness(const Model& m, WorldData& d, const FlexMesh& mesh, const Stencil& stencil,
                         Block3* blocks) {
  Scratch scratch(d);
  const Growths growth = growths(m, d, mesh, 1, 0, scratch);
  const auto assembleRows = mesh.dim == 2 ? assemble<2> : assemble<3>;
  forEachOwner(d, mesh.pointCount(), mesh.pointCount(), [&](Counter<1> rows) {
    assembleRows(m, mesh, mesh.vertices(d), growth, rows, {blocks, stencil.slots.data()});
  });
  forEachChunk(d, mesh.pointCount(), [&](Counter<1> rows) { completeRows(stencil, rows, blocks); });
}

}  // namespace supple
