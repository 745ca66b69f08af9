#include "engine/solver/extensions.h"

#include <optional>

#include "engine/solver/firm.h"
#include "engine/solver/wide.h"

namespace supple {

void solveExtended(const Model& m, State& d, std::span<const Island> islands, SoftSolver* soft) {
  Scratch scratch(d);
  std::optional<LastForces> last;
  if (keepsForces(m)) last.emplace(m, d, scratch.arena());
  ArenaList<Island> wide(scratch.arena(), islands.size()), others(scratch.arena(), islands.size());
  for (const Island& island : islands) {
    (m.opt.solver == mjSOL_WIDE && suitsWide(m, d, island) ? wide : others).push(island);
  }

  if (others.size() > 0) {
    if (!enabled(m, mjENBL_HARD)) soft(m, d, others);
    if (enabled(m, mjENBL_HARD | mjENBL_SPECULATIVE)) {
      solveFirmly(m, d, others, last ? &*last : nullptr);
    }
  }
  workspace(d).kept.lag.clear();
  if (last && wide.size() > 0) solveWide(m, d, wide, *last);
}

}  // namespace supple
