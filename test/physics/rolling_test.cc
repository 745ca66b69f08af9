#include "test/simulation.h"

namespace {

std::string ballOnFloor(const std::string& cone, const std::string& contact) {
  return "<option cone='" + cone + "'/><default><geom " + contact + R"(/></default><worldbody>
    <geom type="plane" size="0 0 1"/><body pos="0 0 0.1"><freejoint/><geom size="0.1"/></body>
  </worldbody>)";
}

class Friction : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Cones, Friction, testing::Values("pyramidal", "elliptic"));

// Friction conserves angular momentum about the contact point, so a skidding solid ball ends up
// rolling at 5/7 of its launch speed, whatever the friction.
TEST_P(Friction, SkiddingBallKeepsFiveSeventhsOfItsSpeed) {
  const Simulation sim(ballOnFloor(GetParam(), ""));
  const double radius = 0.1, launch = 2;
  sim.qvel()[0] = launch;
  sim.runFor(1);
  // Soft contact sinks 0.4 mm, shortening the lever arm by 0.2%.
  EXPECT_NEAR(sim.qvel()[0], launch * 5 / 7, 0.005 * launch);
  EXPECT_NEAR(sim.qvel()[4] * radius, sim.qvel()[0], 0.005 * launch);
}

TEST_P(Friction, EachContactDimensionStopsOnlyItsOwnMotions) {
  const auto keeps = [&](int condim, int dof) {
    const Simulation sim(
        ballOnFloor(GetParam(), "friction='1 0.02 0.02' condim='" + std::to_string(condim) + "'"));
    sim.qvel()[dof] = 1;
    sim.runFor(3);
    return sim.qvel().norm();
  };
  constexpr int kSlide = 0, kSpin = 5;
  EXPECT_NEAR(keeps(1, kSlide), 1, 1e-6);
  EXPECT_NEAR(keeps(3, kSpin), 1, 1e-6);
  EXPECT_LT(keeps(4, kSpin), 1e-3);
  EXPECT_GT(keeps(4, kSlide), 5);  // it rolls on, at 7 rad/s
  EXPECT_LT(keeps(6, kSlide), 1e-2);
}

// A block slides at g (sin a - mu cos a) once the slope passes its friction angle.
TEST_P(Friction, BlockOnASlopeObeysCoulomb) {
  const auto speedAfterOneSecond = [&](double slope, int noslip) {
    const Simulation sim(std::string("<option cone='") + GetParam() + R"('/>
      <default><geom friction="0.5"/></default><worldbody><geom type="plane" size="0 0 1"/>
        <body pos="0 0 0.02"><freejoint/><geom type="box" size="0.2 0.2 0.02"/></body></worldbody>)");
    sim.model->opt.noslip_iterations = noslip;
    sim.model->opt.noslip_tolerance = 0;
    vectorAt(sim.model->opt.gravity, 3) << kGravity * std::sin(slope), 0,
        -kGravity * std::cos(slope);
    sim.runFor(1);
    return sim.qvel()[0];
  };
  // Soft contact makes a sliding block hop, so its speed is off by up to one hop's worth.
  EXPECT_NEAR(speedAfterOneSecond(0.7, 0), kGravity * (std::sin(0.7) - 0.5 * std::cos(0.7)), 0.15);
  EXPECT_LT(speedAfterOneSecond(0.2, 0), 5e-3);  // soft friction creeps
  EXPECT_LT(std::abs(speedAfterOneSecond(0.2, 100)), 1e-5);
}

TEST(DryFriction, HoldsUpToItsLimitAndThenSubtractsIt) {
  const Simulation sim(R"(<worldbody><body>
    <joint type="slide" axis="1 0 0" frictionloss="3" solimpfriction="0.9999 0.9999 0.001"/>
    <geom size="0.1" mass="2"/></body></worldbody>)");
  sim.data->qfrc_applied[0] = 2.9;
  sim.forward();
  EXPECT_NEAR(sim.qacc()[0], 0, 1e-3);
  sim.data->qfrc_applied[0] = -5;
  sim.forward();
  EXPECT_NEAR(sim.qacc()[0], (-5 + 3) / 2.0, 1e-9);
}

}  // namespace
