#include "engine/solver/flexible.h"

#include "engine/flex/preconditioner.h"
#include "engine/solver/descent.h"
#include "engine/solver/flex_rows.h"
#include "engine/solver/primal.h"

namespace supple {
namespace {

// Its vectors span all dofs, and are zero outside the island.
class FlexSystem {
 public:
  FlexSystem(const Model& m, State& d, std::span<const int> trees, std::span<int> rows,
             Arena& arena)
      : metric(m, d, arena),
        m_(m),
        trees_(trees),
        rows_(m, d, rows, metric.particles.places.data(), metric.quads(), arena) {}

  int dofQuads() const { return metric.quads(); }
  const FlexRows& rows() const { return rows_; }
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
  FlexRows rows_;
};

// Chooses between M, which is nearly free and is enough for soft flexes, and the whole factor of
// the Hessian among the particles. That is made once the iterations have cost more than it would,
// and again as rows change. The choice depends on the state alone, so results repeat.
class Strategy {
 public:
  Strategy(const FlexSystem& system, const RowCosts& costs, Preconditioner& preconditioner)
      : rows_(system.rows()),
        costs_(costs),
        preconditioner_(preconditioner),
        stiffening_(preconditioner.stiffening()),
        plain_cost_(system.metric.cost() + 4.0 * system.dofQuads() +
                    static_cast<double>(rows_.size())),
        whole_cost_(plain_cost_ + preconditioner.wholeSolveCost()),
        factor_cost_(preconditioner.factorCost() + 12 * static_cast<double>(rows_.size())),
        credit_(-2 * factor_cost_) {
    // Stiff elasticity is known to need many iterations, so there is no reason to wait.
    if (stiffening_ < square(whole_cost_ / plain_cost_)) return;
    if (preconditioner.wholeMetricCost() == 0) {
      preconditioner.useWholeMetric();
    } else if (kIterationsPerRoot * sqrt(stiffening_) * plain_cost_ > 2 * factor_cost_) {
      improve();
    }
  }

  bool afterIteration() {
    credit_ += is_whole_ ? whole_cost_ : plain_cost_;
    is_stale_ |= costs_.changed_rows > 0;
    return credit_ > 0 && is_stale_ && improve();
  }

 private:
  template <class Visit>
  void forEachActiveRow(Visit visit) const {
    rows_.forEach([&](long row, std::span<const int> quads, const Quad* values) {
      if (costs_.weight()[row] != 0) visit(quads, values, costs_.weight()[row]);
    });
  }

  // Not if the rows that it must leave out would hold the solver back as much.
  bool wouldHelp() const {
    double taken = stiffening_, left = 1;
    forEachActiveRow([&](std::span<const int> quads, const Quad* values, double weight) {
      double& most = preconditioner_.fits(quads) ? taken : left;
      most = max(most, preconditioner_.stiffening(quads, values, weight));
    });
    return sqrt(left) * whole_cost_ < sqrt(taken) * plain_cost_;
  }

  bool improve() {
    credit_ = -factor_cost_;
    if (!is_whole_ && !wouldHelp()) return false;
    preconditioner_.beginWhole();
    forEachActiveRow([&](auto... row) { preconditioner_.addRow(row...); });
    preconditioner_.finishWhole();
    is_whole_ = true, is_stale_ = false;
    return true;
  }

  const FlexRows& rows_;
  const RowCosts& costs_;
  Preconditioner& preconditioner_;
  const double stiffening_;
  const double plain_cost_, whole_cost_,
      factor_cost_;  // of an iteration with each, and of factoring
  double credit_;
  bool is_whole_ = false, is_stale_ = true;
};

void solveFlexible(const Model& m, State& d, int id, std::span<const int> trees,
                   std::span<int> rows) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  const FlexSystem system(m, d, trees, rows, arena);
  const Island island{id, trees, rows};
  Descent descent(m, d, island, system, arena);
  if (descent.converged()) return descent.publish();

  Preconditioner preconditioner(m, d, system.metric, arena);
  Strategy strategy(system, descent.costs(), preconditioner);
  descent.conjugateGradients(preconditioner, [&] { return strategy.afterIteration(); });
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
  solveFlexible(m, d, id, trees, rows);
}

}  // namespace supple
