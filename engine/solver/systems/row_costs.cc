#include "engine/solver/systems/row_costs.h"

#include "engine/constraint/rows.h"

namespace supple {
namespace {

// Of the comparisons that were subtracted from it, each of which is -1 where true.
int total(const QuadBits& tally) {
  return static_cast<int>(tally[0] + tally[1] + tally[2] + tally[3]);
}

}  // namespace

RowCosts::RowCosts(const Model& m, const WorldData& d, const Island& island, Arena& arena)
    : quads_(quadsFor(std::ssize(island.rows))),
      stiffness_(makeVector(arena)),
      force_(makeVector(arena)),
      weight_(makeVector(arena)),
      last_weight_(makeVector(arena)) {
  const std::span<const int> rows = island.rows;
  const int count = static_cast<int>(rows.size()), two_sided = d.ne + d.nf;
  int bounded = 0;
  for (int i : upTo(count)) {
    numbers(stiffness_)[i] = d.efc_D[rows[i]];
    numbers(weight_)[i] = 0;
    bounded = rows[i] < two_sided ? i + 1 : bounded;
  }
  bounded_quads_ = quadsFor(bounded);
  bounds_ = arena.array<Bounds>(bounded_quads_);
  for (int i : upTo(long{bounded_quads_} * kQuad)) {
    const int row = rows[std::min(i, count - 1)], k = i % kQuad;
    const auto [low, high] = forceBounds(d, row);
    Bounds& bounds = bounds_[i / kQuad];
    numbers(&bounds.low)[k] = low;
    numbers(&bounds.high)[k] = high;
    numbers(&bounds.softness)[k] = d.efc_R[row];
  }
  if (!isPyramidal(m)) listCones(d, island, arena);
}

void RowCosts::listCones(const WorldData& d, const Island& island, Arena& arena) {
  Cone *const cones = arena.array<Cone>(island.rows.size() / 3), *end = cones;
  for (int i : upTo(std::ssize(island.rows))) {
    const int row = island.rows[i];
    if (d.efc_type[row] != mjCNSTR_CONTACT_ELLIPTIC) continue;
    numbers(stiffness_)[i] = 0;
    mjContact& contact = d.contact[d.efc_id[row]];
    if (contact.efc_address == row) *end++ = {i, mjCNSTRSTATE_SATISFIED, &contact, d.efc_D + row};
  }
  cones_ = {cones, end};
  if (cones_.empty()) return;

  const int quads = quadsFor(end - cones);
  lines_ = arena.array<ConeLines>(quads);
  for (int i : upTo(long{quads} * kQuad)) {
    ConeLines& lines = lines_[i / kQuad];
    if (i % kQuad == 0) lines = ConeLines{};
    if (cones + i >= end) continue;
    const double mu = cones[i].contact->mu;
    numbers(&lines.mu)[i % kQuad] = mu;
    numbers(&lines.sliding_stiffness)[i % kQuad] = slidingStiffness(cones[i].stiffness[0], mu);
  }
}

Quad* RowCosts::makeVector(Arena& arena) const {
  Quad* vector = arena.array<Quad>(quads_ + 1);
  vector[quads_ - 1] = Quad{};
  return vector;
}

double RowCosts::evaluate(const Quad* excess) {
  std::swap(weight_, last_weight_);
  Quad costs{};
  for (int q : upTo(bounded_quads_)) {
    const auto& [low, high, softness] = bounds_[q];
    const Quad wanted = -stiffness_[q] * excess[q];
    const Quad force = force_[q] = lesser(greater(wanted, low), high);
    weight_[q] = masked(stiffness_[q], (wanted > low) & (wanted < high));
    costs -= force * (excess[q] + 0.5 * softness * force);
  }
  Quad works{};
  for (int q = bounded_quads_; q < quads_; q++) {
    const Quad weight = weight_[q] = masked(stiffness_[q], excess[q] < 0);
    const Quad force = force_[q] = 0 - weight * excess[q];
    works -= force * excess[q];
  }
  changed_rows = sliding_cones = 0;
  const double cost = sum(costs + 0.5 * works) + (cones_.empty() ? 0 : evaluateCones(excess));

  QuadBits active{}, changed{};
  for (int q : upTo(quads_)) {
    active -= force_[q] != 0;
    changed -= weight_[q] != last_weight_[q];
  }
  active_rows = total(active);
  changed_rows += total(changed);
  return cost;
}

double RowCosts::evaluateCones(const Quad* excess) {
  double cost = 0;
  for (Cone& cone : cones_) {
    const ConeLaw law = cone.law(excess);
    cost += law.force(numbers(force_) + cone.first_row);
    if (law.zone == mjCNSTRSTATE_QUADRATIC) {
      for (int i : upTo(cone.contact->dim))
        numbers(weight_)[cone.first_row + i] = cone.stiffness[i];
    } else if (cone.zone != law.zone && cone.zone != mjCNSTRSTATE_QUADRATIC) {
      changed_rows += cone.contact->dim;  // between apart and sliding, which no weight shows
    }
    cone.zone = law.zone;
    sliding_cones += law.zone == mjCNSTRSTATE_CONE;
  }
  return cost;
}

void RowCosts::aim(const Quad* excess, const Quad* step) {
  origin_ = excess;
  step_ = step;
  for (int c = 0; const Cone& cone : cones_) {
    const double *x = numbers(excess) + cone.first_row, *s = numbers(step) + cone.first_row;
    const double *friction = cone.contact->friction, *stiffness = cone.stiffness;
    const int dim = cone.contact->dim;
    double overlap = 0, spread = 0, least = 0;
    double slope = stiffness[0] * s[0] * x[0], curvature = stiffness[0] * s[0] * s[0];
    for (int i = 1; i < dim; i++) {
      const double scaled = square(friction[i - 1]) * s[i], stiff = stiffness[i] * s[i];
      overlap += scaled * x[i];
      spread += scaled * s[i];
      slope += stiff * x[i];
      curvature += stiff * s[i];
    }
    const double nearest = -overlap / max(spread, 1e-100);
    for (int i = 1; i < dim; i++) least += square(friction[i - 1] * (x[i] + nearest * s[i]));

    ConeLines& lines = lines_[c / kQuad];
    const auto set = [k = c++ % kQuad](Quad& quad, double value) { numbers(&quad)[k] = value; };
    set(lines.normal, cone.contact->mu * x[0]);
    set(lines.normal_rate, cone.contact->mu * s[0]);
    set(lines.least, least);
    set(lines.spread, spread);
    set(lines.nearest, nearest);
    set(lines.stuck_slope, slope);
    set(lines.stuck_curvature, curvature);
  }
}

RowCosts::Derivatives RowCosts::along(double t) const {
  Quad slopes{}, curvatures{};
  for (int q : upTo(bounded_quads_)) {
    const auto& [low, high, softness] = bounds_[q];
    const Quad step = step_[q], wanted = -stiffness_[q] * (origin_[q] + step * t);
    slopes -= lesser(greater(wanted, low), high) * step;
    curvatures += masked(stiffness_[q] * step * step, (wanted > low) & (wanted < high));
  }
  for (int q = bounded_quads_; q < quads_; q++) {
    const Quad step = step_[q], excess = origin_[q] + step * t;
    const Quad weighted = masked(stiffness_[q] * step, excess < 0);
    slopes += weighted * excess;
    curvatures += weighted * step;
  }
  // The zones and costs are those of ConeLaw.
  for (const ConeLines& cone : std::span(lines_, quadsFor(std::ssize(cones_)))) {
    const Quad past = t - cone.nearest, normal = cone.normal + cone.normal_rate * t;
    const Quad length = sqrt(cone.least + cone.spread * past * past), inverse = 1 / length;
    const Quad depth = normal - cone.mu * length, growth = cone.spread * past * inverse;
    const Quad rate = cone.normal_rate - cone.mu * growth;
    const Quad bend = cone.mu * (cone.spread - growth * growth) * inverse;
    const QuadBits stuck = (depth < 0) & (cone.mu * normal + length <= 0);
    const QuadBits sliding = (depth < 0) & ~stuck;
    slopes += masked(cone.stuck_slope + cone.stuck_curvature * t, stuck) +
              masked(cone.sliding_stiffness * depth * rate, sliding);
    curvatures += masked(cone.stuck_curvature, stuck) +
                  masked(cone.sliding_stiffness * (rate * rate - depth * bend), sliding);
  }
  return {sum(slopes), sum(curvatures)};
}

void RowCosts::publish(WorldData& d, const Island& island) const {
  const int count = static_cast<int>(island.rows.size());
  for (int i : upTo(count)) {
    d.efc_force[island.rows[i]] = force()[i];
    d.efc_state[island.rows[i]] = force()[i] > 0 ? mjCNSTRSTATE_QUADRATIC : mjCNSTRSTATE_SATISFIED;
  }
  for (int i : upTo(std::min(kQuad * bounded_quads_, count))) {
    const Bounds& bounds = bounds_[i / kQuad];
    d.efc_state[island.rows[i]] =
        stateOf(force()[i], numbers(&bounds.low)[i % kQuad], numbers(&bounds.high)[i % kQuad]);
  }
  for (const Cone& cone : cones_) {
    std::fill_n(d.efc_state + cone.contact->efc_address, cone.contact->dim, cone.zone);
  }
}

}  // namespace supple
