#include "engine/solver/systems/hessian.h"

#include "engine/data/shared_loops.h"

namespace supple {
namespace {

// target += the sum over i of left[i][a] right[i][0]'.
[[gnu::always_inline]] inline void addOuters(Tile& target, const Quad* const* left, int64_t a,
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

Hessian::Hessian(const TiledMatrices& matrices, const RowCosts& costs, bool for_factor,
                 Arena& arena)
    : matrix(matrices.hessianPattern(for_factor, arena), arena),
      matrices_(matrices),
      costs_(costs),
      included_weight_(arena.filled<double>(static_cast<size_t>(kQuad) * costs.quads())),
      included_cone_(arena.filled<bool>(costs.cones().size())),
      cone_hessians_(arena.array<std::array<double, 6 * 6>>(costs.cones().size())),
      capstan_hessians_(
          arena.filled<std::array<double, kMostBends * kMostBends>>(costs.capstans().size())),
      changed_rows_(arena.array<int>(static_cast<size_t>(kQuad) * costs.quads() + 1)),
      weighted_(arena.array<Quad>(static_cast<size_t>(kMostRows) * matrices.dofQuads())) {
  matrix.assign(matrices.inertia());
}

// The column of one of a band's quads += the sum over i of left[i]' right[i].
inline void Hessian::addToColumn(const TiledRows::Band& band, int quad, const Quad* const* left,
                                 const Quad* right, int count) {
  const int column = band.quads[quad];
  for (int a : run(quad, band.width - quad))
    addOuters(matrix.at(band.quads[a], column), left, a, right, count);
}

// The same for all its quads, where quad q of right[i] is in weighted_, at q kMostRows + i.
inline void Hessian::addProducts(const TiledRows::Band& band, const Quad* const* left, int count,
                                 TileFactor* factor) {
  if (factor) factor->markChanged(band.quads[0]);
  for (int q : upTo(band.width))
    addToColumn(band, q, left, weighted_ + int64_t{q} * kMostRows, count);
}

inline void Hessian::addChangedRows(Counter<1> columns, TileFactor* factor) {
  const double* weight = costs_.weight();
  auto band = matrices_.rows().bands().begin();
  for (const int* row = changed_rows_; *row != INT32_MAX;) {
    while (band->first_row + band->rows <= *row) band++;
    const Quad* left[kMostRows];
    double changes[kMostRows];
    int count = 0;
    for (; *row < band->first_row + band->rows && count < kMostRows; row++, count++) {
      left[count] = band->row(*row - band->first_row);
      changes[count] = weight[*row] - included_weight_[*row];
    }
    if (factor && columns.contains(band->quads[0])) factor->markChanged(band->quads[0]);
    for (int q : upTo(band->width)) {
      if (!columns.contains(band->quads[q])) continue;
      Quad right[kMostRows];
      for (int i : upTo(count)) right[i] = left[i][q] * changes[i];
      addToColumn(*band, q, left, right, count);
    }
  }
}

void Hessian::updateQuadraticRows(TileFactor* factor) {
  const double* weight = costs_.weight();
  int* end = changed_rows_;
  for (int row : upTo(int64_t{kQuad} * costs_.quads())) {
    *end = row;
    end += std::bit_cast<uint64_t>(weight[row]) != std::bit_cast<uint64_t>(included_weight_[row]);
  }
  *end = INT32_MAX;
  forEachOwner(matrices_.rows().data(), matrix.pattern.size, end - changed_rows_,
               [&](Counter<1> columns) { addChangedRows(columns, factor); });
  for (int row : std::span(changed_rows_, end)) {
    constexpr double kSwamping = 1e11;  // a stiffness that leaves five digits of a unit mass
    swamped_ |= weight[row] - std::exchange(included_weight_[row], weight[row]) > kSwamping;
  }
}

void Hessian::updateCone(const TiledRows::Band& band, int index, const Quad* excess,
                         TileFactor* factor) {
  const RowCosts::Cone& cone = costs_.cones()[index];
  const bool sliding = cone.zone == mjCNSTRSTATE_CONE;
  const bool included = std::exchange(included_cone_[index], sliding);
  const int dim = cone.contact->dim;
  double change[6 * 6];
  double* hessian = cone_hessians_[index].data();
  for (int k : upTo(int64_t{dim} * dim)) change[k] = included ? -hessian[k] : 0;
  if (sliding) {
    cone.rows.writeHessian(numbers(excess) + cone.first_row, hessian);
    for (int k : upTo(int64_t{dim} * dim)) change[k] += hessian[k];
  }

  const Quad* rows[6] = {};
  for (int i : upTo(dim)) rows[i] = band.row(cone.first_row - band.first_row + i);
  for (int64_t q : upTo(band.width)) {
    for (int64_t i : upTo(dim)) {
      const double* weights = change + i * dim;
      Quad total = rows[0][q] * weights[0] + rows[1][q] * weights[1] + rows[2][q] * weights[2];
      for (int j = 3; j < dim; j++) total += rows[j][q] * weights[j];
      weighted_[q * kMostRows + i] = total;
    }
  }
  addProducts(band, rows, dim, factor);
}

[[gnu::noinline]] void Hessian::updateCapstans(TileFactor* factor) {
  auto band = matrices_.rows().bands().begin();
  for (auto* included = capstan_hessians_; const RowCosts::Capstan& capstan : costs_.capstans()) {
    while (band->first_row + band->rows <= capstan.first_row) band++;
    const Quad* rows[kMostBends] = {};
    for (int i : upTo(capstan.size)) rows[i] = band->row(capstan.first_row - band->first_row + i);
    for (int i : upTo(capstan.size)) {
      for (int64_t q : upTo(band->width)) weighted_[q * kMostRows + i] = Quad{};
      for (int j : upTo(capstan.size)) {
        const double entry = capstan.response.hessian[i][j];
        const double change = entry - std::exchange((*included)[i * kMostBends + j], entry);
        for (int64_t q : upTo(band->width)) weighted_[q * kMostRows + i] += rows[j][q] * change;
      }
    }
    addProducts(*band, rows, capstan.size, factor);
    included++;
  }
}

void Hessian::update(const Quad* excess, TileFactor* factor) {
  if (std::exchange(swamped_, false)) {
    matrix.assign(matrices_.inertia());
    std::fill_n(included_weight_, kQuad * costs_.quads(), 0.0);
    std::fill_n(included_cone_, costs_.cones().size(), false);
    for (int i : upTo(std::ssize(costs_.capstans()))) capstan_hessians_[i].fill(0);
    if (factor) {
      for (int column : upTo(matrix.pattern.size)) factor->markChanged(column);
    }
  }
  updateQuadraticRows(factor);
  if (!costs_.capstans().empty()) updateCapstans(factor);
  auto band = matrices_.rows().bands().begin();
  for (int index : upTo(std::ssize(costs_.cones()))) {
    const RowCosts::Cone& cone = costs_.cones()[index];
    if (cone.zone != mjCNSTRSTATE_CONE && !included_cone_[index]) continue;
    while (band->first_row + band->rows <= cone.first_row) band++;
    updateCone(*band, index, excess, factor);
  }
}

IteratedHessian::IteratedHessian(const TiledMatrices& matrices, const RowCosts& costs,
                                 const Budget& budget, Arena& arena)
    : matrices_(matrices),
      costs_(costs),
      arena_(arena),
      budget_(budget),
      hessian_(matrices, costs, false, arena),
      iteration_(hessian_.matrix.pattern, arena) {}

void IteratedHessian::update(const Quad* excess) {
  if (factored_) return factored_->update(excess);
  excess_ = excess;
  hessian_.update(excess, nullptr);
  constexpr int kLeastColumns = 64;  // for a thread
  for (const auto scale : {&TileIteration::scaleDiagonal, &TileIteration::scaleColumns}) {
    forEachRunInParallel(
        matrices_.rows().data(), hessian_.matrix.pattern.size, kLeastColumns,
        [&](int first, int count) { (iteration_.*scale)(hessian_.matrix, run(first, count)); });
  }
  budget_.credit += budget_.factor_cost;
}

void IteratedHessian::solve(Quad* x) {
  if (!factored_) {
    // While rows change, an exact step would be wasted. The residual can understate what is left to
    // gain by as much as the condition number, hence the low floor.
    constexpr double kRoughShrink = 1e-3;  // of the residual
    constexpr double kFineShrink = 1e-7;
    constexpr double kFloor = 1e-3;  // of a negligible gain
    const double shrink = costs_.changed_rows > 0 ? kRoughShrink : kFineShrink;
    const bool solved = iteration_.iterate(x, shrink, kFloor * budget_.negligible, budget_.credit);
    if (solved || budget_.factor_cost == 0) return iteration_.getSolution(x);
    factored_.emplace(matrices_, costs_, arena_).update(excess_);
  }
  factored_->solve(x);
}

}  // namespace supple
