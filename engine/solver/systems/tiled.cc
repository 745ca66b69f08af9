#include "engine/solver/systems/tiled.h"

namespace supple {

TiledSystem::TiledSystem(const Model& m, WorldData& d, const Island& island,
                         const TiledMatrices& matrices, Arena& arena)
    : d_(d),
      island_(island),
      arena_(arena),
      matrices_(matrices),
      costs_(m, d, island, arena),
      size_(matrices.dofQuads()),
      smooth_(matrices.gather(d.qacc_smooth, arena)),
      offset_(matrices.gather(d.qacc_warmstart, arena)),
      excess_(costs_.makeVector(arena)),
      row_step_(costs_.makeVector(arena)) {
  for (Quad** vector : {&inertial_, &constraint_, &gradient_, &step_, &inertial_step_}) {
    *vector = arena.array<Quad>(size_);
  }
}

// Until the start is chosen, row_step_ holds the excess at qacc_smooth.
double TiledSystem::costAtSmooth() {
  double* excess = numbers(row_step_);
  matrices_.rows().multiply(smooth_, excess);
  for (int i : upTo(std::ssize(island_.rows))) {
    excess[i] -= d_.efc_aref[island_.rows[i]];
    d_.efc_b[island_.rows[i]] = excess[i];
  }
  return costs_.evaluate(row_step_);
}

double TiledSystem::costAtWarmStart() {
  addScaled(offset_, smooth_, -1, size_);
  matrices_.rows().multiply(offset_, numbers(excess_));
  addScaled(excess_, row_step_, 1, costs_.quads());
  matrices_.multiplyMetric(offset_, inertial_);
  row_cost_ = costs_.evaluate(excess_);
  return 0.5 * dot(offset_, inertial_, size_) + row_cost_;
}

Iterate<double> TiledSystem::startFrom(bool warm) {
  if (!warm) {
    std::fill_n(offset_, size_, Quad{});
    std::fill_n(inertial_, size_, Quad{});
    std::swap(excess_, row_step_);
    row_cost_ = costs_.evaluate(excess_);
  }
  return updateGradient();
}

Iterate<double> TiledSystem::updateGradient() {
  matrices_.rows().multiplyTransposed(costs_.force(), constraint_);
  Quad squares{}, energies{};
  for (int q : upTo(size_)) {
    const Quad gradient = inertial_[q] - constraint_[q];
    gradient_[q] = gradient;
    squares += gradient * gradient;
    energies += offset_[q] * inertial_[q];
  }
  return {.cost = 0.5 * sum(energies) + row_cost_,
          .row_cost = row_cost_,
          .squared_gradient = sum(squares),
          .only_slid = costs_.changed_rows == 0 && costs_.sliding_cones > 0};
}

double TiledSystem::newtonStep(bool /*lanes*/) {
  assert(factored_.has_value() + iterated_.has_value() + few_rows_.has_value() == 1);
  if (factored_) factored_->update(excess_);
  if (iterated_) iterated_->update(excess_);
  if (few_rows_) few_rows_->update(excess_);
  return slopeByLastHessian();
}

double TiledSystem::slopeByLastHessian() {
  for (int q : upTo(size_)) step_[q] = -gradient_[q];
  if (factored_) factored_->solve(step_);
  if (iterated_) iterated_->solve(step_);
  if (few_rows_) few_rows_->solve(step_);
  return dot(step_, gradient_, size_);
}

Line<double> TiledSystem::aim() {
  matrices_.rows().multiply(step_, numbers(row_step_));
  matrices_.multiplyMetric(step_, inertial_step_);
  Quad slopes{}, inertial_slopes{}, inertial_curvatures{}, squares{};
  for (int q : upTo(size_)) {
    const Quad step = step_[q];
    slopes += step * gradient_[q];
    inertial_slopes += step * inertial_[q];
    inertial_curvatures += step * inertial_step_[q];
    squares += step * step;
  }
  costs_.aim(excess_, row_step_);
  return {sum(slopes), sum(inertial_slopes), sum(inertial_curvatures), sqrt(sum(squares))};
}

Iterate<double> TiledSystem::move(bool /*lanes*/, double t) {
  addScaled(offset_, step_, t, size_);
  addScaled(inertial_, inertial_step_, t, size_);
  addScaled(excess_, row_step_, t, costs_.quads());
  row_cost_ = costs_.evaluate(excess_);
  return updateGradient();
}

void TiledSystem::record(bool /*lanes*/, const IterationStats<double>& stats) {
  recordIteration(d_, island_, statOfLane(stats, 0, costs_.active_rows, costs_.changed_rows));
}

void TiledSystem::publish(bool unbalanced) {
  addScaled(offset_, smooth_, 1, size_);
  matrices_.scatter(offset_, d_.qacc);
  matrices_.scatter(unbalanced ? inertial_ : constraint_, d_.qfrc_constraint);
  costs_.publish(d_, island_);
  if (island_.id >= mjNISLAND) return;
  if (factored_) d_.solver_nnz[island_.id] = factored_->tileCount() * kQuad * kQuad;
  if (iterated_) d_.solver_nnz[island_.id] = iterated_->tileCount() * kQuad * kQuad;
}

}  // namespace supple
