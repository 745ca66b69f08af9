// The best point along a step of a primal solver.
#pragma once

#include "engine/solver/row_costs.h"

namespace supple {

// Times ls_tolerance, the share of its first slope at which a line search may end. Conjugate
// directions rely on a search that is nearly exact, and Newton's do not.
constexpr double kGradientSlack = 1, kNewtonSlack = 10;

struct Line {
  double first_slope;                           // of the whole cost
  double quadratic_slope, quadratic_curvature;  // of the part that is not in `costs`
  double length;                                // of the step
};

// Finds the zero of the cost's slope along the step, which rises. Newton's method is kept inside
// a bracket, since the curvature jumps where a row changes state. `costs` must be aimed.
inline double searchLine(const Model& m, const Line& line, const RowCosts& costs, double guess,
                         double slack, mjSolverStat& stat) {
  const double scale = costScale(m);
  const double flat = max(m.opt.ls_tolerance * m.opt.tolerance * line.length / scale,
                          -min(slack * m.opt.ls_tolerance, 0.1) * line.first_slope);
  double low = 0, high = INFINITY, t = guess;
  while (true) {
    auto [slope, curvature] = costs.along(t);
    slope += line.quadratic_slope + t * line.quadratic_curvature;
    stat.lineslope = abs(slope) * scale / line.length;
    if (abs(slope) <= flat) return t;
    (slope < 0 ? low : high) = t;
    t -= slope / (curvature + line.quadratic_curvature);
    if (!(t > low && t < high)) t = std::isinf(high) ? low : 0.5 * (low + high);
    if (++stat.neval >= m.opt.ls_iterations || t == low) return t;
  }
}

}  // namespace supple
