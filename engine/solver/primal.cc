#include "engine/solver/primal.h"

#include "engine/solver/descent.h"

namespace supple {

void solvePrimal(const Model& m, State& d, const Island& island) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  const bool newton = m.opt.solver != mjSOL_CG;
  const TiledSystem system(m, d, island, newton, arena.array<int>(m.nv), arena);
  Descent descent(m, d, island, system, arena);
  if (descent.converged()) return descent.publish();
  if (newton) {
    descent.newton();
  } else {
    TileMatrix inertia(system.inertia().pattern, arena);
    inertia.assign(system.inertia());
    inertia.factor();
    descent.conjugateGradients(inertia, [] { return false; });
  }
  descent.publish();
}

void solveInMetric(const Model& m, const State& d, Island island, double* x) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  island.rows = {};
  const TiledSystem system(m, d, island, true, arena.array<int>(m.nv), arena);
  TileMatrix metric(system.inertia().pattern, arena);
  metric.assign(system.inertia());
  metric.factor();
  Quad* own = system.gather(x, arena);
  metric.solve(own);
  system.scatter(own, x);
}

}  // namespace supple
