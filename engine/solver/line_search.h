// The best point along a step of a primal solver. The cost there is
//   c(t) = quadratic_slope t + quadratic_curvature t^2 / 2 + s(x + t J step)
// with s the cost of the rows. It is convex, so its slope rises, and the search is for its zero.
#pragma once

#include "engine/constraint/law.h"
#include "engine/data/view.h"

namespace supple {

// Times ls_tolerance, the share of its first slope at which a line search may end. Conjugate
// directions rely on a search that is nearly exact, and Newton's do not.
constexpr double kGradientSlack = 1;
constexpr double kNewtonSlack = 10;
constexpr double kCarefulSlack = 0.01;  // once a step has overshot into a stiff row

// opt.tolerance and opt.ls_tolerance.
template <Scalar T>
struct Tolerances {
  // `own` is parameters(m, d).
  static Tolerances of(const auto& own) { return {own.opt.tolerance, own.opt.ls_tolerance}; }

  T solve, line;
};

template <Scalar T>
struct Line {
  T first_slope;                           // c'(0)
  T quadratic_slope, quadratic_curvature;  // of the part that is not in the rows
  T length;                                // of the step
};

template <Scalar T>
struct LinePoint {
  T t;
  T slope = 0.0, evaluations = 0.0;  // for mjSolverStat
};

// Newton's method on the slope, kept inside a bracket, since the curvature jumps where a row
// changes state. rows.along(t) gives the derivatives of s. `scale` is costScale. A line that does
// not descend gives 0.
template <Scalar T, class Rows>
LinePoint<T> searchLine(const Model& m, const Tolerances<T>& tolerances, T scale,
                        const Line<T>& line, const Rows& rows, double guess, T slack) {
  constexpr double kLoosest = 0.1;  // share of the first slope
  // On one straight piece the slope changes by the curvature times the step. If it changes by less
  // than this share of that, rounding swallowed the step.
  constexpr double kSwallowed = 1e-3;
  const T flat = max(tolerances.line * tolerances.solve * line.length / scale,
                     -min(slack * tolerances.line, T(kLoosest)) * line.first_slope);
  auto searching = line.first_slope < 0.0;
  LinePoint<T> best{select(searching, T(guess), T(0.0))};
  T last_slope = 0.0;
  T last_curvature = -1.0;
  T low = 0.0;
  T high = INFINITY;
  T widths[2] = {INFINITY, INFINITY};  // of the last two brackets
  T expected_change = 0.0;
  while (any(searching)) {
    const LineDerivatives<T> of_rows = rows.along(best.t);
    const T slope = of_rows.slope + (line.quadratic_slope + best.t * line.quadratic_curvature);
    best.slope = select(searching, abs(slope) * scale / line.length, best.slope);
    searching = searching && !(abs(slope) <= flat);
    if (!any(searching)) break;

    const auto responded = abs(slope - last_slope) > kSwallowed * expected_change;
    searching = searching && (of_rows.curvature != last_curvature || responded);
    const auto crossed = slope * last_slope < 0.0;
    last_slope = slope;
    last_curvature = of_rows.curvature;
    low = select(slope < 0.0, best.t, low);
    high = select(slope < 0.0, high, best.t);
    // Across a steep piece, Newton's steps can swing from one end to the other for ever.
    const auto swinging = crossed && high - low > 0.5 * widths[0];
    widths[0] = std::exchange(widths[1], high - low);
    const T curvature = of_rows.curvature + line.quadratic_curvature;
    T t = best.t - slope / curvature;
    const auto bisected = !(t > low && t < high) || swinging;
    t = select(bisected, select(high < INFINITY, 0.5 * (low + high), low), t);
    expected_change = curvature * abs(t - best.t);
    best.t = select(searching, t, best.t);
    best.evaluations += select(searching, T(1.0), T(0.0));
    searching = searching && best.evaluations < m.opt.ls_iterations && t != low && t != high;
  }
  return best;
}

}  // namespace supple
