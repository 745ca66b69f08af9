#include "engine/step/extensions.h"

#include "engine/collision/collision.h"
#include "engine/collision/sweep/sweep.h"
#include "engine/constraint/constraint.h"
#include "engine/constraint/guards/public_guards.h"
#include "engine/data/ipc.h"
#include "engine/data/quirks.h"
#include "engine/flex/implicit.h"
#include "engine/flex/ringing.h"
#include "engine/solver/hard/hard.h"
#include "engine/solver/solver.h"
#include "engine/solver/wide/wide.h"
#include "engine/step/damped_metric.h"
#include "engine/step/impacts.h"
#include "engine/step/integrators/discrete.h"
#include "engine/step/ipc/ipc.h"
#include "engine/step/ipc/rows.h"
#include "engine/step/smooth.h"
#include "engine/step/speculative.h"
#include "engine/step/stiff_steps.h"

namespace supple {
namespace {

// MuJoCo's form of the flag speculative only adds contacts, which suit the soft solvers alone.
bool addsSoftContacts(const Model& m) {
  return usesSpeculative(m) && hasQuirk(m.opt, quirk::kSoftSpeculativeContacts) && !usesHard(m) &&
         !usesWide(m);
}

bool sweepsSolvedStep(const Model& m) { return usesSpeculative(m) && !addsSoftContacts(m); }

bool isStiff(const WorldData& d) { return workspace(d).kept.is_stiff; }

// Whether some constraint forces are those that bring about a velocity at the end of the step.
bool aimsAtVelocities(const Model& m, const WorldData& d) {
  return usesHard(m) || sweepsSolvedStep(m) || usesWide(m) || hasLag(d);
}

// Wide takes the islands that suit it. The rest are rigid, or soft and then mended, or just soft.
void shareOutIslands(const Model& m, WorldData& d, std::span<const Island> islands) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  const bool has_impacts = hasLag(d);
  const LastForces last = needs(m, kKeptForces) ? recallForces(m, d, arena) : LastForces{};
  const bool* is_free = wideActs(m) ? findFreeTrees(m, d, arena) : nullptr;
  ArenaList<Island> others(arena, islands.size());
  for (const Island& island : islands) {
    if (!island.rows.empty() && !(is_free && suitsWide(m, d, island, is_free))) others.push(island);
  }

  if (others.size() > 0 && usesHard(m)) {
    solveRigidly(m, d, others, last);
  } else if (others.size() > 0) {
    solveSoftly(m, d, others);
    if (sweepsSolvedStep(m)) {
      stopOverruns(m, d, others);
    } else if (has_impacts) {
      landImpacts(m, d, others);
    }
  }

  std::ranges::fill(workspace(d).kept.lag, 0.0);
  if (is_free) {
    // The discrete integrator lists only the islands that have rows.
    ArenaList<Island> wide(arena, d.nisland);
    for (const Island& island : listIslands(m, d, scratch)) {
      if (suitsWide(m, d, island, is_free)) wide.push(island);
    }
    if (wide.size() > 0) solveWide(m, d, wide, last);
  }

  if (needs(m, kKeptForces)) {
    for (const Island& island : others) readForces(d, island.rows, last);
    noteForces(m, d, last);
  }
  if (has_impacts) reboundImpacts(m, d, others);
}

// A body that presses a flex hard is joined to vertices that are thousands of times lighter. CG and
// PGS would stop far from that solution, and the body would go through.
bool pressesFlex(const Model& m, const WorldData& d) {
  constexpr double kMostForIteration = 30;  // of the hardening
  if (m.nflex == 0 || m.opt.solver >= mjSOL_NEWTON || !guardsRows(m)) return false;
  return std::ranges::any_of(std::span(d.contact, d.ncon), [&](const mjContact& contact) {
    const int geom = contact.geom[0];
    if (contact.efc_address < 0 || geom < 0 || contact.flex[1] < 0) return false;
    return lastDof(m, m.geom_bodyid[geom]) >= 0 &&
           (hasLag(d) || hardeningOf(m, d, contact) > kMostForIteration);
  });
}

// Elasticity that is implicit under CG stays so under another solver, and that of flexes that have
// rung becomes so.
Model modelOfStiffStep(const Model& m, const WorldData& d, Scratch& scratch) {
  return d.efm_active ? withImplicitElasticity(m, scratch.arena()) : m;
}

// Of the solvers, only Newton's method is sure to work in any metric.
void solveStiffly(const Model& m, WorldData& d, IslandSolver* solve) {
  Scratch scratch(d);
  Model primal = modelOfStiffStep(m, d, scratch);
  if (!usesWide(m)) primal.opt.solver = mjSOL_NEWTON;
  primal.opt.enableflags |= mjENBL_PRIMALNOSLIP;
  solveDiscrete(primal, d, solve);
}

void solvePresentRows(const Model& m, WorldData& d) {
  IslandSolver* const solve = aimsAtVelocities(m, d) ? shareOutIslands : solveSoftly;
  if (pressesFlex(m, d)) workspace(d).kept.is_stiff = true;
  if (isStiff(d)) return solveStiffly(m, d, solve);
  if (usesDiscrete(m)) return solveDiscrete(m, d, solve);
  if (foreseesIntegrator(m, d)) return solveInDampedMetric(m, d, solve);
  solveConstraints(m, d, solve);
}

void solveOnce(const Model& m, WorldData& d) {
  if (hasIpc(m)) return ipc::solveWithContacts(m, d, solvePresentRows);
  solvePresentRows(m, d);
}

void solveAfresh(const Model& m, WorldData& d) {
  forgetImpacts(m, d);
  if (hasIpc(m)) ipc::addContacts(m, d);
  solveOnce(m, d);
  if (needs(m, kKeptForces) && !isConstrained(d)) noteForces(m, d, {});
}

}  // namespace

void findContacts(const Model& m, WorldData& d) {
  collide(m, d);
  if (addsSoftContacts(m)) addSoftSpeculativeContacts(m, d);
}

void makeRows(const Model& m, WorldData& d) {
  makeConstraints(m, d, usesDiscrete(m) ? makeRowsImplicit : nullptr);
}

void makeRowsForSolver(const Model& m, WorldData& d) {
  if (wideActs(m)) return makeRowsAroundWide(m, d, makeRows);
  makeRows(m, d);
}

void remakeRows(const Model& m, WorldData& d) {
  makeRowsForSolver(m, d);
  findIslands(m, d);
  referenceAcceleration(m, d);
}

void accelerationStage(const Model& m, WorldData& d) {
  smoothForce(m, d);
  if (usesDiscrete(m)) return solveDiscreteSmooth(m, d);
  smoothAcceleration(m, d);
}

void accelerationForSolver(const Model& m, WorldData& d) {
  smoothForce(m, d);
  if (!usesDiscrete(m)) smoothAcceleration(m, d);
}

void solveRows(const Model& m, WorldData& d) {
  workspace(d).kept.is_stiff = isStiffStep(m, d);
  solveAfresh(m, d);
  if (sweepsSolvedStep(m))
    solveSpeculatively(m, d, SweepRule::of(m, true, hasRestitution(m, m)), d.qacc, solveOnce);
}

void solveRowsWithinStep(const Model& m, WorldData& d) { solveAfresh(m, d); }

bool solveImpacts(const Model& m, WorldData& d, const double* acceleration) {
  const SweepRule rule = SweepRule::of(m, false, hasRestitution(m, m));
  const bool solved =
      !sweepsSolvedStep(m) && rule.any() && solveSpeculatively(m, d, rule, acceleration, solveOnce);
  if (!hasIpc(m)) return solved;
  return ipc::keepApart(m, d, solved ? d.qacc : acceleration, solvePresentRows) || solved;
}

void prepareInverse(const Model& m, WorldData& d, bool is_difference) {
  workspace(d).kept.is_stiff = isStiffStep(m, d) || pressesFlex(m, d);
  if (is_difference && !isStiff(d)) continuousAcceleration(m, d);
}

void addForceBeyondInertia(const Model& m, WorldData& d, double* force) {
  Scratch scratch(d);
  if (usesDiscrete(m) || isStiff(d))
    return addDiscreteForce(modelOfStiffStep(m, d, scratch), d, force);
  if (integratesElasticity(m)) addMetricForce(m, d, false, force);
}

// RK4 cannot use forces that aim at a velocity, so Euler takes the steps that have any.
int schemeForForces(const Model& m, const WorldData& d, int scheme) {
  const bool aims = isStiff(d) || (isConstrained(d) && aimsAtVelocities(m, d));
  return scheme == mjINT_RK4 && aims ? mjINT_EULER : scheme;
}

bool foreseesIntegrator(const Model& m, const WorldData& d) {
  if (isStiff(d)) return true;
  if (!usesHard(m) && !sweepsSolvedStep(m) && (!hasLag(d) || usesWide(m))) return false;
  const bool own_metric = solvesWithFlexes(m) || (isDual(m) && !usesHard(m));
  return !own_metric && (m.opt.integrator != mjINT_RK4 || isConstrained(d));
}

bool maySubstep(const Model& m, const WorldData& d) {
  return !hasQuirk(m.opt, quirk::kUndividedSteps) && (!hasLag(d) || usesWide(m));
}

void beforeAdvance(const Model& m, WorldData& d) {
  if (hasIpc(m)) ipc::carryForward(m, d);
  if (tracksTension(m)) keepMultipliers(m, d);
  if (watchesForRinging(m)) watchForRinging(m, d);
  if (guardsRows(m)) carryForward(m, d, hasLag(d) && !usesWide(m));
}

void afterAdvance(const Model& m, WorldData& d) {
  if (hasLag(d)) catchUpWithImpacts(m, d, !usesWide(m));
  if (usesWide(m)) catchUpWithSubsteps(m, d);
  if (needs(m, kKeptForces)) keepSolvedForces(m, d);
}

}  // namespace supple
