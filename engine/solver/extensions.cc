#include "engine/solver/extensions.h"

#include "engine/constraint/loose.h"
#include "engine/solver/hard/hard.h"
#include "engine/solver/solver.h"
#include "engine/solver/wide/wide.h"

namespace supple {

void solveExtended(const Model& m, WorldData& d, std::span<const Island> islands,
                   SoftSolver* soft) {
  Scratch scratch(d);
  const LastForces last =
      needs(m, kKeptForces) ? recallForces(m, d, scratch.arena()) : LastForces{};
  ArenaList<Island> wide(scratch.arena(), 16), others(scratch.arena(), islands.size());
  const bool* loose = wideActs(m) ? findLooseTrees(m, d, scratch.arena()) : nullptr;
  const auto isWide = [&](const Island& island) { return loose && suitsWide(m, d, island, loose); };
  for (const Island& island : islands) {
    if (!isWide(island) && !island.rows.empty()) others.push(island);
  }
  // The discrete integrator lists only the islands that have rows.
  for (const Island& island : loose ? listIslands(m, d, scratch) : std::span<Island>{}) {
    if (isWide(island)) wide.push(island);
  }

  if (others.size() > 0) {
    if (!enabled(m, mjENBL_HARD)) soft(m, d, others);
    if (enabled(m, mjENBL_HARD | mjENBL_SPECULATIVE)) solveFirmly(m, d, others, last);
  }
  workspace(d).kept.lag.clear();
  if (wide.size() > 0) solveWide(m, d, wide, last);
  if (!needs(m, kKeptForces)) return;
  for (const Island& island : others) readForces(d, island.rows, last);
  noteForces(m, d, last);
}

}  // namespace supple
