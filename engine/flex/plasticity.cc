// Ideal plasticity by radial return: after each step, an elastic strain e whose von Mises measure
// passes the yield strain y is scaled back to it, and the material keeps the difference.
#include "engine/flex/plasticity.h"

#include "engine/flex/plate.h"
#include "engine/flex/rod.h"

namespace supple {
namespace {

double trace(const Mat3d& a) { return a[0].x + a[1].y + a[2].z; }

// The products of the vectors of an element's edges from its first corner, as they follow from the
// squared lengths of all its edges. These are in the order of kSimplexEdges.
template <int kDim>
Mat3d gramOf(const double* squares) {
  const auto product = [&](int first, int second, int opposite) {
    return 0.5 * (squares[first] + squares[second] - squares[opposite]);
  };
  if constexpr (kDim == 2) {
    const double xy = product(2, 1, 0);
    return {Vec3d{squares[2], xy, 0}, Vec3d{xy, squares[1], 0}, Vec3d{}};
  } else {
    const double xy = product(0, 2, 1), xz = product(0, 4, 5), yz = product(2, 4, 3);
    return {Vec3d{squares[0], xy, xz}, Vec3d{xy, squares[2], yz}, Vec3d{xz, yz, squares[4]}};
  }
}

// With G those products at rest, and S their growth, inverse(G) S / 2 is Green's strain along the
// edges. It has the same eigenvalues as along any axes.
template <int kDim>
class StrainGauge {
 public:
  explicit StrainGauge(const double* squares) {
    Mat3d g = gramOf<kDim>(squares);
    if (kDim == 2) g[2].z = 1;
    const Mat3d cofactors{cross(g[1], g[2]), cross(g[2], g[0]), cross(g[0], g[1])};
    const double scale = 0.5 / dot(g[0], cofactors[0]);
    half_inverse_ = {cofactors[0] * scale, cofactors[1] * scale, cofactors[2] * scale};
  }

  Mat3d operator()(const double* growths) const { return half_inverse_ * gramOf<kDim>(growths); }

 private:
  Mat3d half_inverse_;
};

// Green's strain is not linear in the stretch, so a flow with no trace would still lose volume.
// This gives the even strain v for which det(I + 2 (plastic + v I)) = 1, by Newton's method.
double volumeCorrection(const Mat3d& plastic) {
  constexpr int kIterations = 4;
  constexpr double kLastChange = 1e-8;  // the next would be about its square
  double even = 0;
  for (int iteration = 0; iteration < kIterations; iteration++) {
    Mat3d c;
    for (int i : upTo(3)) c[i] = plastic[i] * 2.0 + Vec3d::axis(i) * (1 + 2 * even);
    const Mat3d cofactors{cross(c[1], c[2]), cross(c[2], c[0]), cross(c[0], c[1])};
    const double slope = 2 * trace(cofactors);
    if (!(slope > mjMINVAL)) break;
    const double change = (dot(c[0], cofactors[0]) - 1) / slope;
    even -= change;
    if (abs(change) < kLastChange) break;
  }
  return even;
}

// A solid flows at constant volume, with the measure sqrt(2/3) |dev e|. A sheet in tension may also
// thin, by the trace of e. One in compression would buckle, and keeps its area.
template <int kDim>
[[gnu::flatten]] void yieldElement(const int* edges, const double* rest_lengths,
                                   const double* squares_now, double most, double* kept) {
  constexpr int kEdges = edgeCount(kDim);
  double squares[kEdges], growths[kEdges];
#pragma GCC unroll 6
  for (int a = 0; a < kEdges; a++) {
    squares[a] = square(rest_lengths[edges[a]]);
    growths[a] = squares_now[edges[a]] - squares[a] - kept[a];
  }
  const StrainGauge<kDim> strainOf(squares);
  const Mat3d strain = strainOf(growths);
  const double dilation = trace(strain);
  const bool thins = kDim == 2 && dilation > 0;
  const double total = trace(strain * strain);
  const double flowing = total + square(dilation) * (thins ? 1 : -1.0 / kDim);
  if (!(flowing > 1.5 * square(most))) return;

  const double share = 1 - most / sqrt(flowing / 1.5);
  const double even = thins ? 0 : dilation / kDim;
  for (int a : upTo(kEdges)) kept[a] += share * (growths[a] - 2 * even * squares[a]);
  if constexpr (kDim == 3) {
    const double correction = volumeCorrection(strainOf(kept));
    for (int a : upTo(kEdges)) kept[a] += 2 * correction * squares[a];
  }
}

void yieldStretch(const Model& m, WorldData& d, const FlexMesh& mesh, const Vec3d* x, double* kept,
                  Scratch& scratch) {
  const int f = mesh.id, first = m.flex_edgeadr[f];
  auto* squares = scratch.array<double>(m.flex_edgenum[f]);
  forEachChunk(d, m.flex_edgenum[f], [&](Counter<1> edges) {
    for (int e : edges) {
      const auto [a, b] = m.flex_edge[first + e];
      squares[e] = squaredNorm(x[b] - x[a]);
    }
  });
  const auto yield = mesh.dim == 2 ? yieldElement<2> : yieldElement<3>;
  const int64_t count = edgeCount(mesh.dim);
  forEachChunk(d, mesh.element_count, [&](Counter<1> elements) {
    for (int e : elements) {
      yield(m.flex_elemedge + m.flex_elemedgeadr[f] + e * count, m.flexedge_length0 + first,
            squares, m.flex_yield[f][0], kept + e * count);
    }
  });
}

const Vec3d* verticesAfter(const Model& m, const WorldData& d, const FlexMesh& mesh, double lead,
                           Scratch& scratch) {
  Vec3d* x = scratch.copy(mesh.vertices(d), mesh.pointCount());
  for (int v : mesh.points()) {
    forEachNodeColumn(m, d, mesh, v,
                      [&](int dof, const Vec3d& rate) { x[v] += rate * (lead * d.qvel[dof]); });
  }
  return x;
}

}  // namespace

void advanceFlexes(const Model& m, WorldData& d, double lead) {
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    if (PlasticLayout(m, mesh).size() == 0 || flexAsleep(m, d, mesh)) continue;
    if (isRod(mesh)) {
      advanceRod(m, d, mesh, lead);
      continue;
    }
    Scratch scratch(d);
    const Vec3d* x = verticesAfter(m, d, mesh, lead, scratch);
    if (double* kept = plasticStretch(m, d, mesh)) yieldStretch(m, d, mesh, x, kept, scratch);
    if (double* kept = plasticBending(m, d, mesh)) yieldPlate(m, mesh, x, kept);
  }
}

}  // namespace supple
