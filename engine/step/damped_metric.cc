#include "engine/step/damped_metric.h"

#include "engine/data/sleep.h"
#include "engine/solver/solver.h"
#include "engine/step/integrators/implicit.h"

namespace supple {
namespace {

std::span<const MetricEntry> dampingOf(const Model& m, const WorldData& d, const Island& island,
                                       Arena& arena) {
  ArenaList<MetricEntry> entries(arena, 64);
  for (int tree : island.trees)
    forEachDampingEntry(m, d, tree, [&](int i, int j, double value) {
      entries.push({i, j, value});
    });
  return {entries.begin(), entries.end()};
}

}  // namespace

void solveInDampedMetric(const Model& m, WorldData& d, IslandSolver* solve) {
  checkId(m.opt.integrator, kIntegratorCount, "integrator");
  Scratch scratch(d);
  const double* undamped = scratch.copy(d.qacc_smooth, m.nv);
  std::fill_n(d.qfrc_constraint, m.nv, 0.0);
  std::copy_n(undamped, m.nv, d.qacc);
  discreteAcceleration(m, d, foreseenScheme(m), d.qacc_smooth);
  zeroSleepingDofs(m, d, d.qacc_smooth);

  std::span<Island> islands;
  if (isConstrained(d)) islands = listIslands(m, d, scratch);
  for (Island& island : islands) island.stiffness = dampingOf(m, d, island, scratch.arena());
  solveConstraints(m, d, solve, islands);
  std::copy_n(undamped, m.nv, d.qacc_smooth);
}

}  // namespace supple
