#include "engine/solver/lane_solver.h"

#include "engine/solver/convergence.h"
#include "engine/solver/newton.h"
#include "engine/solver/systems/articulated.h"

namespace supple {
namespace {

// Gives the lanes in which it failed.
template <class T>
MaskOf<T> solveIsland(const Model& m, const Data<T>& d, ArticulatedSystem<T>& system) {
  if (!any(system.constrained())) {
    system.solveUnconstrained();
    return system.failed();
  }
  Descent descent(m, parameters(m, d).stat.meaninertia, system);
  if (solvesToConvergence(m)) {
    descent.startAt(system.startFromGuess());
    const auto [unbalanced, out_of_iterations] = newton(descent, system.constrained());
    return system.failed() || unbalanced || out_of_iterations;
  }
  descent.start();
  const auto outcome = newton(descent, system.constrained() && !descent.converged());
  return system.failed() || outcome.unbalanced;
}

}  // namespace

template <class T>
MaskOf<T> solveInLanes(const Model& m, Data<T>& d, const Links& links, PackedRows<T>& rows) {
  Scratch scratch(d);
  Articulation<T> tree(m, d, links, scratch);
  std::fill_n(d.qfrc_constraint, m.nv, T(0.0));
  MaskOf<T> failed = rows.overflowing();
  for (int island : upTo(m.ntree)) {
    const MaskOf<T> lanes = !(rows.islandOf(island) != island);
    if (!any(lanes)) continue;
    Scratch of_island(d);
    ArticulatedSystem<T> system(m, d, tree, rows, island, of_island);
    failed = failed || (lanes && solveIsland(m, d, system));
    system.publish();
  }
  return failed;
}
template MaskOf<Pack> solveInLanes(const Model&, Data<Pack>&, const Links&, PackedRows<Pack>&);
template MaskOf<FloatPack> solveInLanes(const Model&, Data<FloatPack>&, const Links&,
                                        PackedRows<FloatPack>&);

}  // namespace supple
