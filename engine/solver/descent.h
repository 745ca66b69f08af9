// The point that Newton's method and conjugate gradients move, and all that follows from it.
#pragma once

#include "engine/solver/line_search.h"
#include "engine/solver/systems/hessian.h"

namespace supple {

// A System lays out vectors in quads, and multiplies them by the metric and by the Jacobian.
template <class System>
class Descent {
 public:
  Descent(const Model& m, WorldData& d, const Island& island, const System& system, Arena& arena)
      : m_(m),
        d_(d),
        island_(island),
        arena_(arena),
        scale_(costScale(m)),
        system_(system),
        costs_(m, d, island, arena),
        size_(system_.dofQuads()),
        smooth_(system_.gather(d.qacc_smooth, arena)),
        offset_(system_.gather(d.qacc_warmstart, arena)),
        excess_(costs_.makeVector(arena)),
        row_step_(costs_.makeVector(arena)) {
    for (Quad** vector : {&inertial_, &constraint_, &gradient_, &step_, &inertial_step_}) {
      *vector = arena.array<Quad>(size_);
    }
    start();
  }

  bool converged() const { return !(gradient_norm_ > m_.opt.tolerance); }
  const RowCosts& costs() const { return costs_; }

  // `hessian` is a FactoredHessian or an IteratedHessian.
  template <class Solver>
  void newton(Solver& hessian) {
    double slack = kNewtonSlack;
    for (int stalls = 0; int iteration : upTo(m_.opt.iterations)) {
      const bool may_stop = iteration > 0 && isBalanced();
      // Sliding changes the Hessian only a little, so the last one predicts what is left to gain.
      if (may_stop && costs_.changed_rows == 0 && costs_.sliding_cones > 0 &&
          negligibleStep(hessian)) {
        break;
      }
      hessian.update(excess_);
      if (negligibleStep(hessian) && may_stop) break;
      const double before = cost_;
      const Progress progress = advance(1, slack, 1);
      if (cost_ > before) slack = kCarefulSlack;
      stalls = progress == Progress::kSlight ? stalls + 1 : 0;
      if (progress != Progress::kDone && stalls <= (isBalanced() ? 0 : kMostStalls)) continue;
      // Rounding keeps the rows from balancing, so the acceleration is the better guide to their
      // sum.
      if (!isBalanced()) std::copy_n(inertial_, size_, constraint_);
      break;
    }
    if (island_.id < mjNISLAND) d_.solver_nnz[island_.id] = hessian.tileCount() * kQuad * kQuad;
  }

  // With the directions of Hager and Zhang (2005).
  template <class Factor>
  void conjugateGradients(const Factor& preconditioner) {
    Quad *scaled = arena_.array<Quad>(size_), *last_scaled = arena_.array<Quad>(size_);
    Quad* last_gradient = arena_.array<Quad>(size_);

    if (negligibleStep(preconditioner)) return;  // it bounds the gain, if the Hessian exceeds it
    for (int q : upTo(size_)) scaled[q] = -step_[q];
    for ([[maybe_unused]] int iteration : upTo(m_.opt.iterations)) {
      std::swap(scaled, last_scaled);
      std::copy_n(gradient_, size_, last_gradient);
      if (advance(0, kGradientSlack, 0) != Progress::kGood) break;
      std::copy_n(gradient_, size_, scaled);
      preconditioner.solve(scaled);

      Quad bends{}, slopes{}, spreads{}, overlaps{};
      for (int q : upTo(size_)) {
        const Quad change = gradient_[q] - last_gradient[q];
        bends += step_[q] * change;
        slopes += step_[q] * gradient_[q];
        spreads += change * (scaled[q] - last_scaled[q]);
        overlaps += change * scaled[q];
      }
      const double bend = sum(bends), correction = 2 * sum(spreads) * sum(slopes);
      const double beta = bend > 0 ? max((sum(overlaps) - correction / bend) / bend, 0) : 0;
      for (int q : upTo(size_)) step_[q] = step_[q] * beta - scaled[q];
    }
  }

  void publish() {
    addScaled(offset_, smooth_, 1, size_);
    system_.scatter(offset_, d_.qacc);
    system_.scatter(constraint_, d_.qfrc_constraint);
    costs_.publish(d_, island_);
  }

 private:
  enum class Progress { kGood, kSlight, kDone };

  bool isBalanced() const { return balances(m_, gradient_norm_); }

  // From the warm start or from qacc_smooth, whichever costs less.
  void start() {
    Quad* unconstrained = row_step_;
    system_.rows().multiply(smooth_, numbers(unconstrained));
    for (int i : upTo(std::ssize(island_.rows))) {
      d_.efc_b[island_.rows[i]] = numbers(unconstrained)[i] -= d_.efc_aref[island_.rows[i]];
    }
    const double cold_cost = costs_.evaluate(unconstrained);

    double row_cost = cold_cost;
    bool warm = !disabled(m_, mjDSBL_WARMSTART) && cold_cost > 0;
    if (warm) {
      addScaled(offset_, smooth_, -1, size_);
      system_.rows().multiply(offset_, numbers(excess_));
      addScaled(excess_, unconstrained, 1, costs_.quads());
      system_.multiplyMetric(offset_, inertial_);
      row_cost = costs_.evaluate(excess_);
      warm = 0.5 * dot(offset_, inertial_, size_) + row_cost <= cold_cost;
    }
    if (!warm) {
      std::fill_n(offset_, size_, Quad{});
      std::fill_n(inertial_, size_, Quad{});
      std::swap(excess_, row_step_);
      row_cost = costs_.evaluate(excess_);
    }
    updateGradient(row_cost);
  }

  // The forces of the rows are those of their last evaluation, which gave `row_cost`.
  void updateGradient(double row_cost) {
    system_.rows().multiplyTransposed(costs_.force(), constraint_);
    Quad squares{}, energies{};
    for (int q : upTo(size_)) {
      const Quad gradient = gradient_[q] = inertial_[q] - constraint_[q];
      squares += gradient * gradient;
      energies += offset_[q] * inertial_[q];
    }
    gradient_norm_ = scale_ * sqrt(sum(squares));
    cost_ = 0.5 * sum(energies) + row_cost;
  }

  // Sets the step to -factor^-1 gradient, and tells whether its predicted gain is within tolerance.
  template <class Factor>
  bool negligibleStep(Factor& factor) {
    for (int q : upTo(size_)) step_[q] = -gradient_[q];
    factor.solve(step_);
    return -0.5 * scale_ * dot(step_, gradient_, size_) < m_.opt.tolerance;
  }

  double bestLength(double guess, double slack, mjSolverStat& stat) {
    Quad slopes{}, inertial_slopes{}, inertial_curvatures{}, squares{};
    for (int q : upTo(size_)) {
      const Quad step = step_[q];
      slopes += step * gradient_[q];
      inertial_slopes += step * inertial_[q];
      inertial_curvatures += step * inertial_step_[q];
      squares += step * step;
    }
    const Line<double> line{sum(slopes), sum(inertial_slopes), sum(inertial_curvatures),
                            sqrt(sum(squares))};
    costs_.aim(excess_, row_step_);
    const auto [t, slope, evaluations] = searchLine(m_, line, costs_, guess, slack);
    stat.lineslope = slope;
    stat.neval = static_cast<int>(evaluations);
    return t;
  }

  // Moves to the best point along the step.
  Progress advance(double guess, double slack, int factorizations) {
    system_.rows().multiply(step_, numbers(row_step_));
    system_.multiplyMetric(step_, inertial_step_);
    mjSolverStat stat{.nupdate = factorizations};
    const double t = bestLength(guess, slack, stat);
    if (t == 0) return Progress::kDone;

    addScaled(offset_, step_, t, size_);
    addScaled(inertial_, inertial_step_, t, size_);
    addScaled(excess_, row_step_, t, costs_.quads());
    const double before = cost_;
    updateGradient(costs_.evaluate(excess_));

    stat.improvement = scale_ * (before - cost_);
    stat.gradient = gradient_norm_;
    stat.nactive = costs_.active_rows;
    stat.nchange = costs_.changed_rows;
    recordIteration(d_, island_, stat);
    if (converged()) return Progress::kDone;
    return abs(stat.improvement) >= m_.opt.tolerance ? Progress::kGood : Progress::kSlight;
  }

  const Model& m_;
  WorldData& d_;
  const Island& island_;
  Arena& arena_;
  const double scale_;
  const System& system_;
  RowCosts costs_;
  const int size_;

  const Quad* smooth_;
  Quad* offset_;                              // a - qacc_smooth
  Quad *excess_, *row_step_;                  // J a - aref, and J step
  Quad *inertial_, *constraint_, *gradient_;  // M offset, J' force, and their difference
  Quad *step_, *inertial_step_;
  double cost_ = 0, gradient_norm_ = 0;
};

}  // namespace supple
