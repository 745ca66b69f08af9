#include "engine/solver/flex/flex_hessian.h"

#include <numeric>

#include "engine/solver/flex/flex_descent.h"

namespace supple {
namespace {

// The velocity of a point is the sum of block times quad, over its shares.
class PointShares {
 public:
  struct Share {
    int quad;
    Block3 block;
  };

  PointShares(const Metric::Part& part, Arena& arena)
      : shares_(arena, part.nodeCount() + part.columns.size()),
        starts_(arena.filled<int>(part.nodeCount() + 1)) {
    auto column = part.columns.begin();
    for (int p : upTo(part.nodeCount())) {
      if (part.direct[p] >= 0) shares_.push({part.direct[p], Block3::diagonal(Quad{} + 1)});
      for (int quad = -1; column != part.columns.end() && column->point == p; column++) {
        if (std::exchange(quad, column->place / kQuad) != column->place / kQuad)
          shares_.push({quad, {}});
        shares_[shares_.size() - 1].block.columns[column->place % kQuad] = column->velocity;
      }
      starts_[p + 1] = static_cast<int>(shares_.size());
    }
  }

  std::span<const Share> of(int point) const {
    return {shares_.begin() + starts_[point], shares_.begin() + starts_[point + 1]};
  }

 private:
  ArenaList<Share> shares_;
  int* starts_;
};

// Calls visit(row, column, a function that gives the block) for the terms of a flex's stiffness, on
// both sides of the diagonal.
template <class Visit>
void forEachBlock(const Metric::Part& part, double weight, Arena& arena, Visit visit) {
  const PointShares shares(part, arena);
  const auto visitAll = [&](const Stencil& stencil, auto between_points) {
    for (int point : upTo(part.nodeCount())) {
      for (int k = stencil.starts[point]; k < stencil.starts[point + 1]; k++) {
        const int other = stencil.columns[k];
        if (part.direct[point] >= 0 && part.direct[other] >= 0) {
          visit(part.direct[other], part.direct[point], [&] { return between_points(k); });
          continue;
        }
        for (const PointShares::Share& right : shares.of(point)) {
          for (const PointShares::Share& left : shares.of(other)) {
            visit(left.quad, right.quad,
                  [&] { return transposed(left.block) * (between_points(k) * right.block); });
          }
        }
      }
    }
  };
  if (part.stretch)
    visitAll(part.stencils->stretch, [&](int k) { return part.stretch[k] * weight; });
  if (part.bending) {
    visitAll(part.stencils->bending,
             [&](int k) { return Block3::diagonal(Quad{} + part.bending[k] * weight); });
  }
}

// Each link of the metric and the rows, from the later quad to the earlier.
std::span<Link> listLinks(const FlexDescent& descent, Arena& arena) {
  const Metric& metric = descent.metric;
  ArenaList<Link> links(arena, static_cast<size_t>(metric.cost()) + descent.rowSize());
  const auto link = [&](int row, int column) {
    if (row > column) links.push({row, column});
  };
  const int* last_quads = nullptr;  // the rows of a contact have the same
  const auto joinAll = [&](std::span<const int> quads) {
    if (std::exchange(last_quads, quads.data()) == quads.data()) return;
    for (int row : quads) {
      for (int column : quads) link(row, column);
    }
  };
  for (const auto& couplings : {metric.couplings, metric.added_couplings}) {
    for (const Metric::Coupling& entry : couplings)
      link(std::max(entry.row, entry.column) / kQuad, std::min(entry.row, entry.column) / kQuad);
  }
  for (const Metric::Part& part : metric.parts)
    forEachBlock(part, 0, arena, [&](int row, int column, auto) { link(row, column); });
  for (const Metric::Spring& spring : metric.springs) joinAll(spring.quads);
  descent.forEachRow([&](std::span<const int> quads, const Quad*, double) { joinAll(quads); });
  return {links.begin(), links.end()};
}

}  // namespace

FlexHessian::FlexHessian(const FlexDescent& descent, Arena& arena)
    : metric_(descent.metric),
      ranks_(arena.array<int>(metric_.quads())),
      pattern_(order(listLinks(descent, arena), arena)) {
  const int count = metric_.quads();
  blocks_ = arena.array<Block3>(pattern_.rows.size());
  work_ = metric_.zeros(arena);
  path_costs_ = arena.array<double>(count);
  for (int j : downFrom(count)) {
    constexpr double kColumnCost = 6;
    const int parent = pattern_.parent(j);
    const int length = pattern_.starts[j + 1] - pattern_.starts[j];
    path_costs_[j] = kColumnCost + length + (parent < 0 ? 0 : path_costs_[parent]);
  }

  ArenaList<Term> terms(arena, descent.rowCount());
  int* quads = arena.array<int>(descent.rowSize());
  Quad* values = arena.array<Quad>(descent.rowSize());
  descent.forEachRow([&](std::span<const int> own, const Quad*, double) {
    terms.push({{quads, own.size()}, values, 0});
    quads = std::ranges::copy(own, quads).out;
    values += own.size();
  });
  terms_ = {terms.begin(), terms.end()};
}

// The particles' own order is best unless many rows join points that are far apart in it.
FactorPattern FlexHessian::order(std::span<Link> links, Arena& arena) {
  const int count = metric_.quads();
  std::iota(ranks_, ranks_ + count, 0);
  const FactorPattern own(count, links, arena);
  constexpr double kMostShare = 0.4;    // of the products, that the rows may add
  constexpr double kOrderingCost = 40;  // for each link, in products of blocks
  const double added = own.products - metric_.particles.elimination.products;
  if (added < max(kMostShare * own.products, kOrderingCost * static_cast<double>(links.size())))
    return own;

  ArenaList<Link> both_ways(arena, 2 * links.size());
  for (const Link& link : links) {
    both_ways.push(link);
    both_ways.push({link.to, link.from});
  }
  const int* quads = minimumDegree(count, both_ways, arena).order;
  int* ranks = arena.array<int>(count);
  for (int rank : upTo(count)) ranks[quads[rank]] = rank;
  for (Link& link : links) link = {ranks[link.from], ranks[link.to]};
  const FactorPattern by_degree(count, links, arena);
  if (by_degree.products >= own.products) return own;
  ranks_ = ranks;
  return by_degree;
}

int FlexHessian::firstOf(const Term& term) const {
  int first = metric_.quads() - 1;
  for (int quad : term.quads) first = std::min(first, ranks_[quad]);
  return first;
}

bool FlexHessian::update(const Term& term, double weight) {
  if (weight == 0) return true;
  for (int k : upTo(std::ssize(term.quads))) work_[ranks_[term.quads[k]]] += term.row[k];
  return updateBlocks(pattern_, blocks_, work_, firstOf(term), weight);
}

bool FlexHessian::follow(const FlexDescent& descent, Arena& scratch) {
  constexpr double kStale = 0.01;
  const auto hasTurned = [](const Term& term, const Quad* row) {
    Quad excess{};
    for (int k : upTo(std::ssize(term.quads))) {
      const Quad change = row[k] - term.row[k];
      excess += change * change - square(kStale) * row[k] * row[k];
    }
    return sum(excess) > 0;
  };
  const bool has_cones = descent.hasCones();
  const auto forEachChange = [&](auto visit) {
    Term* term = terms_.data();
    descent.forEachRow([&](std::span<const int>, const Quad* row, double weight) {
      const bool turned = has_cones && weight != 0 && term->weight != 0 && hasTurned(*term, row);
      if (turned || abs(weight - term->weight) > kStale * weight) visit(*term, row, weight, turned);
      term++;
    });
  };

  double cost = 0;
  forEachChange([&](const Term& term, const Quad*, double, bool turned) {
    cost += (turned ? 2 : 1) * path_costs_[firstOf(term)];
  });
  if (is_factored_ && cost == 0) return false;
  constexpr double kAssemblyCost = 4;  // for each block
  bool updates =
      is_factored_ &&
      cost < pattern_.products + kAssemblyCost * static_cast<double>(pattern_.rows.size());
  forEachChange([&](Term& term, const Quad* row, double weight, bool turned) {
    if (turned) updates = updates && update(term, -std::exchange(term.weight, 0));
    if (turned || term.weight == 0) std::copy_n(row, term.quads.size(), term.row);
    updates = updates && update(term, weight - term.weight);
    term.weight = weight;
  });
  if (!updates) factor(scratch);
  return true;
}

void FlexHessian::factor(Arena& scratch) {
  const auto at = [&](int row, int column) -> Block3& {
    return blocks_[row == column ? pattern_.starts[row] : pattern_.find(row, column)];
  };
  const auto addEntry = [&](int row_place, int column_place, double value) {
    const int row = ranks_[row_place / kQuad], column = ranks_[column_place / kQuad];
    if (row < column) return;
    numbers(at(row, column).columns + column_place % kQuad)[row_place % kQuad] += value;
  };
  const auto addRow = [&](std::span<const int> quads, const Quad* values, double weight) {
    if (weight == 0) return;
    for (int a : upTo(std::ssize(quads))) {
      const Quad weighted = values[a] * weight;
      for (int b : upTo(std::ssize(quads))) {
        const int row = ranks_[quads[a]], column = ranks_[quads[b]];
        if (row >= column) at(row, column).addOuter(weighted, values[b]);
      }
    }
  };

  std::fill_n(blocks_, pattern_.rows.size(), Block3{});
  for (int q : upTo(metric_.quads())) {
    const Quad diagonal = metric_.diagonal()[q];
    at(ranks_[q], ranks_[q]) = Block3::diagonal(diagonal == 0 ? Quad{} + 1 : diagonal);  // no dof
  }
  for (const auto& couplings : {metric_.couplings, metric_.added_couplings}) {
    for (const Metric::Coupling& entry : couplings) {
      addEntry(entry.row, entry.column, entry.inertia);
      addEntry(entry.column, entry.row, entry.inertia);
    }
  }
  for (const Metric::Part& part : metric_.parts) {
    Scratch own(scratch);
    forEachBlock(part, metric_.weightOf(part), own.arena(), [&](int row, int column, auto block) {
      if (ranks_[row] >= ranks_[column]) at(ranks_[row], ranks_[column]) += block();
    });
  }
  for (const Metric::Spring& spring : metric_.springs)
    addRow(spring.quads, spring.row, metric_.weightOf(spring));
  for (const Term& term : terms_) addRow(term.quads, term.row, term.weight);
  factorBlocks(pattern_, blocks_, scratch);
  is_factored_ = true;
}

void FlexHessian::solve(const Quad* right, Quad* x) const {
  for (int q : upTo(metric_.quads())) work_[ranks_[q]] = right[q];
  solveBlocks(pattern_, blocks_, work_);
  for (int q : upTo(metric_.quads())) x[q] = std::exchange(work_[ranks_[q]], Quad{});
}

}  // namespace supple
