#include "engine/flex/implicit.h"

#include "engine/data/mean_inertia.h"
#include "engine/data/shared_loops.h"
#include "engine/flex/preconditioner.h"

namespace supple {
namespace {

// -h K v, which is also kept in efm_c.
Quad* forceShift(const Model& m, WorldData& d, const Metric& metric, Arena& arena) {
  Quad* shift = metric.zeros(arena);
  const double weight = disabled(m, mjDSBL_SPRING) ? 0 : -m.opt.timestep;
  metric.addStiffness(metric.gather(d.qvel, arena), weight, 0, shift);
  if (!d.efm_c) d.efm_c = workspace(d).rows.array<double>(m.nv);
  for (int i : upTo(m.nv)) d.efm_c[i] = numbers(shift)[metric.particles.places[i]];
  return shift;
}

// With diagonal blocks, the iterations grow as the root of the stiffening. The whole factor needs
// one or a few, and is taken if that is cheaper.
bool prefersFactor(const Preconditioner& preconditioner, const Metric& metric) {
  const double iterating = kIterationsPerRoot * sqrt(preconditioner.stiffening()) * metric.cost();
  const double factoring = preconditioner.wholeMetricCost() + 2 * preconditioner.wholeSolveCost();
  return factoring < iterating;
}

}  // namespace

void solveSmoothInMetric(const Model& m, WorldData& d) {
  Scratch scratch(d);
  solveSmoothInMetric(m, d, Metric(m, d, scratch.arena()), nullptr);
}

// Preconditioned conjugate gradients on  (M + (h^2 + h c) K) a = f - h K v  (see metric.h).
void solveSmoothInMetric(const Model& m, WorldData& d, const Metric& metric, const double* shift) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  Preconditioner preconditioner(m, d, metric, arena);
  const bool factored = prefersFactor(preconditioner, metric);
  if (factored) {
    preconditioner.useWholeMetric();
  } else {
    preconditioner.useDiagonalBlocks();
  }

  const int size = metric.quads();
  Quad* residual = metric.gather(d.qfrc_smooth, arena);
  addScaled(residual, forceShift(m, d, metric, arena), 1, size);
  if (shift) {
    addScaled(residual, metric.gather(shift, arena), 1, size);
    for (int i : upTo(m.nv)) d.efm_c[i] += shift[i];
  }
  Quad *solution = metric.zeros(arena), *step = metric.zeros(arena), *work = metric.zeros(arena);
  const auto moveAlong = [&](const Quad* direction, double slope) {
    metric.multiply(direction, work);
    const double length = slope / sharedDot(d, direction, work, size);
    if (!std::isfinite(length)) return;
    forEachChunk(d, size, [=](Counter<1> quads) {
      for (int q : quads) {
        solution[q] += direction[q] * length;
        residual[q] -= work[q] * length;
      }
    });
  };
  if (!factored && !disabled(m, mjDSBL_WARMSTART)) {
    const Quad* guess = metric.gather(d.qacc_warmstart, arena);
    moveAlong(guess, sharedDot(d, guess, residual, size));
  }

  // The constraint solver takes this as exact, so it is held to a hundredth of that tolerance.
  const double tolerance = 0.01 * m.opt.tolerance * meanInertia(m) * static_cast<double>(m.nv);
  constexpr double kRounding = 1e-28;  // of the first squared residual: no more digits can be had
  double first = 0, last = INFINITY;
  for (int iteration : upTo(2 * m.nv + 1)) {
    preconditioner.solve(residual, work);
    const double left = sharedDot(d, residual, work, size), beta = left / last;
    if (iteration == 0) first = left;
    if (!(left > (iteration == 0 ? 0 : max(tolerance, kRounding * first)))) break;
    last = left;
    forEachChunk(d, size, [=](Counter<1> quads) {
      for (int q : quads) step[q] = work[q] + step[q] * beta;
    });
    moveAlong(step, left);
  }
  // A force that is not a number must show in the acceleration.
  const double fault = std::isnan(first) ? first : 0;
  for (int i : upTo(m.nv)) d.qacc_smooth[i] = numbers(solution)[metric.particles.places[i]] + fault;
}

void addMetricForce(const Model& m, WorldData& d, bool with_edges, double* force) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  const Metric metric(m, d, arena, with_edges);
  Quad* excess = forceShift(m, d, metric, arena);
  metric.addStiffness(metric.gather(d.qacc, arena), -metric.elasticWeight(),
                      -metric.viscousWeight(), excess);
  for (int i : upTo(m.nv)) force[i] -= numbers(excess)[metric.particles.places[i]];
}

}  // namespace supple
