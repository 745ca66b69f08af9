#include "engine/step/speculative.h"

#include "engine/collision/sweep/sweep.h"
#include "engine/constraint/constraint.h"
#include "engine/step/extensions.h"
#include "engine/step/integrators/implicit.h"
#include "engine/step/pipeline.h"
#include "engine/step/waking.h"

namespace supple {
namespace {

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

}  // namespace

void solveSpeculatively(const Model& m, WorldData& d, StageFunction* solve) {
  constexpr int kMostSweeps = 12;
  if (dropSpeculativeContacts(d)) remakeRows(m, d);
  solve(m, d);
  // Later sweeps pass over slight overlaps.
  for (int sweeps = 0; sweeps < kMostSweeps && sweepStep(m, d, sweeps); sweeps++) {
    remakeRows(m, d);
    if (wakeConstrained(m, d)) {
      positionStage(m, d);
      velocityStage(m, d);
      actuationStage(m, d);
      accelerationStage(m, d);
      sweeps = -1;
    }
    solve(m, d);
  }
}

const double* steadyingForce(const Model& m, const WorldData& d, Scratch& scratch) {
  const double h = m.opt.timestep;
  double* force = nullptr;
  for (int tree : upTo(m.ntree)) {
    const int body = m.tree_bodyadr[tree];
    const Vec3d spin = d.cvel[body].angular;
    if (!needsSteadying(m, d, tree)) continue;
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

}  // namespace supple
