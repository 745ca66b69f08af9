#include "engine/flex/kinematics.h"

#include "engine/dynamics/whiten.h"
#include "engine/math/point_quad.h"

namespace supple {
namespace {

void placeVertices(const Model& m, State& d, const FlexMesh& mesh) {
  const int first = m.flex_vertadr[mesh.id];
  if (!mesh.is_interpolated) {
    for (int v : mesh.points()) d.flexvert_xpos[first + v] = mesh.position(d, v);
    return;
  }
  Scratch scratch(d);
  const Vec3d* nodes = pointPositions(d, mesh, scratch.arena());
  const Lattice lattice = mesh.lattice();
  for (int v : run(first, m.flex_vertnum[mesh.id])) {
    Quad sum{};
    lattice.forEachWeight(m.flex_vert0[v], [&](int node, double weight) {
      sum += loadPadded(nodes + node) * weight;
    });
    d.flexvert_xpos[v] = toVec3(sum);
  }
}

template <int kDim>
void boundElements(const Model& m, State& d, const FlexMesh& mesh) {
  const Vec3d* vertices = mesh.vertices(d);
  const int* corners = mesh.cornersOf(0);
  const double radius = m.flex_radius[mesh.id];
  for (auto& box : std::span(d.flexelem_aabb + m.flex_elemadr[mesh.id], mesh.element_count)) {
    Quad low = loadPadded(vertices + *corners++), high = low;
    for (int i = 0; i < kDim; i++) {
      const Quad corner = loadPadded(vertices + *corners++);
      low = lesser(low, corner), high = greater(high, corner);
    }
    const Quad center = (low + high) * 0.5, half = high - center + radius;
    std::memcpy(box.data(), &center, sizeof center);
    std::memcpy(box.data() + 3, &half, sizeof(Vec3d));
  }
}

bool needsEdgeRates(const Model& m, int flex) {
  return m.flex_edgeequality[flex] == kEdgeEquality || m.flex_edgestiffness[flex] != 0 ||
         m.flex_edgedamping[flex] != 0 || m.flex_damping[flex] != 0;
}

bool isFreeParticle(const Model& m, int body) {
  return m.body_simple[body] == 2 && m.body_dofnum[body] == 3;
}

void measureEdges(const Model& m, State& d, const FlexMesh& mesh, bool with_jacobian) {
  const Vec3d* vertices = mesh.vertices(d);
  for (int e : mesh.edges()) {
    const std::array<int, 2> ends = m.flex_edge[e];
    const Vec3d span = vertices[ends[1]] - vertices[ends[0]];
    const double length = d.flexedge_length[e] = norm(span);
    if (!with_jacobian) continue;
    const Vec3d direction = length < mjMINVAL ? Vec3d::axis(0) : span / length;
    const int bodies[2] = {mesh.bodies[ends[0]], mesh.bodies[ends[1]]};
    double* row = d.flexedge_J + m.flexedge_J_rowadr[e];
    if (m.flexedge_J_rownnz[e] == 6 && isFreeParticle(m, bodies[0]) &&
        isFreeParticle(m, bodies[1])) {
      const int* columns = m.flexedge_J_colind + m.flexedge_J_rowadr[e];
      const Vec3d forward = bodies[0] < bodies[1] ? direction : -direction;
      const Motion<double>*early = d.cdof + columns[0], *late = d.cdof + columns[3];
      for (int k = 0; k < 3; k++) {
        row[k] = -dot(early[k].linear, forward), row[3 + k] = dot(late[k].linear, forward);
      }
      continue;
    }
    row += m.flexedge_J_rownnz[e];
    forEachDofBetween(m, bodies[0], bodies[1], [&](int dof, int side) {
      const Vec3d velocity = d.cdof[dof].at(offsetIn(m, d, bodies[side], vertices[ends[side]]));
      *--row = (2 * side - 1) * dot(direction, velocity);
    });
  }
}

// Calls visit(neighbor, weight, u, v) for each neighbor of a vertex, with its offset at rest.
template <class Visit>
void forEachSpoke(const Model& m, const FlexMesh& mesh, int vertex, Visit visit) {
  const int first = m.flex_vertadr[mesh.id];
  const Vec3d* rest = m.flex_vert0 + first;
  const Vec3d extent = m.flex_size[mesh.id] * 2.0;
  const double stand_in =
      max(m.body_mass[mesh.bodies[vertex]], mjMINVAL);  // for a pin to the world
  for (int k : run(m.flex_vertedgeadr[first + vertex], m.flex_vertedgenum[first + vertex])) {
    const auto [a, b] = m.flex_edge[m.flex_edgeadr[mesh.id] + flat(m.flex_vertedge)[k]];
    const int neighbor = a + b - vertex;
    const Vec3d spoke = scale(rest[neighbor] - rest[vertex], extent);
    const double mass = m.body_mass[mesh.bodies[neighbor]];
    visit(neighbor, mass > mjMINVAL ? mass : stand_in, spoke.x, spoke.y);
  }
}

// The inverse of the second moment of each vertex's spokes.
void setVertexMetrics(Model& m, const FlexMesh& mesh) {
  for (int vertex : mesh.points()) {
    double uu = 0, uv = 0, vv = 0;
    forEachSpoke(m, mesh, vertex, [&](int, double weight, double u, double v) {
      uu += weight * u * u, uv += weight * u * v, vv += weight * v * v;
    });
    const double determinant = uu * vv - uv * uv;
    const double inverse = determinant > 1e-8 * square(uu + vv) ? 1 / determinant : 0;
    m.flex_vertmetric[m.flex_vertadr[mesh.id] + vertex] = {vv * inverse, -uv * inverse,
                                                           -uv * inverse, uu * inverse};
  }
}

// The deformation gradient F = [s t] at a vertex is the least-squares fit to its spokes. Its two
// rows are tr(F'F) - 2 and det(F'F) - 1, times the root of its mass (Chen, Kry and Vouga 2019).
void measureVertex(const Model& m, State& d, const FlexMesh& mesh, int vertex, int* slot_of_dof) {
  const int id = m.flex_vertadr[mesh.id] + vertex;
  const std::array<double, 4>& metric = m.flex_vertmetric[id];
  const auto forEachShare = [&](auto visit) {
    forEachSpoke(m, mesh, vertex, [&](int neighbor, double weight, double u, double v) {
      visit(neighbor, weight * (metric[0] * u + metric[1] * v),
            weight * (metric[2] * u + metric[3] * v));
    });
  };
  const Vec3d* x = mesh.vertices(d);
  Vec3d s{}, t{};
  forEachShare([&](int neighbor, double in_s, double in_t) {
    s += (x[neighbor] - x[vertex]) * in_s, t += (x[neighbor] - x[vertex]) * in_t;
  });
  const double mass = m.body_mass[mesh.bodies[vertex]];
  const double gain = metric[0] == 0 ? 0 : mass > mjMINVAL ? sqrt(mass) : 1;
  const double ss = dot(s, s), st = dot(s, t), tt = dot(t, t);
  d.flexvert_length[id] = {gain * (ss + tt - 2), gain * (ss * tt - st * st - 1)};

  const int start = m.flexvert_J_rowadr[id][0], size = m.flexvert_J_rownnz[id][0];
  double *trace_row = flat(d.flexvert_J) + start, *area_row = trace_row + size;
  std::fill_n(trace_row, 2 * size, 0.0);
  for (int k : upTo(size)) slot_of_dof[flat(m.flexvert_J_colind)[start + k]] = k;
  const Vec3d area_by_s = s * tt - t * st, area_by_t = t * ss - s * st;
  const auto addPoint = [&](int point, double in_s, double in_t) {
    in_s *= 2 * gain, in_t *= 2 * gain;
    const Vec3d trace = s * in_s + t * in_t, area = area_by_s * in_s + area_by_t * in_t;
    forEachPointColumn(m, d, mesh.bodies[point], x[point], [&](int dof, const Vec3d& velocity) {
      trace_row[slot_of_dof[dof]] += dot(trace, velocity);
      area_row[slot_of_dof[dof]] += dot(area, velocity);
    });
  };
  double own_s = 0, own_t = 0;
  forEachShare([&](int neighbor, double in_s, double in_t) {
    addPoint(neighbor, in_s, in_t);
    own_s -= in_s, own_t -= in_t;
  });
  if (size > 0) addPoint(vertex, own_s, own_t);
}

}  // namespace

void placeFlexes(const Model& m, State& d) {
  d.efm_active = integratesElasticity(m);
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    placeVertices(m, d, mesh);
    (mesh.dim == 1   ? boundElements<1>
     : mesh.dim == 2 ? boundElements<2>
                     : boundElements<3>)(m, d, mesh);
    if (!mesh.hasFreeVertices()) continue;
    measureEdges(m, d, mesh, needsEdgeRates(m, f));
    if (m.flex_edgeequality[f] != kVertexEquality) continue;
    Scratch scratch(d);
    int* slot_of_dof = scratch.array<int>(m.nv);
    for (int vertex : mesh.points()) measureVertex(m, d, mesh, vertex, slot_of_dof);
  }
}

void flexEdgeVelocities(const Model& m, State& d) {
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    if (!mesh.hasFreeVertices() || !needsEdgeRates(m, f)) continue;
    for (int e : mesh.edges()) d.flexedge_velocity[e] = edgeRow(m, d, e).dot(d.qvel);
  }
}

void setFlexConstants(Model& m, State& d) {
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
