#include "engine/flex/kinematics.h"

#include "engine/data/parallel.h"
#include "engine/dynamics/tree/whiten.h"
#include "engine/flex/ringing.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {
namespace {

// The loops that threads share are kept out of line, so that one thread runs the very same code.
constexpr int kLeastRun = 512;

// The weights of the nodes of a cell, with one axis in each lane.
template <int kOrder>
std::array<Quad, kOrder + 1> lagrangeWeights(const Quad& s) {
  if constexpr (kOrder == 1) {
    return {1 - s, s};
  } else {
    return {(1 - s) * (1 - 2 * s), 4 * s * (1 - s), s * (2 * s - 1)};
  }
}

template <int kOrder>
[[gnu::noinline]] void interpolate(const Lattice& lattice, const Vec3d* nodes,
                                   std::span<const Vec3d> units, Vec3d* vertices) {
  using Ints [[gnu::vector_size(16)]] = int;
  const Quad cells = __builtin_convertvector(
      (Ints{lattice.cells[0], lattice.cells[1], lattice.cells[2], 1}), Quad);
  const int64_t row = lattice.counts[2], layer = row * lattice.counts[1];
  for (const Vec3d& unit : units) {
    const Quad scaled = loadPadded(&unit) * cells;
    const Ints cell = __builtin_convertvector(lesser(greater(scaled, Quad{}), cells - 1), Ints);
    const auto weights = lagrangeWeights<kOrder>(scaled - __builtin_convertvector(cell, Quad));
    const Vec3d* corner = nodes + kOrder * (cell[0] * layer + cell[1] * row + cell[2]);
    const auto blend = [&](int axis, auto value_at) {
      Quad total = value_at(0) * weights[0][axis];
#pragma GCC unroll 2
      for (int i = 1; i <= kOrder; i++) total += value_at(i) * weights[i][axis];
      return total;
    };
    *vertices++ = toVec3(blend(0, [&](int i) {
      return blend(1, [&](int j) {
        return blend(2, [&](int k) { return loadPadded(corner + i * layer + j * row + k); });
      });
    }));
  }
}

template <int kDim>
[[gnu::noinline]] void boundElements(const Model& m, WorldData& d, const FlexMesh& mesh, int first,
                                     int count) {
  const Vec3d* vertices = mesh.vertices(d);
  const int* corners = mesh.cornersOf(first);
  const double radius = m.flex_radius[mesh.id];
  for (auto& box : std::span(d.flexelem_aabb + m.flex_elemadr[mesh.id] + first, count)) {
    Quad low = loadPadded(vertices + *corners++), high = low;
    for (int i = 0; i < kDim; i++) {
      const Quad corner = loadPadded(vertices + *corners++);
      low = lesser(low, corner);
      high = greater(high, corner);
    }
    const Quad center = (low + high) * 0.5, half = high - center + radius;
    storeQuad(box.data(), __builtin_shufflevector(center, half, 0, 1, 2, 4));
    box[4] = half[1];
    box[5] = half[2];
  }
}

bool needsEdgeRates(const Model& m, int flex) {
  return m.flex_edgeequality[flex] == kEdgeEquality || m.flex_edgestiffness[flex] != 0 ||
         m.flex_edgedamping[flex] != 0 || m.flex_damping[flex] != 0;
}

// Takes an offset in flex_vert0 to meters along two axes of a sheet that is flat at rest.
struct RestPlane {
  RestPlane(const Model& m, const FlexMesh& mesh) {
    const Vec3d extent = m.flex_size[mesh.id] * 2.0;
    const auto corner = [&](int k) {
      return scale(m.flex_vert0[m.flex_vertadr[mesh.id] + mesh.cornersOf(0)[k]], extent);
    };
    const Vec3d normal =
        mesh.dim == 2 ? cross(corner(1) - corner(0), corner(2) - corner(0)) : Vec3d::axis(2);
    const Mat3d axes = zAxisTo(normal * copysign(1.0, normal.z)).matrix();
    u = scale(axes.column(0), extent);
    v = scale(axes.column(1), extent);
  }

  Vec3d u, v;
};

// Calls visit(neighbor, weight, u, v) for each neighbor of a vertex, with its offset at rest.
template <class Visit>
void forEachSpoke(const Model& m, const FlexMesh& mesh, const RestPlane& plane, int vertex,
                  Visit visit) {
  const int first = m.flex_vertadr[mesh.id];
  const Vec3d* rest = m.flex_vert0 + first;
  const double stand_in =
      max(m.body_mass[mesh.bodies[vertex]], mjMINVAL);  // for a pin to the world
  for (int k : run(m.flex_vertedgeadr[first + vertex], m.flex_vertedgenum[first + vertex])) {
    const auto [a, b] = m.flex_edge[m.flex_edgeadr[mesh.id] + flat(m.flex_vertedge)[k]];
    const int neighbor = a + b - vertex;
    const Vec3d spoke = rest[neighbor] - rest[vertex];
    const double mass = m.body_mass[mesh.bodies[neighbor]];
    visit(neighbor, mass > mjMINVAL ? mass : stand_in, dot(spoke, plane.u), dot(spoke, plane.v));
  }
}

// The inverse of the second moment of each vertex's spokes.
void setVertexMetrics(Model& m, const FlexMesh& mesh) {
  const RestPlane plane(m, mesh);
  for (int vertex : mesh.points()) {
    double uu = 0, uv = 0, vv = 0;
    forEachSpoke(m, mesh, plane, vertex, [&](int, double weight, double u, double v) {
      uu += weight * u * u;
      uv += weight * u * v;
      vv += weight * v * v;
    });
    const double determinant = uu * vv - uv * uv;
    constexpr double kCollinear = 1e-8;  // about the ratio of the lesser moment to the greater
    const double inverse = determinant > kCollinear * square(uu + vv) ? 1 / determinant : 0;
    m.flex_vertmetric[m.flex_vertadr[mesh.id] + vertex] = {vv * inverse, -uv * inverse,
                                                           -uv * inverse, uu * inverse};
  }
}

// How much a vertex adds to each column of a deformation gradient.
struct Share {
  int vertex;
  double in_s, in_t;
};

// The deformation gradient F = [s t] at a vertex is the least-squares fit to its spokes. Its two
// rows are tr(F'F) - 2 and det(F'F) - 1, times the root of its mass (Chen, Kry and Vouga 2019).
[[gnu::noinline]] void measureVertex(const Model& m, WorldData& d, const FlexMesh& mesh,
                                     const RestPlane& plane, int vertex, int* slot_of_dof,
                                     Share* shares) {
  const int id = m.flex_vertadr[mesh.id] + vertex;
  const std::array<double, 4>& metric = m.flex_vertmetric[id];
  const Vec3d* x = mesh.vertices(d);
  Vec3d s{}, t{};
  Share *next = shares, own{vertex, 0, 0};
  forEachSpoke(m, mesh, plane, vertex, [&](int neighbor, double weight, double u, double v) {
    const Share share{neighbor, weight * (metric[0] * u + metric[1] * v),
                      weight * (metric[2] * u + metric[3] * v)};
    *next++ = share;
    s += (x[neighbor] - x[vertex]) * share.in_s;
    t += (x[neighbor] - x[vertex]) * share.in_t;
    own.in_s -= share.in_s;
    own.in_t -= share.in_t;
  });
  *next++ = own;
  const double mass = m.body_mass[mesh.bodies[vertex]];
  const double gain = metric[0] == 0 ? 0 : mass > mjMINVAL ? sqrt(mass) : 1;
  const double ss = dot(s, s), st = dot(s, t), tt = dot(t, t);
  d.flexvert_length[id] = {gain * (ss + tt - 2), gain * (ss * tt - st * st - 1)};

  const int start = m.flexvert_J_rowadr[id][0], size = m.flexvert_J_rownnz[id][0];
  if (size == 0) return;
  double *trace_row = flat(d.flexvert_J) + start, *area_row = trace_row + size;
  std::fill_n(trace_row, 2 * size, 0.0);
  for (int k : upTo(size)) slot_of_dof[flat(m.flexvert_J_colind)[start + k]] = k;
  const Vec3d area_by_s = s * tt - t * st, area_by_t = t * ss - s * st;
  for (const Share& share : std::span(shares, next)) {
    const double in_s = 2 * gain * share.in_s, in_t = 2 * gain * share.in_t;
    const Vec3d trace = s * in_s + t * in_t, area = area_by_s * in_s + area_by_t * in_t;
    const int body = mesh.bodies[share.vertex];
    forEachPointColumn(m, d, body, x[share.vertex], [&](int dof, const Vec3d& velocity) {
      trace_row[slot_of_dof[dof]] += dot(trace, velocity);
      area_row[slot_of_dof[dof]] += dot(area, velocity);
    });
  }
}

}  // namespace

void placeVertices(const Model& m, WorldData& d, const FlexMesh& mesh) {
  const int first = m.flex_vertadr[mesh.id];
  if (!mesh.is_interpolated) {
    for (int v : mesh.points()) d.flexvert_xpos[first + v] = mesh.position(d, v);
    return;
  }
  Scratch scratch(d);
  const Vec3d* nodes = pointPositions(d, mesh, scratch.arena());
  const Lattice lattice = mesh.lattice();
  forEachRunInParallel(d, m.flex_vertnum[mesh.id], kLeastRun, [&](int start, size_t count) {
    const auto place = lattice.order == 1 ? interpolate<1> : interpolate<2>;
    place(lattice, nodes, {m.flex_vert0 + first + start, count}, d.flexvert_xpos + first + start);
  });
}

void placeFlexes(const Model& m, WorldData& d) {
  d.efm_active = integratesElasticity(m) || isCalming(m, d);
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    placeVertices(m, d, mesh);
    forEachRunInParallel(d, mesh.element_count, 2 * kLeastRun, [&](int first, int count) {
      constexpr std::array kByDimension{boundElements<1>, boundElements<2>, boundElements<3>};
      kByDimension[mesh.dim - 1](m, d, mesh, first, count);
    });
    if (!mesh.hasFreeVertices()) continue;
    measureEdges(m, d, mesh, needsEdgeRates(m, f));
    if (m.flex_edgeequality[f] != kVertexEquality) continue;
    const RestPlane plane(m, mesh);
    forEachRunInParallel(d, mesh.pointCount(), kLeastRun / 8, [&](int first, int count) {
      Scratch scratch(d);
      int* slot_of_dof = scratch.array<int>(m.nv);
      auto* shares = scratch.array<Share>(mesh.pointCount());
      for (int vertex : run(first, count))
        measureVertex(m, d, mesh, plane, vertex, slot_of_dof, shares);
    });
  }
}

void flexEdgeVelocities(const Model& m, WorldData& d) {
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    if (mesh.hasFreeVertices() && needsEdgeRates(m, f)) measureEdgeRates(m, d, mesh);
  }
}

void setFlexConstants(Model& m, WorldData& d) {
  Scratch scratch(d);
  Whitener whitener(m, d, scratch);
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    if (mesh.is_interpolated) continue;
    measureEdges(m, d, mesh, mesh.hasFreeVertices());
    for (int e : mesh.edges()) {
      m.flexedge_length0[e] = d.flexedge_length[e];
      const SparseRow<double> row = edgeRow(m, d, e);
      for (int k : upTo(row.size)) whitener.add(row.columns[k], row.values[k]);
      m.flexedge_invweight0[e] = whitener.inverseInertia();

      // Between two particles, MuJoCo takes the mean and not the sum.
      const int a = mesh.bodies[m.flex_edge[e][0]], b = mesh.bodies[m.flex_edge[e][1]];
      if (a != b && m.body_simple[a] == 2 && m.body_simple[b] == 2) {
        m.flexedge_invweight0[e] = 0.5 * (1 / m.body_mass[a] + 1 / m.body_mass[b]);
      }
    }
    if (m.flex_edgeequality[f] == kVertexEquality) setVertexMetrics(m, mesh);
  }
}

}  // namespace supple
