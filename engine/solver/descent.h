// What Newton's method and conjugate gradients share. Both minimize, over the acceleration a,
//   c(a) = (a - qacc_smooth)' M (a - qacc_smooth) / 2 + s(J a - aref)
// where s is the cost of constraint/law.h. Its gradient is M (a - qacc_smooth) - J' force.
//
// Descent chooses the start, moves along steps, and judges progress. The vectors and the linear
// algebra belong to a System, which holds one island, or one in each lane. A System has
//   Real                  its scalar
//   costAtSmooth()        c(qacc_smooth)
//   costAtWarmStart()     c(qacc_warmstart), which is asked for after the former
//   startFrom(warm)       goes to one or the other, and gives an Iterate
//   aim()                 readies along(t) for the present step, and gives its Line
//   along(t)              the derivatives of s, for searchLine
//   move(lanes, t)        adds t times the step in those lanes, and gives an Iterate
//   record(lanes, stats)  keeps what it wants of an iteration's statistics
//
// A lane that has stopped is frozen, so its result does not depend on the others.
#pragma once

#include "engine/solver/line_search.h"

namespace supple {

// Costs and gradients are compared with the tolerances after this scaling.
template <Scalar T>
T costScale(const Model& m, T mean_inertia) {
  return 1.0 / (mean_inertia * static_cast<double>(std::max<mjtSize>(m.nv, 1)));
}

// What is known of the point that a solver stands at.
template <Scalar T>
struct Iterate {
  T cost;  // up to a constant
  T row_cost;
  T squared_gradient;
  // No row has changed state since the last point, but cones slide, so the Hessian has drifted.
  MaskOf<T> only_slid;
};

// As in mjSolverStat.
template <Scalar T>
struct IterationStats {
  T improvement, gradient;
  LinePoint<T> line;
  int factorizations;
};

template <class System>
class Descent {
 public:
  using T = typename System::Real;
  using Mask = MaskOf<T>;

  struct Progress {
    Mask moved;
    T improvement;
  };

  // `own` is parameters(m, d), and the mean inertia is the island's.
  Descent(const Model& m, const auto& own, T mean_inertia, System& system)
      : model(m),
        system(system),
        scale_(costScale(m, mean_inertia)),
        tolerances_(Tolerances<T>::of(own)) {}

  // From the warm start or from qacc_smooth, whichever costs less.
  void start(Mask warm_anyway = everywhere<T>(false)) {
    const T cold_cost = system.costAtSmooth();
    Mask warm = everywhere<T>(!disabled(model, mjDSBL_WARMSTART)) && cold_cost > 0.0;
    if (any(warm)) warm = warm && system.costAtWarmStart() <= cold_cost;
    startAt(system.startFrom(warm || warm_anyway));
  }
  void startAt(const Iterate<T>& point) { point_ = point; }

  // Moves those lanes to the best point along the system's step.
  Progress advance(Mask lanes, double guess, T slack, int factorizations) {
    Line<T> line = system.aim();
    line.first_slope = select(lanes, line.first_slope, T(0.0));
    const LinePoint<T> best = searchLine(model, tolerances_, scale_, line, system, guess, slack);
    const Mask moved = best.t != 0.0;
    // What a lane knows of its point must not depend on whether another has moved.
    if (kOneWorld<T> && !any(moved)) return {moved, 0.0};

    const T before = point_.cost;
    point_ = system.move(moved, best.t);
    const T improvement = select(moved, before - point_.cost, T(0.0));
    system.record(moved, {scale_ * improvement, scale_ * sqrt(point_.squared_gradient), best,
                          factorizations});
    return {moved, improvement};
  }

  const Iterate<T>& point() const { return point_; }

  Mask converged() const { return !(scaledSquaredGradient() > square(tolerances_.solve)); }

  // Whether a change of the cost is too small to matter.
  Mask isNegligible(T change) const { return !(scale_ * abs(change) >= costTolerance()); }

  // A very stiff row can hold a large stray force at almost no cost, and the integrator would apply
  // it. So a small gain is a reason to stop only if the gain against inertia alone is modest too.
  Mask isBalanced() const {
    constexpr double kUsualStiffening = 1e4;  // of the Hessian, over M
    return scaledSquaredGradient() * static_cast<double>(model.nv) <=
           kUsualStiffening * costTolerance();
  }

  const Model& model;
  System& system;

 private:
  // Rounding leaves forces wrong by about the root of this share, so no less can be asked.
  static constexpr double kCostNoise = kSinglePrecision<T> ? 2e-7 : 1e-24;

  T scaledSquaredGradient() const { return square(scale_) * point_.squared_gradient; }

  T costTolerance() const { return max(tolerances_.solve, kCostNoise * scale_ * point_.row_cost); }

  const T scale_;
  const Tolerances<T> tolerances_;
  Iterate<T> point_;
};

}  // namespace supple
