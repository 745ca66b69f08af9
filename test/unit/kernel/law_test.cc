// A law's force is minus the gradient of its cost, and its Hessian minus that of its force. Dual
// numbers give those derivatives from the very code that the solvers run.
#include "engine/constraint/law.h"

#include <gtest/gtest.h>

#include <random>

#include "engine/collision/contact_parameters.h"
#include "engine/constraint/kinds/contact.h"
#include "engine/math/scalar/dual.h"

namespace supple {
namespace {

using Number = Dual<double>;

TEST(RowLaw, IsTheGradientOfItsCostOnEveryPiece) {
  const RowLaw<Number> friction{4.0, 0.25, -3.0, 3.0};
  const RowLaw<Number> pushing{4.0, 0.25, 0.0, INFINITY};
  const UnilateralLaw<Number> unilateral{4.0};
  for (double at : {-2.0, -0.5, 0.3, 2.0}) {
    const Number x(at, 1.0);
    EXPECT_DOUBLE_EQ(friction.force(x).value, std::clamp(-4 * at, -3.0, 3.0));
    EXPECT_DOUBLE_EQ(friction.cost(x).slope, -friction.force(x).value);
    EXPECT_DOUBLE_EQ(friction.force(x).slope, -friction.hessian(x).value);
    EXPECT_DOUBLE_EQ(unilateral.force(x).value, pushing.force(x).value);
    EXPECT_DOUBLE_EQ(unilateral.cost(x).value, pushing.cost(x).value);
    EXPECT_DOUBLE_EQ(unilateral.along(x, 2.0).slope.value, pushing.along(x, 2.0).slope.value);
    EXPECT_DOUBLE_EQ(unilateral.along(x, 2.0).curvature.value, 4 * pushing.hessian(x).value);
  }
}

TEST(ConeLaw, ForceHessianAndLineAreTheDerivativesOfItsCost) {
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  int stuck = 0;
  int sliding = 0;
  int apart = 0;
  for (int trial = 0; trial < 300; trial++) {
    const int rows = std::array{3, 4, 6}[trial % 3];
    const double mu = 0.2 + 0.004 * trial;
    const double t = normal(random);
    double origin[6], step[6];
    Number y[6];
    for (int i = 0; i < rows; i++) {
      origin[i] = normal(random) * (i == 0 ? 4 : 1);
      step[i] = normal(random);
      y[i] = {origin[i] + t * step[i], step[i]};
    }
    const auto cone = ConeResponse<Number>::at(ConeLaw<Number>::of(5.0, mu), y, rows);
    stuck += cone.holding > 0.0;
    sliding += cone.sliding > 0.0;
    apart += cone.cost.value == 0;

    double slope = 0;
    double curvature = 0;
    double squared_friction = 0;
    for (int i = 0; i < rows; i++) {
      double product = 0;
      for (int j = 0; j < rows; j++)
        product += cone.hessian(y, std::max(i, j), std::min(i, j)).value * step[j];
      const Number force = cone.force(y, i);
      EXPECT_NEAR(force.slope, -product, 1e-11);
      slope -= force.value * step[i];
      curvature += product * step[i];
      if (i > 0) squared_friction += square(force.value);
    }
    EXPECT_NEAR(cone.cost.slope, slope, 1e-11);
    EXPECT_LE(sqrt(squared_friction), mu * cone.normal_force.value + 1e-12);

    const auto line = ConeLine<double>::of(origin, step, rows).along(ConeLaw<double>::of(5, mu), t);
    EXPECT_NEAR(line.slope, slope, 1e-11);
    EXPECT_NEAR(line.curvature, curvature, 1e-11);
  }
  EXPECT_GT(std::min({stuck, sliding, apart}), 20);
}

TEST(ContactBlock, HasTheImpedanceSlopeThatADualNumberFinds) {
  Model m{};
  m.opt.timestep = 0.002;
  const ContactParameters<Number> contact{.friction = {0.5, 0.5, 0.1, 0.1, 0.1},
                                          .solref = {0.02, 1},
                                          .solimp = {0.9, 0.95, 0.001, 0.4, 3},
                                          .dim = 3};
  for (double distance : {-0.0002, -0.0007}) {
    const ContactBlock<Number> block(m, m, contact, {distance, 1.0}, 2.0);
    EXPECT_NEAR(block.softness.impedance.slope, block.softness.impedance_slope.value, 1e-10);
    EXPECT_LT(block.softness.impedance.slope, 0);
    EXPECT_DOUBLE_EQ(block.inverse_inertia.value, 2 * (1 + 0.5 * 0.5));
  }
}

}  // namespace
}  // namespace supple
