#include "engine/step/whole_step.h"

#include "engine/collision/sweep/sweep.h"
#include "engine/constraint/constraint.h"
#include "engine/constraint/loose.h"
#include "engine/constraint/rows.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/solver/solver.h"
#include "engine/solver/wide/wide.h"
#include "engine/step/integrators/discrete.h"
#include "engine/step/integrators/implicit.h"
#include "engine/step/pipeline.h"
#include "engine/step/smooth.h"
#include "engine/step/waking.h"

namespace supple {
namespace {

// An impact can leave a free body turning by radians in a step, and then the explicit gyroscopic
// torque diverges. This force turns its momentum exactly instead, and lets it gain no energy.
const double* steadyingForce(const Model& m, const WorldData& d, Scratch& scratch) {
  constexpr double kLeastTurn = 0.3;
  const double h = m.opt.timestep;
  double* force = nullptr;
  for (int tree : upTo(m.ntree)) {
    const int body = m.tree_bodyadr[tree];
    const Vec3d spin = d.cvel[body].angular;
    if (squaredNorm(spin * h) < square(kLeastTurn) || !isLoneFreeBody(m, tree)) continue;
    const Vec3d momentum = d.cinert[body].rotational() * spin;
    const Vec3d turned = fromRotationVector(spin * -h) * momentum;
    double energy = 0;
    for (int i : upTo(3))
      energy += square(dot(d.ximat[body].column(i), turned)) / m.body_inertia[body][i];
    const Vec3d change = turned * sqrt(min(dot(spin, momentum) / energy, 1)) - momentum;
    if (!force) force = scratch.filled<double>(m.nv);
    d.xmat[body].toLocal(change / h + cross(spin, momentum)).store(force + m.tree_dofadr[tree] + 3);
  }
  return force;
}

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

// The integrators that damp implicitly move by (M + h D)^-1 force. If the solver took M for the
// metric, a damped limb would not stop where it was told to.
void solveWithDamping(const Model& m, WorldData& d) {
  checkId(m.opt.integrator, mjINT_DISCRETE + 1, "integrator");
  const auto scheme =
      static_cast<mjtIntegrator>(m.opt.integrator == mjINT_RK4 ? mjINT_EULER : m.opt.integrator);
  Scratch scratch(d);
  const double* undamped = scratch.copy(d.qacc_smooth, m.nv);
  const bool steadies = scheme == mjINT_EULER && enabled(m, mjENBL_SPECULATIVE);
  const double* steadying = steadies ? steadyingForce(m, d, scratch) : nullptr;
  for (int i : upTo(m.nv)) d.qacc[i] = d.qfrc_constraint[i] = steadying ? steadying[i] : 0;
  if (steadying) solveInertia(m, d, d.qacc);
  for (int i : upTo(m.nv)) d.qacc[i] += undamped[i];
  discreteAcceleration(m, d, scheme, d.qacc_smooth);
  zeroSleepingDofs(m, d, d.qacc_smooth);

  std::span<Island> islands;
  if (isConstrained(d)) islands = listIslands(m, d, scratch);
  for (Island& island : islands)
    island.stiffness = dampingOf(m, d, island, scheme, scratch.arena());
  solveConstraints(m, d, islands);
  std::copy_n(undamped, m.nv, d.qacc_smooth);
}

void solveOnce(const Model& m, WorldData& d) {
  if (isDiscrete(m)) {
    solveDiscrete(m, d);
  } else if (foreseesIntegrator(m, d)) {
    checkId(m.opt.integrator, mjINT_DISCRETE, "integrator");
    solveWithDamping(m, d);
  } else {
    solveConstraints(m, d);
  }
}

void remakeRows(const Model& m, WorldData& d) {
  makeRowsForSolver(m, d);
  findIslands(m, d);
  referenceAcceleration(m, d);
}

bool sweepStep(const Model& m, WorldData& d, double leniency) {
  Scratch scratch(d);
  auto* velocity = scratch.array<double>(m.nv);
  for (int i : upTo(m.nv)) velocity[i] = d.qvel[i] + m.opt.timestep * d.qacc[i];
  const std::vector<double>& lag = workspace(d).kept.lag;
  for (int i : upTo(std::ssize(lag))) velocity[i] += lag[i];
  return addSpeculativeContacts(m, d, velocity, leniency);
}

// The step that was solved is swept, and solved again with the contacts that it lacked. That also
// catches what a collision in this very step sets moving. Later sweeps pass over slight overlaps.
void solveSpeculatively(const Model& m, WorldData& d) {
  constexpr int kMostSweeps = 12;
  if (dropSpeculativeContacts(d)) remakeRows(m, d);
  solveOnce(m, d);
  for (int sweeps = 0; sweeps < kMostSweeps && sweepStep(m, d, sweeps); sweeps++) {
    remakeRows(m, d);
    if (wakeConstrained(m, d)) {
      positionStage(m, d);
      velocityStage(m, d);
      actuationStage(m, d);
      smoothAcceleration(m, d);
      sweeps = -1;
    }
    solveOnce(m, d);
  }
}

}  // namespace

bool foreseesIntegrator(const Model& m, const WorldData& d) {
  if (!enabled(m, mjENBL_HARD | mjENBL_SPECULATIVE)) return false;
  const bool own_metric = solvesWithFlexes(m) || (isDual(m) && !enabled(m, mjENBL_HARD));
  return !own_metric && (m.opt.integrator != mjINT_RK4 || isConstrained(d));
}

void solveWholeStep(const Model& m, WorldData& d) {
  workspace(d).kept.lag.clear();
  enabled(m, mjENBL_SPECULATIVE) ? solveSpeculatively(m, d) : solveOnce(m, d);
  if (needs(m, kKeptForces) && !isConstrained(d)) noteForces(m, d, {});
}

void finishWholeStep(const Model& m, WorldData& d) {
  if (m.opt.solver == mjSOL_WIDE) catchUpWithSubsteps(m, d);
  if (needs(m, kKeptForces)) keepSolvedForces(m, d);
}

}  // namespace supple
