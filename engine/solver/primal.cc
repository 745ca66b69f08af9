#include "engine/solver/primal.h"

#include "engine/solver/descent.h"
#include "engine/solver/systems/ordering.h"

namespace supple {
namespace {

enum class Method { kFactor, kIterate, kGradients };

struct Plan {
  Method method;
  Ordering order;
  long credit = 0;
};

// Newton's method factors wherever that is the cheaper way to its step.
Plan planNewton(const Model& m, const WorldData& d, const Island& island, Arena& arena) {
  constexpr long kUsualIterations = 40;  // for one step in a pile
  const Ordering order = eliminationOrder(m, d, island, arena);
  return {order.factor_cost < kUsualIterations ? Method::kFactor : Method::kIterate, order,
          order.factor_cost};
}

// The CG solver never factors a large Hessian, and its work is bounded by opt.iterations. Where
// rows far outnumber dofs, it iterates on the Hessian, which is then several times cheaper than J.
// In a small island, the Hessian's factor is the best preconditioner, which gives Newton's method.
// So it is for a few crowded trees, whose Hessian costs more to make than to factor.
Plan planGradients(const Model& m, const WorldData& d, const Island& island, Arena& arena) {
  const long dofs = countDofs(m, island);
  const bool crowded = std::ssize(island.rows) > 2 * dofs;
  const bool few_trees = std::ssize(island.trees) <= kFewTrees;
  if (dofs <= (crowded && few_trees ? 4 : 1) * kSmallIsland) return planNewton(m, d, island, arena);
  if (!island.stiffness.empty()) return {Method::kGradients, eliminationOrder(m, d, island, arena)};
  return {crowded ? Method::kIterate : Method::kGradients, treeOrder(m, island, arena),
          4L * m.opt.iterations};
}

}  // namespace

void solvePrimal(const Model& m, WorldData& d, const Island& island) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  const auto [method, order, credit] =
      (m.opt.solver == mjSOL_CG ? planGradients : planNewton)(m, d, island, arena);
  const TiledSystem system(m, d, island, order.dofs, method == Method::kGradients, arena);
  Descent descent(m, d, island, system, arena);
  if (descent.converged()) return descent.publish();

  if (method == Method::kFactor) {
    FactoredHessian hessian(system, descent.costs(), arena);
    descent.newton(hessian);
  } else if (method == Method::kIterate) {
    IteratedHessian hessian(system, descent.costs(),
                            {credit, order.factor_cost, m.opt.tolerance / costScale(m)}, arena);
    descent.newton(hessian);
  } else {
    TileFactor inertia(system.inertia().pattern, arena);
    inertia.update(system.inertia());
    descent.conjugateGradients(inertia);
  }
  descent.publish();
}

void solveInMetric(const Model& m, const WorldData& d, Island island, double* x) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  island.rows = {};
  const TiledSystem system(m, d, island, eliminationOrder(m, d, island, arena).dofs, false, arena);
  TileFactor metric(system.inertia().pattern, arena);
  metric.update(system.inertia());
  Quad* own = system.gather(x, arena);
  metric.solve(own);
  system.scatter(own, x);
}

}  // namespace supple
