// Surfaces that move, and surfaces that stick.
#include "test/simulation.h"

namespace {

TEST(Belt, CarriesABoxAtItsSpeedUntilItIsSwitchedOff) {
  const Simulation sim(
      R"(<worldbody><geom type="plane" size="0 0 1" euler="0 0 90" surfacevel="0.5 0 9"/>
    <body pos="0 0 0.1"><freejoint/><geom type="box" size="0.2 0.2 0.1"/></body></worldbody>)");
  sim.runFor(1);
  EXPECT_TRUE(near(sim.data->qvel, {0, 0.5, 0, 0, 0, 0}, 1e-6));
  sim.model->flg_surfacevel = false;
  sim.runFor(1);
  EXPECT_LT(sim.qvel().norm(), 1e-6);
}

TEST(Adhesion, HoldsUpToItsStrengthAndNoMore) {
  for (const double weight : {9.0, 11.0}) {
    const Simulation sim(
        R"(<worldbody><geom type="plane" size="0 0 1" zaxis="0 0 -1" adhesion="4" gap="0.01"/>
      <body pos="0 0 -0.1"><freejoint/><geom size="0.1" mass="1" adhesion="6"/></body></worldbody>)");
    sim.model->opt.gravity[2] = -weight;
    sim.runFor(2);
    ASSERT_EQ(sim.data->ncon, weight < 10);
    mjtNum force[6];
    mj_contactForce(sim.model, sim.data, 0, force);
    EXPECT_NEAR(force[0], weight < 10 ? -weight : 0, 1e-6);
  }
}

TEST(Adhesion, DoesNotDeepenARestingContact) {
  const auto height = [](const std::string& adhesion) {
    const Simulation sim(R"(<worldbody><geom type="plane" size="0 0 1"/>
      <body pos="0 0 0.1"><freejoint/><geom size="0.1" adhesion=")" +
                         adhesion + R"("/></body></worldbody>)");
    sim.runFor(1);
    return sim.qpos()[2];
  };
  EXPECT_NEAR(height("50"), height("0"), 1e-9);
}

}  // namespace
