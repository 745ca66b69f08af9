#include "engine/solver/primal.h"

#include "engine/solver/cg.h"
#include "engine/solver/cost_scale.h"
#include "engine/solver/flex/flexible.h"
#include "engine/solver/newton.h"
#include "engine/solver/systems/ordering.h"

namespace supple {
namespace {

enum class Method { kFactoredNewton, kIteratedNewton, kFewRowsNewton, kConjugateGradients };

struct Strategy {
  Method method;
  Ordering order;
  int64_t credit = 0;  // iterations that IteratedHessian may spend before it factors
};

// Newton's method factors wherever that is the cheaper way to its step.
Strategy chooseForNewton(const Model& m, const WorldData& d, const Island& island, Arena& arena) {
  constexpr int64_t kUsualIterations = 40;  // for one step in a pile
  if (FewRowsHessian::suits(m, d, island))
    return {Method::kFewRowsNewton, treeOrder(m, island, arena)};
  const Ordering order = eliminationOrder(m, d, island, arena);
  const bool factors = order.factor_cost < kUsualIterations;
  return {factors ? Method::kFactoredNewton : Method::kIteratedNewton, order, order.factor_cost};
}

// The CG solver never factors a large Hessian, and its work is bounded by opt.iterations. Where
// rows far outnumber dofs, it iterates on the Hessian, which is then several times cheaper than J.
// In a small island, the Hessian's factor is the best preconditioner, which gives Newton's method.
// So it is for a few crowded trees, whose Hessian costs more to make than to factor.
Strategy chooseForCg(const Model& m, const WorldData& d, const Island& island, Arena& arena) {
  const int64_t dofs = countDofs(m, island);
  const bool crowded = std::ssize(island.rows) > 2 * dofs;
  const bool few_trees = std::ssize(island.trees) <= kFewTrees;
  if (dofs <= (crowded && few_trees ? 4 : 1) * kSmallIsland || FewRowsHessian::suits(m, d, island))
    return chooseForNewton(m, d, island, arena);
  if (!island.stiffness.empty())
    return {Method::kConjugateGradients, eliminationOrder(m, d, island, arena)};
  return {crowded ? Method::kIteratedNewton : Method::kConjugateGradients,
          treeOrder(m, island, arena), int64_t{4} * m.opt.iterations};
}

}  // namespace

void solvePrimal(const Model& m, WorldData& d, const Island& island) {
  if (island.flexes) return solveFlexSystem(m, d, island);
  if (m.opt.solver != mjSOL_CG && isMostlyEdges(m, d, island))
    return solveEdgesByNewton(m, d, island);
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  const auto [method, order, credit] = m.opt.solver == mjSOL_CG
                                           ? chooseForCg(m, d, island, arena)
                                           : chooseForNewton(m, d, island, arena);
  const TiledMatrices matrices(m, d, island, order.dofs, method == Method::kConjugateGradients,
                               arena);
  TiledSystem system(m, d, island, matrices, arena);
  const double mean_inertia = islandInertia(m, island.trees).mean;
  Descent descent(m, m, mean_inertia, system);
  descent.start();
  if (descent.converged()) return system.publish(false);

  if (method == Method::kConjugateGradients) {
    TileFactor inertia(matrices.inertia().pattern, arena);
    inertia.update(matrices.inertia());
    conjugateGradients(descent, inertia, arena);
    return system.publish(false);
  }
  if (method == Method::kFactoredNewton) {
    system.useFactor();
  } else if (method == Method::kFewRowsNewton) {
    system.useInertia(m);
  } else {
    system.useIteration({credit, order.factor_cost, m.opt.tolerance / costScale(m, mean_inertia)});
  }
  system.publish(newton(descent, true).unbalanced);
}

void solveInMetric(const Model& m, const WorldData& d, Island island, double* x) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  island.rows = {};
  const TiledMatrices matrices(m, d, island, eliminationOrder(m, d, island, arena).dofs, false,
                               arena);
  TileFactor metric(matrices.inertia().pattern, arena);
  metric.update(matrices.inertia());
  Quad* own = matrices.gather(x, arena);
  metric.solve(own);
  matrices.scatter(own, x);
}

}  // namespace supple
