#include "engine/solver/flex/flex_descent.h"

#include "engine/data/mean_inertia.h"
#include "engine/data/shared_loops.h"
#include "engine/solver/line_search.h"

namespace supple {

FlexDescent::FlexDescent(const Model& m, WorldData& d, const Metric& metric, const Island& island,
                         std::span<int> equalities, Arena& arena)
    : metric(metric),
      m_(m),
      d_(d),
      island_(island),
      size_(metric.quads()),
      scale_(costScale(m, meanInertia(m))),
      equalities_(m, d, equalities, metric.particles.places.data(), size_, arena),
      rows_(m, d, island.rows, {metric.particles.places.data(), size_, false}, arena),
      smooth_(gather(d.qacc_smooth, arena)),
      offset_(gather(d.qacc_warmstart, arena)) {
  for (Quad** vector :
       {&quadratic_, &constraint_, &gradient_, &scaled_, &last_scaled_, &step_, &quadratic_step_}) {
    *vector = metric.zeros(arena);
  }
  if (!island.rows.empty()) costs_.emplace(m, d, island, arena);
  if (costs_ && !costs_->cones().empty()) {
    const int widest = std::ranges::max(rows_.bands(), {}, &TiledRows::Band::width).width;
    mixtures_ = arena.array<Quad>(int64_t{6} * widest);
  }
  start(arena);
}

template <class Visit>
void FlexDescent::forEachDof(Visit visit) const {
  const int* places = metric.particles.places.data();
  for (int tree : island_.trees) {
    for (int dof : run(m_.tree_dofadr[tree], m_.tree_dofnum[tree])) visit(dof, places[dof]);
  }
}

Quad* FlexDescent::gather(const double* all, Arena& arena) const {
  Quad* own = metric.zeros(arena);
  forEachDof([&](int dof, int place) { numbers(own)[place] = all[dof]; });
  return own;
}

void FlexDescent::multiply(const Quad* x, Quad* result) const {
  metric.multiply(x, result);
  equalities_.addProduct(x, result);
}

// From the warm start or from qacc_smooth, whichever costs less.
void FlexDescent::start(Arena& arena) {
  equalities_.move(smooth_, quadratic_);
  equalities_.forEachExcess([&](int row, double excess) { d_.efc_b[row] = excess; });
  if (costs_) {
    excess_ = costs_->makeVector(arena);
    row_step_ = costs_->makeVector(arena);
    rows_.multiply(smooth_, numbers(excess_));
    for (int i = 0; int row : island_.rows)
      d_.efc_b[row] = numbers(excess_)[i++] -= d_.efc_aref[row];
  }
  bool warm = !disabled(m_, mjDSBL_WARMSTART);
  if (warm) {
    for (int q : upTo(size_)) step_[q] = offset_[q] - smooth_[q];
    multiply(step_, quadratic_step_);
    double change = dot(step_, quadratic_, size_) + 0.5 * dot(step_, quadratic_step_, size_);
    if (costs_) {
      rows_.multiply(step_, numbers(row_step_));
      addScaled(row_step_, excess_, 1, costs_->quads());
      change -= costs_->evaluate(excess_);
      change += costs_->evaluate(row_step_);
    }
    warm = change <= 0;
  }
  std::fill_n(offset_, size_, Quad{});
  if (warm) {
    std::swap(excess_, row_step_);
  } else {
    std::fill_n(step_, size_, Quad{});  // the guess may not be a number
    std::fill_n(quadratic_step_, size_, Quad{});
  }
  row_cost_ = evaluateRows();
  move(1);
}

double FlexDescent::evaluateRows() {
  if (!costs_) return 0;
  const double cost = costs_->evaluate(excess_);
  rows_.multiplyTransposed(costs_->force(), constraint_);
  return cost;
}

// The rows must have moved already.
void FlexDescent::move(double length) {
  const Quad *step = step_, *quadratic_step = quadratic_step_, *constraint = constraint_;
  Quad *offset = offset_, *quadratic = quadratic_, *gradient = gradient_;
  const Quad total = sumOverChunks(d_, size_, [=](Counter<1> quads) {
    Quad squares{};
    for (int q : quads) {
      offset[q] += step[q] * length;
      const Quad slope = (quadratic[q] += quadratic_step[q] * length) - constraint[q];
      gradient[q] = slope;
      squares += slope * slope;
    }
    return squares;
  });
  gradient_norm_ = scale_ * sqrt(sum(total));
}

// With the directions of Hestenes and Stiefel (1952).
bool FlexDescent::descend(bool restart) {
  const Quad *gradient = gradient_, *scaled = scaled_, *last_scaled = last_scaled_;
  Quad* step = step_;
  const Quad of_gradient = sumOverChunks(d_, size_, [=](Counter<1> quads) {
    Quad gains{}, overlaps{}, slopes{};
    for (int q : quads) {
      gains += gradient[q] * scaled[q];
      overlaps += gradient[q] * last_scaled[q];
      slopes += gradient[q] * step[q];
    }
    return sums(gains, overlaps, slopes, Quad{});
  });
  const double gain = of_gradient[0], overlap = of_gradient[1], last_slope = of_gradient[2];
  const double bend = last_slope - first_slope_;
  gap_ = 0.5 * scale_ * gain;
  if (first_slope_ == 0 && gap_ < m_.opt.tolerance) return false;
  double beta = restart || !(bend > 0) ? 0 : max((gain - overlap) / bend, 0);
  if (beta * last_slope >= gain) beta = 0;
  first_slope_ = beta * last_slope - gain;
  forEachChunk(d_, size_, [=](Counter<1> quads) {
    for (int q : quads) step[q] = step[q] * beta - scaled[q];
  });

  multiply(step, quadratic_step_);
  const Quad *quadratic = quadratic_, *quadratic_step = quadratic_step_;
  const Quad of_step = sumOverChunks(d_, size_, [=](Counter<1> quads) {
    Quad slopes{}, curvatures{}, squares{};
    for (int q : quads) {
      slopes += step[q] * quadratic[q];
      curvatures += step[q] * quadratic_step[q];
      squares += step[q] * step[q];
    }
    return sums(slopes, curvatures, squares, Quad{});
  });
  const Line<double> line{first_slope_, of_step[0], of_step[1], sqrt(of_step[2])};
  if (!(line.first_slope < 0)) return false;

  mjSolverStat stat{};
  double length = -line.quadratic_slope / line.quadratic_curvature;
  if (costs_) {
    rows_.multiply(step, numbers(row_step_));
    costs_->aim(excess_, row_step_);
    const LinePoint<double> best =
        searchLine(m_, Tolerances<double>::of(m_), scale_, line, *costs_, 0, kGradientSlack);
    length = best.t;
    stat.lineslope = best.slope;
    stat.neval = static_cast<int>(best.evaluations);
    if (length == 0) return false;
    addScaled(excess_, row_step_, length, costs_->quads());
  }
  const double before = std::exchange(row_cost_, evaluateRows());
  move(length);

  const double rise = length * (line.quadratic_slope + 0.5 * length * line.quadratic_curvature);
  stat.improvement = scale_ * (before - row_cost_ - rise);
  stat.gradient = gradient_norm_;
  stat.nactive = equalities_.count() + (costs_ ? costs_->active_rows : 0);
  stat.nchange = costs_ ? costs_->changed_rows : 0;
  recordIteration(d_, island_, stat);
  return !converged() && abs(stat.improvement) >= m_.opt.tolerance;
}

// With the cone's Hessian H = L L', these are the rows of L' J.
void FlexDescent::mixCone(const RowCosts::Cone& cone, const Quad* rows, int64_t width) const {
  constexpr double kRounding = 1e-10;  // of a diagonal entry; H is singular
  const int64_t size = cone.rows.size;
  double hessian[6 * 6];
  cone.rows.writeHessian(numbers(excess_) + cone.first_row, hessian);
  double lower[6][6] = {};
  std::fill_n(mixtures_, size * width, Quad{});
  for (int64_t j : upTo(size)) {
    double column[6];
    for (int64_t i : run(j, size - j)) {
      column[i] = hessian[i * size + j];
      for (int k : upTo(j)) column[i] -= lower[i][k] * lower[j][k];
    }
    if (!(column[j] > kRounding * hessian[j * size + j])) continue;
    const double inverse_root = 1 / sqrt(column[j]);
    for (int64_t i : run(j, size - j)) {
      lower[i][j] = column[i] * inverse_root;
      addScaled(mixtures_ + j * width, rows + i * width, lower[i][j], width);
    }
  }
}

void FlexDescent::publish() {
  Quad* resistance = step_;
  std::fill_n(resistance, size_, Quad{});
  equalities_.move(offset_, resistance);
  equalities_.forEachExcess([&](int row, double excess) {
    d_.efc_force[row] = -d_.efc_D[row] * excess;
    d_.efc_state[row] = mjCNSTRSTATE_QUADRATIC;
  });
  forEachDof([&](int dof, int place) {
    d_.qacc[dof] = numbers(smooth_)[place] + numbers(offset_)[place];
    d_.qfrc_constraint[dof] = numbers(constraint_)[place] - numbers(resistance)[place];
  });
  if (costs_) costs_->publish(d_, island_);
}

}  // namespace supple
