// The best point along a step of a primal solver.
#pragma once

#include "engine/solver/island.h"

namespace supple {

// Times ls_tolerance, the share of its first slope at which a line search may end. Conjugate
// directions rely on a search that is nearly exact, and Newton's do not.
constexpr double kGradientSlack = 1, kNewtonSlack = 10;
constexpr double kCarefulSlack = 0.01;  // once a step has overshot into a stiff row

template <Scalar T>
struct Line {
  T first_slope;                           // of the whole cost
  T quadratic_slope, quadratic_curvature;  // of the part that is not in `costs`
  T length;                                // of the step
};

template <Scalar T>
struct LinePoint {
  T t;
  T slope = 0.0, evaluations = 0.0;  // for mjSolverStat
};

// Finds the zero of the cost's slope along the step, which rises. Newton's method is kept inside
// a bracket, since the curvature jumps where a row changes state. `costs` must be aimed. A line
// that does not descend gives 0.
template <Scalar T, class Costs>
LinePoint<T> searchLine(const Model& m, const Line<T>& line, const Costs& costs, double guess,
                        T slack) {
  const double scale = costScale(m);
  const T flat = max(m.opt.ls_tolerance * m.opt.tolerance * line.length / scale,
                     -min(slack * m.opt.ls_tolerance, T(0.1)) * line.first_slope);
  auto searching = line.first_slope < 0.0;
  LinePoint<T> best{select(searching, T(guess), T(0.0))};
  T last_slope = 0.0, last_curvature = -1.0;
  for (T low = 0.0, high = INFINITY; any(searching);) {
    auto [slope, curvature] = costs.along(best.t);
    slope += line.quadratic_slope + best.t * line.quadratic_curvature;
    best.slope = select(searching, abs(slope) * scale / line.length, best.slope);
    searching = searching && !(abs(slope) <= flat);
    if (!any(searching)) break;
    // On one straight piece Newton's step is exact. If it did nothing, rounding swallowed it.
    const T change = abs(slope - last_slope);
    searching = searching && (curvature != last_curvature || change > 1e-3 * abs(last_slope));
    last_slope = slope;
    last_curvature = curvature;
    low = select(slope < 0.0, best.t, low);
    high = select(slope < 0.0, high, best.t);
    T t = best.t - slope / (curvature + line.quadratic_curvature);
    t = select(t > low && t < high, t, select(high < INFINITY, 0.5 * (low + high), low));
    best.t = select(searching, t, best.t);
    best.evaluations += select(searching, T(1.0), T(0.0));
    searching = searching && best.evaluations < m.opt.ls_iterations && t != low;
  }
  return best;
}

}  // namespace supple
