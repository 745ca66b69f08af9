#include "engine/solver/line_search.h"

#include <gtest/gtest.h>

namespace supple {
namespace {

// A sliding contact whose line passes close by the axis of its cone: s = sqrt(miss^2 + (t - at)^2).
struct NearMiss {
  LineDerivatives<double> along(double t) const {
    const double length = std::hypot(miss, t - at);
    return {(t - at) / length, square(miss) / (length * square(length))};
  }

  double at, miss;
};

TEST(LineSearch, DoesNotSwingAcrossASteepPiece) {
  Model m{};
  m.opt.ls_iterations = 50;
  m.opt.ls_tolerance = 0.01;
  for (double miss : {0.01, 0.02, 0.04}) {
    const NearMiss rows{0.5, miss};
    // The quadratic part is least at the same point.
    constexpr double kCurvature = 2.5;
    const double quadratic_slope = -kCurvature * rows.at;
    const Line<double> line{quadratic_slope + rows.along(0).slope, quadratic_slope, kCurvature, 1};
    const LinePoint<double> best =
        searchLine(m, Tolerances<double>::of(m), 1.0, line, rows, 1.0, kGradientSlack);
    EXPECT_NEAR(best.t, rows.at, 0.03 * miss);
    EXPECT_LE(best.evaluations, 5);
  }
}

// Dry friction so stiff that it holds only within a narrow range. Two points on one side of it have
// nearly the same slope, which is no sign of rounding if bisection chose them.
TEST(LineSearch, FindsTheNarrowRangeInWhichStiffFrictionHolds) {
  struct Friction {
    LineDerivatives<double> along(double t) const { return law.along(t - at, 1); }

    RowLaw<double> law;
    double at;
  };
  Model m{};
  m.opt.ls_iterations = 50;
  m.opt.ls_tolerance = 0.01;
  constexpr double kStiffness = 1e7;
  const Friction rows{{kStiffness, 1 / kStiffness, -1, 1}, 3e-4};
  const Line<double> line{-1, 0, 1, 1};
  const LinePoint<double> best =
      searchLine(m, Tolerances<double>::of(m), 1.0, line, rows, 1.0, kNewtonSlack);
  EXPECT_NEAR(best.t, rows.at, 1 / kStiffness);
}

}  // namespace
}  // namespace supple
