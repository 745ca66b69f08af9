// An element stores the energy s' k s / 4, where s is the growth of its edges' squared lengths. So
// it pulls the ends of each edge together by (k s) times the vector between them.
#include "engine/data/flex_material.h"
#include "engine/flex/elasticity.h"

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
Growths growths(const Model& m, const WorldData& d, const FlexMesh& mesh, double elastic,
                double damping, Scratch& scratch) {
  const int first = m.flex_edgeadr[mesh.id];
  auto* growth = scratch.array<double>(m.flex_edgenum[mesh.id]);
  for (int e : mesh.edges()) {
    const double length = d.flexedge_length[e], rate = d.flexedge_velocity[e];
    growth[e - first] = elastic * (square(length) - square(m.flexedge_length0[e])) +
                        damping * rate * (2 * length - m.opt.timestep * rate);
  }
  return {growth, elastic != 0 ? plasticStretch(m, d, mesh) : nullptr};
}

template <int kDim>
void sumTensions(const Model& m, const FlexMesh& mesh, const Growths& growth, double* tensions) {
  forEachElement<kDim>(m, mesh, [&](int64_t e, const int* edges, const auto& k) {
    const auto own = k.times(growth, e, edges);
    for (int a = 0; a < edgeCount(kDim); a++) tensions[edges[a]] += own[a];
  });
}

// The Gauss-Newton term is 2 G' k G, where row a of G holds the vector of edge a at one end and its
// negative at the other. The geometric term is kept for taut edges only, where it is positive.
template <int kDim>
void assemble(const Model& m, const FlexMesh& mesh, const Vec3d* x, const Growths& growth,
              Assembly<Block3> assembly) {
  constexpr int kEdges = edgeCount(kDim), kCorners = kDim + 1;
  forEachElement<kDim>(m, mesh, [&](int64_t e, const int* edges, const auto& k) {
    const int* corners = mesh.cornersOf(e);
    const auto tensions = k.times(growth, e, edges);
    Quad spans[kEdges], pulls[kCorners][kEdges] = {};
#pragma GCC unroll 6
    for (int a = 0; a < kEdges; a++) {
      const auto [from, to] = kSimplexEdges[kDim][a];
      spans[a] = toQuad(x[corners[to]] - x[corners[from]]);
#pragma GCC unroll 6
      for (int b = 0; b < kEdges; b++) {
        const Quad pull = spans[a] * (2 * k(a, b));
        pulls[to][b] += pull;
        pulls[from][b] -= pull;
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < kCorners; i++) {
      Block3 row[kCorners] = {};
#pragma GCC unroll 6
      for (int b = 0; b < kEdges; b++) {
        const auto [from, to] = kSimplexEdges[kDim][b];
        const double taut = i == to ? max(tensions[b], 0) : i == from ? -max(tensions[b], 0) : 0;
        Block3 block = Block3::diagonal(Quad{} + taut);
        block.addOuter(pulls[i][b], spans[b]);
        row[to] += block;
        row[from] += block * -1;
      }
      for (const Block3& block : row) assembly.blocks[*assembly.slots++] += block;
    }
  });
}

}  // namespace

void addStretchForce(const Model& m, const WorldData& d, const FlexMesh& mesh, double elastic,
                     double damping, Quad* forces) {
  Scratch scratch(d);
  auto* tensions = scratch.filled<double>(m.flex_edgenum[mesh.id]);
  const auto sumAll = mesh.dim == 2 ? sumTensions<2> : sumTensions<3>;
  sumAll(m, mesh, growths(m, d, mesh, elastic, damping, scratch), tensions);
  const Vec3d* x = mesh.vertices(d);
  for (int e : mesh.edges()) {
    const auto [a, b] = m.flex_edge[e];
    const Quad pull = (loadPadded(x + b) - loadPadded(x + a)) * *tensions++;
    forces[a] += pull;
    forces[b] -= pull;
  }
}

void addStretchStiffness(const Model& m, const WorldData& d, const FlexMesh& mesh,
                         Assembly<Block3> assembly) {
  Scratch scratch(d);
  const auto assembleAll = mesh.dim == 2 ? assemble<2> : assemble<3>;
  assembleAll(m, mesh, mesh.vertices(d), growths(m, d, mesh, 1, 0, scratch), assembly);
}

}  // namespace supple
