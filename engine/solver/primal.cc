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

}  // namespace supple
