#include "engine/solver/systems/hessian.h"

namespace supple {
namespace {

// target += the sum over i of left[i][a] right[i][0]'.
[[gnu::always_inline]] inline void addOuters(Tile& target, const Quad* const* left, long a,
                                             const Quad* right, int count) {
  auto [t0, t1, t2, t3] = target.columns;
  for (int i = 0; i < count; i++) {
    const Quad column = left[i][a];
    const double* factors = numbers(right + i);
    t0 += column * factors[0];
    t1 += column * factors[1];
    t2 += column * factors[2];
    t3 += column * factors[3];
  }
  target.columns[0] = t0;
  target.columns[1] = t1;
  target.columns[2] = t2;
  target.columns[3] = t3;
}

}  // namespace

Hessian::Hessian(const TiledSystem& system, const RowCosts& costs, bool for_factor, Arena& arena)
    : matrix(system.hessianPattern(for_factor, arena), arena),
      system_(system),
      costs_(costs),
      included_weight_(arena.filled<double>(static_cast<size_t>(kQuad) * costs.quads())),
      included_cone_(arena.filled<bool>(costs.cones().size())),
      changed_rows_(arena.array<int>(static_cast<size_t>(kQuad) * costs.quads() + 1)),
      weighted_(arena.array<Quad>(static_cast<size_t>(kMostRows) * system.dofQuads())) {
  matrix.assign(system.inertia());
}

// matrix += the sum over i of left[i]' right[i], where quad q of right[i] is in weighted_, at
// q kMostRows + i.
inline void Hessian::addProducts(const TiledRows::Block& block, const Quad* const* left, int count,
                                 TileFactor* factor) {
  if (factor) factor->markChanged(block.quads[0]);
  for (int b : upTo(block.width)) {
    const int column = block.quads[b];
    for (int a : run(b, block.width - b)) {
      addOuters(matrix.at(block.quads[a], column), left, a, weighted_ + long{b} * kMostRows, count);
    }
  }
}

void Hessian::updateQuadraticRows(TileFactor* factor) {
  const double* weight = costs_.weight();
  int* end = changed_rows_;
  for (int row : upTo(long{kQuad} * costs_.quads())) {
    *end = row;
    end += std::bit_cast<uint64_t>(weight[row]) != std::bit_cast<uint64_t>(included_weight_[row]);
  }
  *end = INT32_MAX;

  auto block = system_.rows().blocks().begin();
  for (const int* row = changed_rows_; row != end;) {
    while (block->first_row + block->rows <= *row) block++;
    const Quad* left[kMostRows];
    int count = 0;
    for (; *row < block->first_row + block->rows && count < kMostRows; row++, count++) {
      const double change = weight[*row] - std::exchange(included_weight_[*row], weight[*row]);
      constexpr double kSwamping = 1e11;
      swamped_ |= change > kSwamping;
      left[count] = block->row(*row - block->first_row);
      for (long q : upTo(block->width)) weighted_[q * kMostRows + count] = left[count][q] * change;
    }
    addProducts(*block, left, count, factor);
  }
}

void Hessian::updateCone(const TiledRows::Block& block, int index, const Quad* excess,
                         TileFactor* factor) {
  const RowCosts::Cone& cone = costs_.cones()[index];
  const bool sliding = cone.zone == mjCNSTRSTATE_CONE;
  const bool included = std::exchange(included_cone_[index], sliding);
  const int dim = cone.contact->dim;
  double change[6 * 6], *hessian = cone.contact->H;
  for (int k : upTo(long{dim} * dim)) change[k] = included ? -hessian[k] : 0;
  if (sliding) {
    cone.law(excess).slidingHessian(hessian);
    for (int k : upTo(long{dim} * dim)) change[k] += hessian[k];
  }

  const Quad* rows[6] = {};
  for (int i : upTo(dim)) rows[i] = block.row(cone.first_row - block.first_row + i);
  for (long q : upTo(block.width)) {
    for (long i : upTo(dim)) {
      const double* weights = change + i * dim;
      Quad total = rows[0][q] * weights[0] + rows[1][q] * weights[1] + rows[2][q] * weights[2];
      for (int j = 3; j < dim; j++) total += rows[j][q] * weights[j];
      weighted_[q * kMostRows + i] = total;
    }
  }
  addProducts(block, rows, dim, factor);
}

void Hessian::update(const Quad* excess, TileFactor* factor) {
  if (std::exchange(swamped_, false)) {
    matrix.assign(system_.inertia());
    std::fill_n(included_weight_, kQuad * costs_.quads(), 0.0);
    std::fill_n(included_cone_, costs_.cones().size(), false);
    for (int column : upTo(factor ? matrix.pattern.size : 0)) factor->markChanged(column);
  }
  updateQuadraticRows(factor);
  auto block = system_.rows().blocks().begin();
  for (int index : upTo(std::ssize(costs_.cones()))) {
    const RowCosts::Cone& cone = costs_.cones()[index];
    if (cone.zone != mjCNSTRSTATE_CONE && !included_cone_[index]) continue;
    while (block->first_row + block->rows <= cone.first_row) block++;
    updateCone(*block, index, excess, factor);
  }
}

IteratedHessian::IteratedHessian(const TiledSystem& system, const RowCosts& costs,
                                 const Budget& budget, Arena& arena)
    : system_(system),
      costs_(costs),
      arena_(arena),
      budget_(budget),
      hessian_(system, costs, false, arena),
      iteration_(hessian_.matrix.pattern, arena) {}

void IteratedHessian::update(const Quad* excess) {
  if (factored_) return factored_->update(excess);
  excess_ = excess;
  hessian_.update(excess, nullptr);
  iteration_.update(hessian_.matrix);
  budget_.credit += budget_.factor_cost;
}

void IteratedHessian::solve(Quad* x) {
  if (!factored_) {
    // While rows change, an exact step would be wasted. The residual can understate what is left to
    // gain by as much as the condition number, hence the low floor.
    const double shrink = costs_.changed_rows > 0 ? 1e-3 : 1e-7;
    const bool solved = iteration_.iterate(x, shrink, 1e-3 * budget_.negligible, budget_.credit);
    if (solved || budget_.factor_cost == 0) return iteration_.getSolution(x);
    factored_.emplace(system_, costs_, arena_).update(excess_);
  }
  factored_->solve(x);
}

}  // namespace supple
