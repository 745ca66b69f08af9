// Ideal plasticity by radial return: after each step, an elastic strain e whose von Mises measure
// passes the yield strain y is scaled back to it, and the material keeps the difference.
#include "engine/flex/plasticity.h"

#include "engine/flex/plate.h"
#include "engine/flex/rod.h"
#include "engine/math/spatial/linear_element.h"

namespace supple {
namespace {

double trace(const Mat3d& a) { return a[0].x + a[1].y + a[2].z; }

// Green's strain is the sum of -s sym(g g') / 2 over the edges, where s is the growth of an edge's
// squared length, and g and g' are the gradients at its ends.
template <int kDim>
Mat3d greenStrain(const LinearElement& element, const double* growths) {
  Mat3d strain{};
  for (int a : upTo(edgeCount(kDim))) {
    const Vec3d from = element.gradients[kSimplexEdges[kDim][a][0]] * (-0.25 * growths[a]);
    const Vec3d& to = element.gradients[kSimplexEdges[kDim][a][1]];
    for (int i : upTo(3)) strain[i] += to * from[i] + from * to[i];
  }
  return strain;
}

// Green's strain is not linear in the stretch, so a flow with no trace would still lose volume.
// This gives the even strain v for which det(I + 2 (plastic + v I)) = 1, by Newton's method.
double volumeCorrection(const Mat3d& plastic) {
  constexpr int kIterations = 4;
  double even = 0;
  for (int iteration = 0; iteration < kIterations; iteration++) {
    Mat3d c;
    for (int i : upTo(3)) c[i] = plastic[i] * 2.0 + Vec3d::axis(i) * (1 + 2 * even);
    const Mat3d cofactors{cross(c[1], c[2]), cross(c[2], c[0]), cross(c[0], c[1])};
    const double slope = 2 * trace(cofactors);
    if (!(slope > mjMINVAL)) break;
    even -= (dot(c[0], cofactors[0]) - 1) / slope;
  }
  return even;
}

// A solid flows at constant volume, with the measure sqrt(2/3) |dev e|. A sheet in tension may also
// thin, by the trace of e. One in compression would buckle, and keeps its area.
template <int kDim>
void yieldElement(const int* corners, std::span<const Vec3d> rest, const Vec3d* x, double most,
                  double* kept) {
  constexpr int kEdges = edgeCount(kDim);
  double squares[kEdges], growths[kEdges];
  for (int a : upTo(kEdges)) {
    const int from = corners[kSimplexEdges[kDim][a][0]], to = corners[kSimplexEdges[kDim][a][1]];
    squares[a] = squaredNorm(rest[to] - rest[from]);
    growths[a] = squaredNorm(x[to] - x[from]) - squares[a] - kept[a];
  }
  const LinearElement element(kDim, corners, rest);
  const Mat3d strain = greenStrain<kDim>(element, growths);
  const double dilation = trace(strain);
  const bool thins = kDim == 2 && dilation > 0;
  const double total = squaredNorm(strain[0]) + squaredNorm(strain[1]) + squaredNorm(strain[2]);
  const double flowing = total + square(dilation) * (thins ? 1 : -1.0 / kDim);
  if (!(flowing > 1.5 * square(most))) return;

  const double share = 1 - most / sqrt(flowing / 1.5);
  const double even = thins ? 0 : dilation / kDim;
  for (int a : upTo(kEdges)) kept[a] += share * (growths[a] - 2 * even * squares[a]);
  if constexpr (kDim == 3) {
    const double correction = volumeCorrection(greenStrain<kDim>(element, kept));
    for (int a : upTo(kEdges)) kept[a] += 2 * correction * squares[a];
  }
}

void yieldStretch(const Model& m, const FlexMesh& mesh, const Vec3d* x, double* kept,
                  Scratch& scratch) {
  const std::span rest(scratch.array<Vec3d>(mesh.pointCount()), mesh.pointCount());
  for (int v : mesh.points())
    rest[v] = scale(m.flex_vert0[m.flex_vertadr[mesh.id] + v], m.flex_size[mesh.id] * 2.0);
  const auto yield = mesh.dim == 2 ? yieldElement<2> : yieldElement<3>;
  for (int64_t e : mesh.elements())
    yield(mesh.cornersOf(e), rest, x, m.flex_yield[mesh.id][0], kept + e * edgeCount(mesh.dim));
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
    if (double* kept = plasticStretch(m, d, mesh)) yieldStretch(m, mesh, x, kept, scratch);
    if (double* kept = plasticBending(m, d, mesh)) yieldPlate(m, mesh, x, kept);
  }
}

}  // namespace supple
