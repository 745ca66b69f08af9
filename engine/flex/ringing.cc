// A mode that starts to diverge soon makes up the change c of the acceleration since the last step.
// The step is unstable if, with the stiffness K and the damping C,
//   c' (h^2 K + 2 h C) c > 4 c' M c
#include "engine/flex/ringing.h"

#include "engine/flex/metric.h"

namespace supple {
namespace {

constexpr double kLeastGrowth = 0.25;  // at rest; a softer flex would have to stiffen fourfold
constexpr double kLeastSwing = 1e-3;   // of h^2 |c| over the flex's size
constexpr double kCalming = 1;         // s
constexpr double kStable = 3.6;        // short of 4, since calmer modes dilute the quotient

// The test takes K, so it is made only if the acceleration has changed by more than its own size.
bool isJolted(const Model& m, const WorldData& d, const FlexMesh& mesh) {
  double last = 0;
  double change = 0;
  for (int body : mesh.bodies) {
    for (int i : dofsOf(m, body)) {
      last += square(d.qacc_carry[i]);
      change += square(d.qacc[i] - d.qacc_carry[i]);
    }
  }
  const double least = kLeastSwing * largest(m.flex_size[mesh.id]) / square(m.opt.timestep);
  return change > max(last, square(least));
}

bool isUnstable(const Model& m, WorldData& d, const FlexMesh& mesh) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  const Model implicit = withImplicitElasticity(m, arena);
  const Metric metric(implicit, d, arena, true);
  Quad* change = metric.zeros(arena);
  for (int body : mesh.bodies) {
    for (int i : dofsOf(m, body))
      numbers(change)[metric.particles.places[i]] = d.qacc[i] - d.qacc_carry[i];
  }
  Quad* excess = metric.zeros(arena);
  metric.addStiffness(change, metric.elasticWeight(), 2 * metric.viscousWeight(), excess);
  for (int q : upTo(metric.quads())) excess[q] -= kStable * metric.diagonal()[q] * change[q];
  return dot(change, excess, metric.quads()) > 0;
}

}  // namespace

Model withImplicitElasticity(const Model& m, Arena& arena) {
  Model implicit = m;
  implicit.flex_mode0 = arena.filled<std::array<double, 2>>(m.nflex, {INFINITY, INFINITY});
  return implicit;
}

void watchForRinging(const Model& m, WorldData& d) {
  calmingTime(d) = max(calmingTime(d) - m.opt.timestep, 0);
  if (d.efm_active) return;
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    if (explicitGrowth(m, f) > kLeastGrowth && isJolted(m, d, mesh) && isUnstable(m, d, mesh))
      calmingTime(d) = kCalming;
  }
}

}  // namespace supple
