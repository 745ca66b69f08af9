#include "engine/constraint/kinds/flex_equality.h"

#include "engine/constraint/sinks/public_rows.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/math/scalar/pack.h"

namespace supple {
namespace {

class FlexRows {
 public:
  FlexRows(const Model& m, const WorldData& d, int equality, PublicRows& sink)
      : m_(m), d_(d), mesh_(m, m.eq_obj1id[equality]), equality_(equality), sink_(sink) {}

  // An edge that nothing moves has no row.
  void addEdges() {
    const int* sizes = m_.flexedge_J_rownnz;
    const int end = m_.flex_edgeadr[mesh_.id] + m_.flex_edgenum[mesh_.id];
    for (int first = m_.flex_edgeadr[mesh_.id], stop = 0; first < end; first = stop + 1) {
      stop = static_cast<int>(std::find(sizes + first, sizes + end, 0) - sizes);
      if (stop == first) continue;
      const int start = m_.flexedge_J_rowadr[first];
      const int row = sink_.addEach(mjCNSTR_EQUALITY, equality_, {sizes + first, sizes + stop},
                                    m_.flexedge_J_colind + start, d_.flexedge_J + start);
      describe(
          row, stop - first,
          [&](int i) { return d_.flexedge_length[first + i] - m_.flexedge_length0[first + i]; },
          [&](int i) { return m_.flexedge_invweight0[first + i]; });
    }
  }

  void addVertices() {
    for (int vertex : mesh_.points()) {
      const int v = m_.flex_vertadr[mesh_.id] + vertex;
      const int start = m_.flexvert_J_rowadr[v][0], size = m_.flexvert_J_rownnz[v][0];
      if (size == 0) continue;
      const int row = copyRows(2, {flat(m_.flexvert_J_colind) + start, static_cast<size_t>(size)},
                               flat(d_.flexvert_J) + start);
      // A vertex that is fixed has no inverse inertia, and its rows would be infinitely stiff.
      const double own = m_.body_invweight0[mesh_.bodies[vertex]][0];
      describe(
          row, 2, [&](int i) { return d_.flexvert_length[v][i]; },
          [&](int i) { return own > mjMINVAL ? own : inverseInertiaOf(start + i * size, size); });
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

    const PublicRows::Entries entries = sink_.add(mjCNSTR_EQUALITY, equality_, mode_count, columns);
    const Mat3d rotation = patchRotation(patch, x);
    const Vec3d* rest = m_.flex_node0 + m_.flex_nodeadr[mesh_.id];
    struct Rate {
      Vec3d local;
      int node, column;
    };
    auto* shifts = scratch.array<Vec3d>(nodes.size());
    ArenaList<Rate> rates(scratch.arena(), dofs.size());
    for (int k : upTo(patch.size())) {
      const int node = nodes[k];
      shifts[k] = rotation.toLocal(x[node] - x[nodes[0]]) - (rest[node] - rest[nodes[0]]);
      forEachPointColumn(m_, d_, mesh_.bodies[node], x[node], [&](int dof, const Vec3d& velocity) {
        const auto column = std::ranges::lower_bound(columns, dof) - columns.begin();
        rates.push({rotation.toLocal(velocity), k, entries.places[column]});
      });
    }
    auto* errors = scratch.filled<double>(mode_count);
    for (int i : upTo(mode_count)) {
      const auto* shape = reinterpret_cast<const Vec3d*>(mode) + i * nodes.size();
      double* row = entries.values + i * entries.stride;
      std::fill_n(row, entries.stride, 0.0);
      for (const Rate& rate : rates) row[rate.column] += dot(shape[rate.node], rate.local);
      for (int k : upTo(patch.size())) errors[i] += dot(shape[k], shifts[k]);
    }
    describe(
        entries.first_row, mode_count, [&](int i) { return errors[i]; },
        [&](int) { return inverse_inertia; });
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
    const PublicRows::Entries entries = sink_.add(mjCNSTR_EQUALITY, equality_, rows, columns);
    for (int i : upTo(rows)) {
      for (int k : upTo(std::ssize(columns))) entries.at(i, k) = *values++;
    }
    return entries.first_row;
  }

  // Rows share the work of their impedances, a pack at a time.
  template <class ErrorOf, class InverseInertiaOf>
  void describe(int first_row, int count, ErrorOf error_of, InverseInertiaOf inverse_inertia_of) {
    Softness softness = at_rest_;
    for (int first = 0; first < count; first += Pack::kLanes) {
      const int lanes = std::min(Pack::kLanes, count - first);
      double errors[Pack::kLanes];
      for (int k = 0; k < Pack::kLanes; k++) errors[k] = error_of(first + std::min(k, lanes - 1));
      const SoftnessOf<Pack> each(m_, m_.eq_solref[equality_].data(),
                                  m_.eq_solimp[equality_].data(), Pack::load(errors));
      for (int k : upTo(lanes)) {
        softness.impedance = each.impedance.lane(k);
        softness.impedance_slope = each.impedance_slope.lane(k);
        sink_.describe(first_row + first + k, errors[k], 0, inverse_inertia_of(first + k),
                       softness);
      }
    }
  }

  const Model& m_;
  const WorldData& d_;
  const FlexMesh mesh_;
  const int equality_;
  PublicRows& sink_;
  const Softness at_rest_{m_, m_.eq_solref[equality_].data(), m_.eq_solimp[equality_].data(), 0};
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

void addFlexEquality(const Model& m, const WorldData& d, int equality, PublicRows& sink) {
  if (flexAsleep(m, d, FlexMesh(m, m.eq_obj1id[equality]))) return;
  FlexRows rows(m, d, equality, sink);
  if (m.eq_type[equality] == mjEQ_FLEXSTRAIN) {
    rows.addPatch();
  } else if (m.flex_interp[m.eq_obj1id[equality]]) {
    return;
  } else if (m.eq_type[equality] == mjEQ_FLEX) {
    rows.addEdges();
  } else {
    rows.addVertices();
  }
  sink.countAsEqualities();
}

}  // namespace supple
