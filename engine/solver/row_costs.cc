#include "engine/solver/row_costs.h"

namespace supple {
namespace {

Quad clamped(const Quad& x, const Quad& low, const Quad& high) {
  const Quad raised = x > low ? x : low;
  return raised < high ? raised : high;
}

}  // namespace

RowCosts::RowCosts(const State& d, const Island& island, Arena& arena)
    : quads_(quadsFor(std::ssize(island.rows))), cones_(arena, island.rows.size() / 3) {
  for (Quad** vector : {&stiffness_, &softness_, &low_, &high_, &force_, &last_weight_}) {
    *vector = makeVector(arena);
  }
  weight_ = arena.array<Quad>(quads_);
  std::fill_n(weight_, quads_, Quad{});
  for (int i : upTo(std::ssize(island.rows))) {
    const int row = island.rows[i];
    ForceBounds bounds = forceBounds(d, row);
    if (d.efc_type[row] == mjCNSTR_CONTACT_ELLIPTIC) {
      bounds = {0, 0};
      mjContact& contact = d.contact[d.efc_id[row]];
      if (contact.efc_address == row) cones_.push({i, &contact, mjCNSTRSTATE_SATISFIED});
    }
    numbers(stiffness_)[i] = d.efc_D[row];
    numbers(softness_)[i] = d.efc_R[row];
    numbers(low_)[i] = bounds.low;
    numbers(high_)[i] = bounds.high;
  }
}

Quad* RowCosts::makeVector(Arena& arena) const {
  Quad* vector = arena.array<Quad>(quads_);
  vector[quads_ - 1] = Quad{};
  return vector;
}

double RowCosts::evaluate(const Quad* excess) {
  std::swap(weight_, last_weight_);
  Quad costs{};
  for (int q : upTo(quads_)) {
    const Quad wanted = -stiffness_[q] * excess[q];
    const Quad force = force_[q] = clamped(wanted, low_[q], high_[q]);
    weight_[q] = (wanted > low_[q]) & (wanted < high_[q]) ? stiffness_[q] : Quad{};
    costs -= force * (excess[q] + 0.5 * softness_[q] * force);
  }
  double cost = sum(costs);
  changed_rows = 0;
  for (Cone& cone : cones_) {
    const ConeLaw law = lawOf(cone, numbers(excess) + cone.first_row);
    cost += law.force(numbers(force_) + cone.first_row);
    if (law.zone == mjCNSTRSTATE_QUADRATIC) {
      for (int i : run(cone.first_row, cone.contact->dim))
        numbers(weight_)[i] = numbers(stiffness_)[i];
    } else if (cone.zone != law.zone && cone.zone != mjCNSTRSTATE_QUADRATIC) {
      changed_rows += cone.contact->dim;  // between apart and sliding, which no weight shows
    }
    cone.zone = law.zone;
  }

  decltype(Quad{} < Quad{}) active{}, changed{};  // a true comparison is -1
  for (int q : upTo(quads_)) {
    active -= force_[q] != 0;
    changed -= weight_[q] != last_weight_[q];
  }
  active_rows = static_cast<int>(active[0] + active[1] + active[2] + active[3]);
  changed_rows += static_cast<int>(changed[0] + changed[1] + changed[2] + changed[3]);
  return cost;
}

RowCosts::Derivatives RowCosts::along(const Quad* excess, const Quad* step, double t) const {
  Quad slopes{}, curvatures{};
  for (int q : upTo(quads_)) {
    const Quad wanted = -stiffness_[q] * (excess[q] + step[q] * t);
    const Quad force = clamped(wanted, low_[q], high_[q]);
    slopes -= force * step[q];
    curvatures +=
        (wanted > low_[q]) & (wanted < high_[q]) ? stiffness_[q] * step[q] * step[q] : Quad{};
  }
  Derivatives total{sum(slopes), sum(curvatures)};
  for (const Cone& cone : cones_) {
    const double* own_step = numbers(step) + cone.first_row;
    double moved[6] = {};
    for (int i : upTo(cone.contact->dim))
      moved[i] = numbers(excess)[cone.first_row + i] + t * own_step[i];
    lawOf(cone, moved).addDerivatives(own_step, total.slope, total.curvature);
  }
  return total;
}

void RowCosts::publish(State& d, const Island& island) const {
  for (int i : upTo(std::ssize(island.rows))) {
    d.efc_force[island.rows[i]] = force()[i];
    d.efc_state[island.rows[i]] = stateOf(force()[i], numbers(low_)[i], numbers(high_)[i]);
  }
  for (const Cone& cone : cones_) {
    std::fill_n(d.efc_state + cone.contact->efc_address, cone.contact->dim, cone.zone);
  }
}

}  // namespace supple
