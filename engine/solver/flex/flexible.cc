#include "engine/solver/flex/flexible.h"

#include "engine/solver/flex/flex_descent.h"
#include "engine/solver/flex/flex_hessian.h"
#include "engine/solver/primal.h"
#include "engine/solver/systems/ordering.h"

namespace supple {
namespace {

// In the units of Metric::cost: for an iteration's work on a quad of the vectors and on a quad of a
// row, and for adding a quad of a row to the matrix that is factored.
constexpr double kVectorCost = 2, kRowCost = 0.6, kRowAssemblyCost = 12;

double iterationCost(const FlexDescent& descent) {
  return descent.metric.cost() + kVectorCost * descent.metric.quads() +
         kRowCost * static_cast<double>(descent.rowSize());
}

double factorCost(const FlexDescent& descent, const Preconditioner& preconditioner) {
  return preconditioner.factorCost() + kRowAssemblyCost * static_cast<double>(descent.rowSize());
}

// Chooses between M, which is nearly free and is enough for soft flexes, and the whole factor of
// the Hessian among the particles. That is made once the iterations have cost more than it would,
// and again as rows change. The choice depends on the state alone, so results repeat.
class PreconditionerChoice {
 public:
  PreconditionerChoice(const FlexDescent& descent, Preconditioner& preconditioner)
      : descent_(descent),
        preconditioner_(preconditioner),
        stiffening_(preconditioner.stiffening()),
        plain_cost_(iterationCost(descent)),
        whole_cost_(plain_cost_ + preconditioner.wholeSolveCost()),
        factor_cost_(factorCost(descent, preconditioner)),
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
    descent_.forEachRow([&](std::span<const int> quads, const Quad* values, double weight) {
      if (weight == 0) return;
      double& most = preconditioner_.fits(quads) ? taken : left;
      most = max(most, preconditioner_.stiffening(quads, values, weight));
    });
    return sqrt(left) * whole_cost_ < sqrt(taken) * plain_cost_;
  }

  bool improve() {
    credit_ = -factor_cost_;
    if (!is_whole_ && !wouldHelp()) return false;
    preconditioner_.beginWhole();
    descent_.forEachRow([&](auto... row) { preconditioner_.addRow(row...); });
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

void iterateToTolerance(const Model& m, FlexDescent& descent, Preconditioner& preconditioner) {
  PreconditionerChoice choice(descent, preconditioner);
  for (int iteration : upTo(m.opt.iterations)) {
    if (!descent.iterate(preconditioner, iteration == 0 || choice.afterIteration())) break;
  }
}

// Iterates with M alone, if that promises to be cheaper than the Hessian's factor and for as long
// as it is. The Hessian exceeds M, so the gap shows for sure when the optimum is near. Gives true
// then.
bool convergesWithoutFactor(const Model& m, FlexDescent& descent, const Preconditioner& inertia) {
  double stiffening = inertia.stiffening();
  descent.forEachRow(
      [&](auto... row) { stiffening = max(stiffening, inertia.stiffening(row...)); });
  const double affordable = 1.5 * factorCost(descent, inertia) / iterationCost(descent);
  if (kIterationsPerRoot * sqrt(stiffening) > affordable) return false;
  for (int iteration = 0; iteration < affordable; iteration++) {
    descent.iterate(inertia, iteration == 0);
    if (descent.converged() || !(descent.gap() > m.opt.tolerance)) return true;
  }
  return false;
}

void takeNewtonSteps(const Model& m, FlexDescent& descent, FlexHessian& hessian, Arena& arena) {
  for (int iteration : upTo(m.opt.iterations)) {
    if (!descent.iterate(hessian, hessian.follow(descent, arena) || iteration == 0)) break;
  }
}

// Calls descend(the island's descent, an arena), unless it starts converged.
template <class Descend>
void solveFlexible(const Model& m, WorldData& d, const Metric& metric, Island island,
                   Descend descend) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  ArenaList<int> equalities(arena, d.ne), others(arena, d.nefc - d.ne);
  for (int row : island.rows) (row < d.ne ? equalities : others).push(row);
  island.rows = others;
  FlexDescent descent(m, d, metric, island, equalities, arena);
  if (!descent.converged()) descend(descent, arena);
  descent.publish();
}

}  // namespace

void solveFlexSystem(const Model& m, WorldData& d, const Island& island) {
  FlexSystem& system = *island.flexes;
  solveFlexible(m, d, system.metric, island, [&](FlexDescent& descent, Arena& arena) {
    Preconditioner preconditioner(m, d, descent.metric, arena);
    if (m.opt.solver == mjSOL_CG || std::isinf(preconditioner.factorCost())) {
      iterateToTolerance(m, descent, preconditioner);
    } else if (system.hasHessian() || !convergesWithoutFactor(m, descent, preconditioner)) {
      takeNewtonSteps(m, descent, system.hessian(descent), arena);
    }
  });
}

// The vectors span all dofs, so the island must have most of them.
bool isMostlyEdges(const Model& m, const WorldData& d, const Island& island) {
  constexpr int kMostRowsPerDof = 4;
  if (m.nflex == 0 || !island.stiffness.empty() || integratesElasticity(m)) return false;
  const int64_t dofs = countDofs(m, island);
  if (dofs <= kSmallIsland || 2 * dofs <= m.nv || std::ssize(island.rows) > kMostRowsPerDof * dofs)
    return false;
  const int64_t edges = std::ranges::count_if(island.rows, [&](int row) {
    if (row >= d.ne) return false;
    const int type = m.eq_type[d.efc_id[row]];
    return type == mjEQ_FLEX || type == mjEQ_FLEXVERT;
  });
  return 4 * edges > dofs && !hasCapstan(m, d, island);
}

void solveEdgesByNewton(const Model& m, WorldData& d, const Island& island) {
  Scratch scratch(d);
  solveFlexible(m, d, Metric(m, d, scratch.arena()), island,
                [&](FlexDescent& descent, Arena& arena) {
                  FlexHessian hessian(descent, arena);
                  takeNewtonSteps(m, descent, hessian, arena);
                });
}

void solveWithFlexes(const Model& m, WorldData& d, std::span<const Island> islands) {
  const bool elastic = integratesElasticity(m);
  if (elastic && usesDualNoslip(m)) {
    fail("noslip needs the flag primalnoslip when the solver integrates the elasticity of flexes");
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
  if (elastic && d.nisland > 0) {
    for (int tree : upTo(m.ntree)) {
      if (flexible[tree] && d.tree_island[tree] < 0) trees.push(tree);
    }
  }
  solveFlexible(m, d, Metric(m, d, scratch.arena()), {id, trees, rows},
                [&](FlexDescent& descent, Arena& arena) {
                  Preconditioner preconditioner(m, d, descent.metric, arena);
                  iterateToTolerance(m, descent, preconditioner);
                });
}

}  // namespace supple
