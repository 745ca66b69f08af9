#include "engine/solver/flex/flexible.h"

#include "engine/solver/flex/flex_descent.h"
#include "engine/solver/primal.h"

namespace supple {
namespace {

// In the units of Metric::cost: for an iteration's work on a quad of the vectors and on a quad of a
// row, and for adding a quad of a row to the matrix that is factored.
constexpr double kVectorCost = 2, kRowCost = 0.6, kRowAssemblyCost = 12;

// Chooses between M, which is nearly free and is enough for soft flexes, and the whole factor of
// the Hessian among the particles. That is made once the iterations have cost more than it would,
// and again as rows change. The choice depends on the state alone, so results repeat.
class PreconditionerChoice {
 public:
  PreconditionerChoice(const FlexDescent& descent, Preconditioner& preconditioner)
      : descent_(descent),
        preconditioner_(preconditioner),
        stiffening_(preconditioner.stiffening()),
        plain_cost_(descent.metric.cost() + kVectorCost * descent.metric.quads() +
                    kRowCost * static_cast<double>(descent.rowSize())),
        whole_cost_(plain_cost_ + preconditioner.wholeSolveCost()),
        factor_cost_(preconditioner.factorCost() +
                     kRowAssemblyCost * static_cast<double>(descent.rowSize())),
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
    is_stale_ |= descent_.changedRows();
    return credit_ > 0 && is_stale_ && improve();
  }

 private:
  // Not if the rows that it must leave out would hold the solver back as much.
  bool wouldHelp() const {
    double taken = stiffening_, left = 1;
    descent_.forEachActiveRow([&](std::span<const int> quads, const Quad* values, double weight) {
      double& most = preconditioner_.fits(quads) ? taken : left;
      most = max(most, preconditioner_.stiffening(quads, values, weight));
    });
    return sqrt(left) * whole_cost_ < sqrt(taken) * plain_cost_;
  }

  bool improve() {
    credit_ = -factor_cost_;
    if (!is_whole_ && !wouldHelp()) return false;
    preconditioner_.beginWhole();
    descent_.forEachActiveRow([&](auto... row) { preconditioner_.addRow(row...); });
    preconditioner_.finishWhole();
    is_whole_ = true;
    is_stale_ = false;
    return true;
  }

  const FlexDescent& descent_;
  Preconditioner& preconditioner_;
  const double stiffening_;
  const double plain_cost_, whole_cost_;  // of an iteration with each
  const double factor_cost_;
  double credit_;  // what the iterations have cost, less what must be spent before a factorization
  bool is_whole_ = false, is_stale_ = true;
};

void solveFlexible(const Model& m, WorldData& d, const Island& island, std::span<int> equalities) {
  Scratch scratch(d);
  FlexDescent descent(m, d, island, equalities, scratch.arena());
  if (descent.converged()) return descent.publish();

  Preconditioner preconditioner(m, d, descent.metric, scratch.arena());
  PreconditionerChoice choice(descent, preconditioner);
  for (int iteration : upTo(m.opt.iterations)) {
    if (!descent.iterate(preconditioner, iteration == 0 || choice.afterIteration())) break;
  }
  descent.publish();
}

}  // namespace

void solveWithFlexes(const Model& m, WorldData& d, std::span<const Island> islands) {
  const bool elastic = integratesElasticity(m);
  if (elastic && usesDualNoslip(m)) {
    fail("noslip needs the flag primalnoslip when the solver integrates the elasticity of flexes");
  }
  const std::vector<bool>& flexible = Particles::of(m, d).flexible;
  Scratch scratch(d);
  int id = -1;
  std::span<const MetricEntry> stiffness;  // the discrete step puts all flexes in one island
  ArenaList<int> trees(scratch.arena(), m.ntree), rows(scratch.arena(), d.nefc - d.ne);
  ArenaList<int> equalities(scratch.arena(), d.ne);
  for (const Island& island : islands) {
    if (std::ranges::none_of(island.trees, [&](int tree) { return flexible[tree]; })) {
      solvePrimal(m, d, island);
      continue;
    }
    if (id < 0) id = island.id;
    stiffness = island.stiffness;
    for (int tree : island.trees) trees.push(tree);
    for (int row : island.rows) {
      if (row < d.ne) {
        equalities.push(row);
      } else {
        rows.push(row);
      }
    }
  }
  if (id < 0) return;
  // Stiffness passes forces on to the points that no row touches.
  if (elastic && d.nisland > 0 && !needs(m, kImplicitStiffness)) {
    for (int tree : upTo(m.ntree)) {
      if (flexible[tree] && d.tree_island[tree] < 0) trees.push(tree);
    }
  }
  solveFlexible(m, d, {id, trees, rows, stiffness}, equalities);
}

}  // namespace supple
