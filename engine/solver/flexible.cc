#include "engine/solver/flexible.h"

#include "engine/flex/preconditioner.h"
#include "engine/solver/descent.h"
#include "engine/solver/primal.h"

namespace supple {
namespace {

// Its vectors span all dofs, and are zero outside the island.
class FlexSystem {
 public:
  FlexSystem(const Model& m, State& d, const Island& island, Arena& arena)
      : metric(m, d, arena),
        m_(m),
        trees_(island.trees),
        rows_(m, d, island.rows, metric.particles.places.data(), metric.quads(), arena) {}

  int dofQuads() const { return metric.quads(); }
  const TiledRows& rows() const { return rows_; }
  void multiplyMetric(const Quad* x, Quad* result) const { metric.multiply(x, result); }

  Quad* gather(const double* all, Arena& arena) const {
    Quad* own = metric.zeros(arena);
    forEachDof([&](int dof, int place) { numbers(own)[place] = all[dof]; });
    return own;
  }
  void scatter(const Quad* own, double* all) const {
    forEachDof([&](int dof, int place) { all[dof] = numbers(own)[place]; });
  }

  const Metric metric;

 private:
  template <class Visit>
  void forEachDof(Visit visit) const {
    for (int tree : trees_) {
      for (int dof : run(m_.tree_dofadr[tree], m_.tree_dofnum[tree])) {
        visit(dof, metric.particles.places[dof]);
      }
    }
  }

  const Model& m_;
  std::span<const int> trees_;
  TiledRows rows_;
};

// The Hessian as it now is, among the particles.
void follow(Preconditioner& preconditioner, bool whole, const TiledRows& rows,
            const RowCosts& costs) {
  preconditioner.begin(whole);
  for (const TiledRows::Block& block : rows.blocks()) {
    for (int i : upTo(block.rows)) {
      const double weight = costs.weight()[block.first_row + i];
      if (weight == 0) continue;
      preconditioner.addRow({block.quads, static_cast<size_t>(block.width)}, block.row(i), weight);
    }
  }
  preconditioner.finish();
}

void solveFlexible(const Model& m, State& d, const Island& island) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  const FlexSystem system(m, d, island, arena);
  Descent descent(m, d, island, system, arena);
  if (descent.converged()) return descent.publish();

  Preconditioner preconditioner(m, d, system.metric, arena);
  follow(preconditioner, false, system.rows(), descent.costs());
  descent.conjugateGradients(preconditioner, [] { return false; });
  descent.publish();
}

}  // namespace

void solveWithFlexes(const Model& m, State& d, std::span<const Island> islands) {
  const bool elastic = integratesElasticity(m);
  if (elastic && m.opt.noslip_iterations > 0) {
    fail("noslip_iterations must be 0 when the solver integrates the elasticity of flexes");
  }
  const std::vector<bool>& flexible = Particles::of(m, d).flexible;
  Scratch scratch(d);
  int id = -1;
  ArenaList<int> trees(scratch.arena(), m.ntree), rows(scratch.arena(), d.nefc);
  for (const Island& island : islands) {
    if (std::ranges::none_of(island.trees, [&](int tree) { return flexible[tree]; })) {
      solvePrimal(m, d, island);
      continue;
    }
    if (id < 0) id = island.id;
    for (int tree : island.trees) trees.push(tree);
    for (int row : island.rows) rows.push(row);
  }
  if (id < 0) return;
  // Stiffness passes forces on to the points that no row touches.
  for (int tree : upTo(elastic && d.nisland > 0 ? m.ntree : 0)) {
    if (flexible[tree] && d.tree_island[tree] < 0) trees.push(tree);
  }
  solveFlexible(m, d, {id, trees, rows});
}

}  // namespace supple
