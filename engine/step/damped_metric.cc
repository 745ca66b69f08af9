#include "engine/step/damped_metric.h"

#include "engine/data/sleep.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/solver/solver.h"
#include "engine/step/integrators/implicit.h"

namespace supple {
namespace {

// The symmetric part of what the integrator adds to an island's M. qDeriv must be current.
std::span<const MetricEntry> dampingOf(const Model& m, const WorldData& d, const Island& island,
                                       mjtIntegrator scheme, Arena& arena) {
  ArenaList<MetricEntry> entries(arena, 64);
  const auto add = [&](int i, int j, double damping) {
    if (damping != 0) entries.push({i, j, m.opt.timestep * damping});
  };
  const bool dampers = !disabled(m, mjDSBL_DAMPER | (scheme == mjINT_EULER ? mjDSBL_EULERDAMP : 0));
  for (int tree : island.trees) {
    const int first = m.tree_dofadr[tree];
    // A lone free body's derivative is mostly gyroscopic, and that is no damping.
    const bool lone = isLoneFreeBody(m, tree);
    for (int i : run(first, m.tree_dofnum[tree])) {
      if (scheme == mjINT_EULER || lone) {
        if (dampers) add(i, i, max(dofDamping(m, i).damperSlope(d.qvel[i]), 0));
        continue;
      }
      for (int k : run(m.M_rowadr[i], m.M_rownnz[i])) {
        const int j = m.M_colind[k];
        const double below = d.qDeriv[m.mapD2M[k]];
        add(i, j, i == j ? -below : -0.5 * (below + d.qDeriv[entryAbove(m, i, j)]));
      }
    }
  }
  return {entries.begin(), entries.end()};
}

}  // namespace

void solveInDampedMetric(const Model& m, WorldData& d, IslandSolver* solve,
                         const double* added_force) {
  checkId(m.opt.integrator, kIntegratorCount, "integrator");
  const auto scheme =
      static_cast<mjtIntegrator>(m.opt.integrator == mjINT_RK4 ? mjINT_EULER : m.opt.integrator);
  Scratch scratch(d);
  const double* undamped = scratch.copy(d.qacc_smooth, m.nv);
  for (int i : upTo(m.nv)) d.qacc[i] = d.qfrc_constraint[i] = added_force ? added_force[i] : 0;
  if (added_force) solveInertia(m, d, d.qacc);
  for (int i : upTo(m.nv)) d.qacc[i] += undamped[i];
  discreteAcceleration(m, d, scheme, d.qacc_smooth);
  zeroSleepingDofs(m, d, d.qacc_smooth);

  std::span<Island> islands;
  if (isConstrained(d)) islands = listIslands(m, d, scratch);
  for (Island& island : islands)
    island.stiffness = dampingOf(m, d, island, scheme, scratch.arena());
  solveConstraints(m, d, solve, islands);
  std::copy_n(undamped, m.nv, d.qacc_smooth);
}

}  // namespace supple
