#include "engine/solver/extensions.h"

#include "engine/solver/firm.h"
#include "engine/solver/wide.h"

namespace supple {

void solveExtended(const Model& m, State& d, std::span<const Island> islands, SoftSolver* soft) {
  Scratch scratch(d);
  const LastForces last = keepsForces(m) ? recallForces(m, d, scratch.arena()) : LastForces{};
  ArenaList<Island> wide(scratch.arena(), islands.size()), others(scratch.arena(), islands.size());
  for (const Island& island : islands) {
    (m.opt.solver == mjSOL_WIDE && suitsWide(m, d, island) ? wide : others).push(island);
  }

  if (others.size() > 0) {
    if (!enabled(m, mjENBL_HARD)) soft(m, d, others);
    if (enabled(m, mjENBL_HARD | mjENBL_SPECULATIVE)) solveFirmly(m, d, others, last);
  }
  workspace(d).kept.lag.clear();
  if (wide.size() > 0) solveWide(m, d, wide, last);
  if (!keepsForces(m)) return;
  for (const Island& island : others) readForces(d, island.rows, last);
  noteForces(m, d, last);
}

}  // namespace supple
