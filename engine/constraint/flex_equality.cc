#include "engine/constraint/flex_equality.h"

#include "engine/dynamics/flex_points.h"

namespace supple {
namespace {

class FlexRows {
 public:
  FlexRows(const Model& m, const State& d, int equality, RowWriter& writer)
      : m_(m), d_(d), mesh_(m, m.eq_obj1id[equality]), equality_(equality), writer_(writer) {}

  void addEdges() {
    for (int e : mesh_.edges()) {
      const int start = m_.flexedge_J_rowadr[e], size = m_.flexedge_J_rownnz[e];
      if (size == 0) continue;
      const int row = copyRows(1, {m_.flexedge_J_colind + start, static_cast<size_t>(size)},
                               d_.flexedge_J + start);
      describe(row, d_.flexedge_length[e] - m_.flexedge_length0[e], m_.flexedge_invweight0[e]);
    }
  }

  void addVertices() {
    for (int vertex : mesh_.points()) {
      const int v = m_.flex_vertadr[mesh_.id] + vertex;
      const int start = m_.flexvert_J_rowadr[v][0], size = m_.flexvert_J_rownnz[v][0];
      if (size == 0) continue;
      const int row = copyRows(2, {flat(m_.flexvert_J_colind) + start, static_cast<size_t>(size)},
                               flat(d_.flexvert_J) + start);
      for (int i : upTo(2)) {
        // A vertex that is fixed has no inverse inertia, and its rows would be infinitely stiff.
        const double own = m_.body_invweight0[mesh_.bodies[vertex]][0];
        describe(row + i, d_.flexvert_length[v][i],
                 own > 0 ? own : inverseInertiaOf(start + i * size, size));
      }
    }
  }

  // Each row is the amplitude of one mode, in the axes that turn with the patch.
  void addPatch() {
    const Lattice lattice = mesh_.lattice();
    const int id = lattice.patchNamed(m_.eq_data[equality_].data());
    const double* mode = mesh_.patchMatrix(lattice, id);
    const int mode_count = static_cast<int>(*mode++);
    const Patch patch = lattice.patch(id);
    const std::span<const int> nodes(patch.nodes, patch.size());

    Scratch scratch(d_);
    auto* x = scratch.array<Vec3d>(mesh_.pointCount());
    ArenaList<int> dofs(scratch.arena(), 3 * nodes.size());
    double inverse_inertia = 0;
    for (int node : nodes) {
      x[node] = mesh_.position(d_, node);
      inverse_inertia += m_.body_invweight0[mesh_.bodies[node]][0] / patch.size();
      forEachDofMoving(m_, mesh_.bodies[node], [&](int dof) { dofs.push(dof); });
    }
    std::sort(dofs.begin(), dofs.end());
    const std::span<const int> columns(dofs.begin(), std::unique(dofs.begin(), dofs.end()));
    if (columns.empty() || mode_count == 0) return;

    const RowWriter::Block block = writer_.add(mjCNSTR_EQUALITY, equality_, mode_count, columns);
    const Mat3d rotation = patchRotation(patch, x);
    const Vec3d* rest = m_.flex_node0 + m_.flex_nodeadr[mesh_.id];
    auto* errors = scratch.filled<double>(mode_count);
    const auto forEachMode = [&](long k, auto visit) {
      for (int i : upTo(mode_count)) visit(i, Vec3d::load(mode + 3 * (long{i} * patch.size() + k)));
    };
    for (int i : upTo(mode_count)) {
      for (int k : upTo(std::ssize(columns))) block.at(i, k) = 0;
    }
    for (int k : upTo(patch.size())) {
      const int node = nodes[k];
      const Vec3d shift = rotation.toLocal(x[node] - x[nodes[0]]) - (rest[node] - rest[nodes[0]]);
      forEachMode(k, [&](int i, const Vec3d& shape) { errors[i] += dot(shape, shift); });
      forEachPointColumn(m_, d_, mesh_.bodies[node], x[node], [&](int dof, const Vec3d& velocity) {
        const int column =
            static_cast<int>(std::ranges::lower_bound(columns, dof) - columns.begin());
        const Vec3d local = rotation.toLocal(velocity);
        forEachMode(k,
                    [&](int i, const Vec3d& shape) { block.at(i, column) += dot(shape, local); });
      });
    }
    for (int i : upTo(mode_count)) describe(block.first_row + i, errors[i], inverse_inertia);
  }

 private:
  double inverseInertiaOf(int start, int size) const {
    double sum = 0;
    for (int k : run(start, size)) {
      sum += square(flat(d_.flexvert_J)[k]) * m_.dof_invweight0[flat(m_.flexvert_J_colind)[k]];
    }
    return sum;
  }

  int copyRows(int rows, std::span<const int> columns, const double* values) {
    const RowWriter::Block block = writer_.add(mjCNSTR_EQUALITY, equality_, rows, columns);
    for (int i : upTo(rows)) {
      for (int k : upTo(std::ssize(columns))) block.at(i, k) = *values++;
    }
    return block.first_row;
  }

  void describe(int row, double error, double inverse_inertia) {
    writer_.describe(row, error, 0, inverse_inertia,
                     {m_, m_.eq_solref[equality_].data(), m_.eq_solimp[equality_].data(), error});
  }

  const Model& m_;
  const State& d_;
  const FlexMesh mesh_;
  const int equality_;
  RowWriter& writer_;
};

}  // namespace

void budgetFlexEquality(const Model& m, int equality, RowBudget& budget) {
  const FlexMesh mesh(m, m.eq_obj1id[equality]);
  if (m.eq_type[equality] == mjEQ_FLEX) {
    for (int e : mesh.edges()) budget.add(1, m.flexedge_J_rownnz[e]);
  } else if (m.eq_type[equality] == mjEQ_FLEXVERT) {
    for (int v : run(m.flex_vertadr[mesh.id], m.flex_vertnum[mesh.id])) {
      budget.add(2, m.flexvert_J_rownnz[v][0]);
    }
  } else {
    const Lattice lattice = mesh.lattice();
    const int id = lattice.patchNamed(m.eq_data[equality].data());
    checkId(id, lattice.patchCount(), "cell");
    const Patch patch = lattice.patch(id);
    size_t columns = 0;
    for (int k : upTo(patch.size())) columns += chainLength(m, mesh.bodies[patch.nodes[k]]);
    budget.add(static_cast<size_t>(*mesh.patchMatrix(lattice, id)), columns);
  }
}

void addFlexEquality(const Model& m, const State& d, int equality, RowWriter& writer) {
  if (flexAsleep(m, d, FlexMesh(m, m.eq_obj1id[equality]))) return;
  FlexRows rows(m, d, equality, writer);
  if (m.eq_type[equality] == mjEQ_FLEXSTRAIN) return rows.addPatch();
  if (m.flex_interp[m.eq_obj1id[equality]]) return;
  m.eq_type[equality] == mjEQ_FLEX ? rows.addEdges() : rows.addVertices();
}

}  // namespace supple
