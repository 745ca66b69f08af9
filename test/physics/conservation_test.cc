// Closed forms and conservation laws of smooth motion.
#include <numbers>

#include "test/simulation.h"

namespace {

constexpr const char* kTumblingChain = R"(
  <option integrator="RK4" timestep="0.00025"><flag energy="enable" contact="disable"/></option>
  <default><geom type="capsule" size="0.03" fromto="0 0 0 0.3 0.05 0"/></default>
  <worldbody><body><freejoint/><geom/>
    <body pos="0.3 0 0"><joint type="ball" stiffness="2"/><geom/>
      <body pos="0.3 0 0"><joint axis="0 1 1" stiffness="1 0.5 3"/><joint type="slide" stiffness="200"/><geom/>
  </body></body></body></worldbody>)";

TEST(Pendulum, SwingsWithTheTextbookPeriod) {
  const Simulation sim(R"(<option integrator="RK4" timestep="0.001"/>
    <worldbody><body><joint axis="0 1 0"/><geom size="0.1" pos="0 0 -1"/></body></worldbody>
    <keyframe><key qpos="1"/></keyframe>)");
  double last_angle = 1, quarter = 0;
  sim.runFor(1, [&] {
    const double angle = sim.qpos()[0];
    if (last_angle > 0 && angle <= 0)
      quarter = sim.data->time + 0.001 * angle / (last_angle - angle);
    last_angle = angle;
  });
  const double length = 1 + 0.4 * 0.1 * 0.1;  // of the simple pendulum that matches a ball
  EXPECT_NEAR(quarter, std::sqrt(length / kGravity) * std::comp_ellint_1(std::sin(0.5)), 1e-8);
}

TEST(Conservation, SpringsAndGravityKeepTheEnergy) {
  const Simulation sim(kTumblingChain);
  sim.shake(0.3, 2);
  const double start = sim.data->energy[0] + sim.data->energy[1];
  sim.runFor(2);
  sim.forward();
  EXPECT_NEAR(sim.data->energy[0] + sim.data->energy[1], start, 1e-5);
}

TEST(Conservation, AFloatingChainKeepsItsMomentum) {
  const Simulation sim(kTumblingChain);
  sim.model->opt.disableflags |= mjDSBL_GRAVITY;
  sim.shake(0.3, 2);
  const auto momentum = [&] {
    sim.forward();
    mj_subtreeVel(sim.model, sim.data);
    return (Vector(6) << vectorAt(sim.data->subtree_linvel, 3),
            vectorAt(sim.data->subtree_angmom, 3))
        .finished();
  };
  const Vector start = momentum();
  sim.runFor(2);
  EXPECT_TRUE(near(momentum(), start, 1e-6));
}

TEST(Fluid, ABallSinksAtStokesSpeed) {
  const Simulation sim(R"(<option viscosity="5" integrator="implicitfast"/>
    <worldbody><body><freejoint/><geom size="0.01" mass="0.004" fluidshape="ellipsoid"/></body></worldbody>)");
  sim.runFor(0.5);
  EXPECT_NEAR(sim.qvel()[2], -0.004 * kGravity / (6 * std::numbers::pi * 5 * 0.01), 1e-9);
}

TEST(Fluid, WindDragsABoxByItsFrontalArea) {
  const Simulation sim(R"(<option density="1.2" wind="3 0 0"/>
    <worldbody><body><freejoint/><geom type="box" size="0.1 0.2 0.3"/></body></worldbody>)");
  EXPECT_TRUE(near(sim.data->qfrc_fluid, {0.5 * 1.2 * 0.4 * 0.6 * 9, 0, 0, 0, 0, 0}));
}

TEST(Fluid, ASphereCarriesHalfItsVolume) {
  const Simulation sim(
      R"(<worldbody><body><geom size="0.5" fluidshape="ellipsoid"/></body></worldbody>)");
  const double half = 2 * std::numbers::pi / 3 * 0.125;
  EXPECT_TRUE(near(sim.model->geom_fluid + 6, {half, half, half, 0, 0, 0}, 1e-9));
}

TEST(GravityCompensation, CancelsItsShareOfTheWeight) {
  const Simulation sim(
      R"(<worldbody><body gravcomp="0.75"><freejoint/><geom size="0.1" pos="1 0 0"/></body></worldbody>)");
  EXPECT_TRUE(near(sim.data->qacc, {0, 0, -0.25 * kGravity, 0, 0, 0}, 1e-10));
}

}  // namespace
