#include "engine/solver/systems/row_costs.h"

#include "engine/constraint/rows.h"
#include "engine/data/shared_loops.h"

namespace supple {
namespace {

// Of the comparisons that were subtracted from it, each of which is -1 where true.
double total(const QuadBits& tally) {
  return static_cast<double>(tally[0] + tally[1] + tally[2] + tally[3]);
}

// Copies a struct of numbers into one place of the same struct of quads.
template <template <class> class Record>
void insert(const Record<double>& one, int place, Record<Quad>& four) {
  constexpr int kMembers = sizeof one / sizeof(double);
  static_assert(sizeof four == kMembers * sizeof(Quad));
  const auto members = std::bit_cast<std::array<double, kMembers>>(one);
  unrolled<kMembers>(
      [&](int i) { reinterpret_cast<double*>(&four)[i * kQuad + place] = members[i]; });
}

}  // namespace

RowCosts::RowCosts(const Model& m, const WorldData& d, const Island& island, Arena& arena)
    : d_(d),
      quads_(quadsFor(std::ssize(island.rows))),
      stiffness_(makeVector(arena)),
      force_(makeVector(arena)),
      weight_(makeVector(arena)),
      last_weight_(makeVector(arena)) {
  const std::span<const int> rows = island.rows;
  const int count = static_cast<int>(rows.size());
  const int two_sided = d.ne + d.nf;
  int bounded = 0;
  for (int i : upTo(count)) {
    numbers(stiffness_)[i] = d.efc_D[rows[i]];
    numbers(weight_)[i] = 0;
    bounded = rows[i] < two_sided ? i + 1 : bounded;
  }
  if (!isPyramidal(m)) listCones(d, island, arena);
  if (m.ncap > 0) listCapstans(m, d, island, arena);

  bounded_quads_ = quadsFor(bounded);
  bounded_ = arena.array<RowLaw<Quad>>(bounded_quads_);
  for (int i : upTo(int64_t{bounded_quads_} * kQuad)) {
    RowLaw<double> law = rowLaw(d, rows[std::min(i, count - 1)]);
    law.stiffness = numbers(stiffness_)[i];
    insert(law, i % kQuad, bounded_[i / kQuad]);
  }
}

void RowCosts::listCones(const WorldData& d, const Island& island, Arena& arena) {
  Cone* const cones = arena.array<Cone>(island.rows.size() / 3);
  Cone* end = cones;
  for (int i : upTo(std::ssize(island.rows))) {
    const int row = island.rows[i];
    if (d.efc_type[row] != mjCNSTR_CONTACT_ELLIPTIC) continue;
    numbers(stiffness_)[i] = 0;
    mjContact& contact = d.contact[d.efc_id[row]];
    if (contact.efc_address != row) continue;
    *end++ = {{d, contact}, i, mjCNSTRSTATE_SATISFIED, &contact, d.efc_D + row};
  }
  cones_ = {cones, end};
  if (cones_.empty()) return;

  const int quads = quadsFor(end - cones);
  packed_cones_ = arena.array<FourCones>(quads);
  packed_cones_[quads - 1] = FourCones{};
  for (int c : upTo(end - cones))
    insert(cones[c].rows.law, c % kQuad, packed_cones_[c / kQuad].law);
}

void RowCosts::listCapstans(const Model& m, const WorldData& d, const Island& island,
                            Arena& arena) {
  Capstan* const capstans = arena.array<Capstan>(m.ntendon);
  Capstan* end = capstans;
  for (int i = 0; i < std::ssize(island.rows); i += blockSize(d, island.rows[i])) {
    const int row = island.rows[i];
    if (d.efc_type[row] == mjCNSTR_FRICTION_CAPSTAN)
      *end++ = {capstanLaw(m, d, row), {{}, nullptr}, i, blockSize(d, row)};
  }
  capstans_ = {capstans, end};
}

Quad* RowCosts::makeVector(Arena& arena) const {
  assert(quads_ > 0);
  Quad* vector = arena.array<Quad>(quads_ + 1);
  vector[quads_ - 1] = Quad{};
  return vector;
}

double RowCosts::evaluate(const Quad* excess) {
  std::swap(weight_, last_weight_);
  double cost = sum(sumOverChunks(d_, quads_, [&](Counter<1> quads) {
    Quad costs{};
    const auto apply = [&](int q, const auto law) {
      const Quad x = excess[q];
      force_[q] = law.force(x);
      weight_[q] = law.hessian(x);
      costs += law.cost(x);
    };
    for (int q : quads) {
      if (q < bounded_quads_) {
        apply(q, bounded_[q]);
      } else {
        apply(q, UnilateralLaw<Quad>{stiffness_[q]});
      }
    }
    return costs;
  }));
  changed_rows = sliding_cones = 0;
  if (!cones_.empty()) cost += evaluateCones(excess);
  if (!capstans_.empty()) cost += evaluateCapstans(excess);

  const Quad counts = sumOverChunks(d_, quads_, [&](Counter<1> quads) {
    QuadBits active{}, changed{};
    for (int q : quads) {
      active -= force_[q] != 0;
      changed -= weight_[q] != last_weight_[q];
    }
    return Quad{total(active), total(changed), 0, 0};
  });
  active_rows = static_cast<int>(counts[0]);
  changed_rows += static_cast<int>(counts[1]);
  return cost;
}

double RowCosts::evaluateCones(const Quad* excess) {
  double total_cost = 0;
  for (Cone& cone : cones_) {
    const auto [zone, cost] =
        cone.rows.writeForces(numbers(excess) + cone.first_row, numbers(force_) + cone.first_row);
    total_cost += cost;
    if (zone == mjCNSTRSTATE_QUADRATIC) {
      for (int i : upTo(cone.rows.size)) numbers(weight_)[cone.first_row + i] = cone.stiffness[i];
    } else if (cone.zone != zone && cone.zone != mjCNSTRSTATE_QUADRATIC) {
      changed_rows += cone.rows.size;  // between apart and sliding, which no weight shows
    }
    cone.zone = zone;
    sliding_cones += zone == mjCNSTRSTATE_CONE;
  }
  return total_cost;
}

[[gnu::noinline]] double RowCosts::evaluateCapstans(const Quad* excess) {
  double total_cost = 0;
  for (auto& [law, response, first_row, size] : capstans_) {
    const int last_face = response.face;
    response = CapstanResponse(law, numbers(excess) + first_row);
    std::copy_n(response.force, size, numbers(force_) + first_row);
    total_cost += response.cost;
    if (response.face != last_face) changed_rows += size;
  }
  return total_cost;
}

void RowCosts::aim(const Quad* excess, const Quad* step) {
  origin_ = excess;
  step_ = step;
  for (int c : upTo(std::ssize(cones_))) {
    const int first = cones_[c].first_row;
    insert(cones_[c].rows.line(numbers(excess) + first, numbers(step) + first), c % kQuad,
           packed_cones_[c / kQuad].line);
  }
}

LineDerivatives<double> RowCosts::along(double t) const {
  assert(origin_ && "the line must be aimed first");
  LineDerivatives<Quad> sums{};
  for (int q : upTo(bounded_quads_)) sums += bounded_[q].along(origin_[q] + step_[q] * t, step_[q]);
  for (int q = bounded_quads_; q < quads_; q++)
    sums += UnilateralLaw<Quad>{stiffness_[q]}.along(origin_[q] + step_[q] * t, step_[q]);
  for (const auto& [law, line] : std::span(packed_cones_, quadsFor(std::ssize(cones_))))
    sums += line.along(law, Quad{} + t);
  LineDerivatives<double> total{sum(sums.slope), sum(sums.curvature)};
  for (const Capstan& capstan : capstans_) {
    total += capstanAlong(capstan.law, capstan.size, numbers(origin_) + capstan.first_row,
                          numbers(step_) + capstan.first_row, t);
  }
  return total;
}

void RowCosts::publish(WorldData& d, const Island& island) const {
  const int count = static_cast<int>(island.rows.size());
  for (int i : upTo(count)) {
    d.efc_force[island.rows[i]] = force()[i];
    d.efc_state[island.rows[i]] = force()[i] > 0 ? mjCNSTRSTATE_QUADRATIC : mjCNSTRSTATE_SATISFIED;
  }
  for (int i : upTo(std::min(kQuad * bounded_quads_, count))) {
    const RowLaw<Quad>& law = bounded_[i / kQuad];
    d.efc_state[island.rows[i]] =
        stateOf(force()[i], numbers(&law.low)[i % kQuad], numbers(&law.high)[i % kQuad]);
  }
  for (const Cone& cone : cones_) {
    std::fill_n(d.efc_state + cone.contact->efc_address, cone.rows.size, cone.zone);
  }
  for (const Capstan& capstan : capstans_) {
    std::fill_n(d.efc_state + island.rows[capstan.first_row], capstan.size,
                stateOf(capstan.response));
  }
}

}  // namespace supple
