#include "engine/flex/edges.h"

#include "engine/data/parallel.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {
namespace {

// How the body of a vertex moves against its parent.
struct Carrier {
  enum Kind : char { kOther, kSlides, kAlongWorldAxes } kind;
  int parent, first_dof, dofs;
};

Carrier carrierOf(const Model& m, const WorldData& d, int body) {
  Carrier carrier{Carrier::kOther, m.body_parentid[body], m.body_dofadr[body], m.body_dofnum[body]};
  if (m.body_simple[body] != 2) {
    for (int j : jointsOf(m, body)) {
      if (m.jnt_type[j] != mjJNT_SLIDE) return carrier;
    }
  }
  const Motion<double>* axes = d.cdof + std::max(carrier.first_dof, 0);
  const bool aligned =
      carrier.dofs == 3 && axes[0].linear.x == 1 && axes[1].linear.y == 1 && axes[2].linear.z == 1;
  carrier.kind = aligned ? Carrier::kAlongWorldAxes : Carrier::kSlides;
  return carrier;
}

[[gnu::noinline]] void fillRow(const Model& m, WorldData& d, const FlexMesh& mesh,
                               const Carrier* carriers, int edge, const Vec3d& direction) {
  const std::array<int, 2> ends = m.flex_edge[edge];
  double* row = d.flexedge_J + m.flexedge_J_rowadr[edge];
  const Carrier &a = carriers[ends[0]], &b = carriers[ends[1]];
  if (a.kind != Carrier::kOther && b.kind != Carrier::kOther && a.parent == b.parent &&
      a.first_dof != b.first_dof) {
    const bool ascends = a.first_dof < b.first_dof;
    const Vec3d forward = ascends ? direction : -direction;
    const Carrier &early = ascends ? a : b, &late = ascends ? b : a;
    for (int i : run(early.first_dof, early.dofs)) *row++ = -dot(d.cdof[i].linear, forward);
    for (int i : run(late.first_dof, late.dofs)) *row++ = dot(d.cdof[i].linear, forward);
    return;
  }
  const int bodies[2] = {mesh.bodies[ends[0]], mesh.bodies[ends[1]]};
  row += m.flexedge_J_rownnz[edge];
  forEachDofBetween(m, bodies[0], bodies[1], [&](int dof, int side) {
    const Vec3d offset = offsetIn(m, d, bodies[side], mesh.vertices(d)[ends[side]]);
    *--row = (2 * side - 1) * dot(direction, d.cdof[dof].at(offset));
  });
}

// Takes the edges in groups of four, which share their roots and divisions. It is kept out of line,
// so that one thread runs the very code that several do.
[[gnu::noinline]] void measureGroups(const Model& m, WorldData& d, const FlexMesh& mesh,
                                     const Carrier* carriers, Counter<1> groups) {
  const Vec3d* vertices = mesh.vertices(d);
  const int start = m.flex_edgeadr[mesh.id], last = start + m.flex_edgenum[mesh.id] - 1;
  const std::array<int, 2>* ends = m.flex_edge;
  const int *sizes = m.flexedge_J_rownnz, *addresses = m.flexedge_J_rowadr;
  double *lengths_out = d.flexedge_length, *rows = d.flexedge_J;
  for (int group : groups) {
    int edges[kQuad];
    Quad spans[kQuad];
#pragma GCC unroll 4
    for (int k = 0; k < kQuad; k++) {
      edges[k] = std::min(start + kQuad * group + k, last);
      const auto [a, b] = ends[edges[k]];
      spans[k] =
          masked(loadPadded(vertices + b) - loadPadded(vertices + a), QuadBits{-1, -1, -1, 0});
    }
    const Quad lengths = sqrt(
        sums(spans[0] * spans[0], spans[1] * spans[1], spans[2] * spans[2], spans[3] * spans[3]));
    for (int k = 0; k < kQuad; k++) lengths_out[edges[k]] = lengths[k];
    if (!carriers) continue;

    const Quad inverses = 1 / lengths;
#pragma GCC unroll 4
    for (int k = 0; k < kQuad; k++) {
      const int e = edges[k];
      const Quad unit = lengths[k] < mjMINVAL ? Quad{1, 0, 0, 0} : spans[k] * inverses[k];
      const Carrier &a = carriers[ends[e][0]], &b = carriers[ends[e][1]];
      if (a.kind != Carrier::kAlongWorldAxes || b.kind != Carrier::kAlongWorldAxes ||
          a.parent != b.parent || sizes[e] != 6) [[unlikely]] {
        fillRow(m, d, mesh, carriers, e, toVec3(unit));
        continue;
      }
      const Quad late = unit * static_cast<double>(a.first_dof < b.first_dof ? 1 : -1);
      double* row = rows + addresses[e];
      storeQuad(row, __builtin_shufflevector(-late, late, 0, 1, 2, 4));
      row[4] = late[1];
      row[5] = late[2];
    }
  }
}

// Whether its columns are two runs of three.
bool hasTwoTriples(const SparseRow<double>& row) {
  return row.size == 6 && row.columns[2] == row.columns[0] + 2 &&
         row.columns[5] == row.columns[3] + 2;
}

}  // namespace

void measureEdges(const Model& m, WorldData& d, const FlexMesh& mesh, bool with_jacobian) {
  Scratch scratch(d);
  Carrier* carriers = nullptr;
  if (with_jacobian) {
    carriers = scratch.array<Carrier>(mesh.pointCount());
    for (int v : mesh.points()) carriers[v] = carrierOf(m, d, mesh.bodies[v]);
  }
  constexpr int kLeastGroups = 256;
  forEachRunInParallel(
      d, quadsFor(m.flex_edgenum[mesh.id]), kLeastGroups,
      [&](int first, int count) { measureGroups(m, d, mesh, carriers, run(first, count)); });
}

void measureEdgeRates(const Model& m, WorldData& d, const FlexMesh& mesh) {
  for (int e : mesh.edges()) {
    const SparseRow<double> row = edgeRow(m, d, e);
    d.flexedge_velocity[e] =
        !hasTwoTriples(row)
            ? row.dot(d.qvel)
            : dot(Vec3d::load(row.values), Vec3d::load(d.qvel + row.columns[0])) +
                  dot(Vec3d::load(row.values + 3), Vec3d::load(d.qvel + row.columns[3]));
  }
}

void applyAlongEdges(const Model& m, const WorldData& d, const FlexMesh& mesh, const double* forces,
                     double factor, double* joint_forces) {
  for (int e : mesh.edges()) {
    const SparseRow<double> row = edgeRow(m, d, e);
    const double force = factor * forces[e];
    if (!hasTwoTriples(row)) {
      row.addTo(joint_forces, force);
      continue;
    }
    for (int k : {0, 3}) {
      double* target = joint_forces + row.columns[k];
      (Vec3d::load(target) + Vec3d::load(row.values + k) * force).store(target);
    }
  }
}

bool subtractPlainEdgeDamping(const Model& m, WorldData& d, int edge, double damping) {
  const SparseRow<double> row = edgeRow(m, d, edge);
  if (!hasTwoTriples(row) || descendsFrom(m, row.columns[3], row.columns[0])) return false;
  for (int k : {0, 3}) {
    if (m.dof_bodyid[row.columns[k]] != m.dof_bodyid[row.columns[k + 2]]) return false;
  }
  for (int k : {0, 3}) {
    const int first = row.columns[k];
    const Vec3d rates = Vec3d::load(row.values + k);
    for (int i = 0; i < 3; i++) {
      double* entries = d.qDeriv + entryBelow(m, first + i, first);
      (Vec3d::load(entries) - rates * (damping * row.values[k + i])).store(entries);
    }
  }
  return true;
}

}  // namespace supple
