// The project's own models do what they are meant to.
#include "test/simulation.h"

namespace {

TEST(Models, TheHumanoidStandsOnItsSolesAndThenFallsQuietly) {
  const auto sim = Simulation::ofModel("humanoid/humanoid.xml");
  EXPECT_NEAR(mj_getTotalmass(sim.model), 70, 1e-9);
  sim.runFor(0.15);
  EXPECT_NEAR(sim.sensors().tail<2>().sum(), 70 * kGravity, 30);
  sim.runFor(8);
  EXPECT_LT(sim.qpos()[2], 0.3);
  EXPECT_LT(sim.qvel().head<3>().norm(), 0.01);
}

TEST(Models, TheQuadrupedHoldsItsStance) {
  const auto sim = Simulation::ofModel("quadruped/quadruped.xml");
  sim.runFor(3);
  EXPECT_TRUE(near(sim.data->qpos, {0, 0, 0.31, 1, 0, 0, 0}, 0.03));
  EXPECT_EQ(sim.data->ncon, 4);
}

TEST(Models, TheArmLiftsItsBlock) {
  const auto sim = Simulation::ofModel("arm/arm.xml");
  sim.data->ctrl[6] = 0;
  sim.runFor(0.5);
  sim.runFor(1, [&] { sim.data->ctrl[1] -= 0.001; });
  sim.runFor(1);
  const long block = sim.id(mjOBJ_BODY, "block");
  EXPECT_GT(sim.data->xpos[3 * block + 2], 0.2);
  EXPECT_TRUE(near(vectorAt(sim.data->xpos + 3 * block, 3), sim.sensors().tail<3>(), 0.005));
}

TEST(Models, TheTowerStandsUntilTheBallArrives) {
  const auto sim = Simulation::ofModel("tower/tower.xml");
  const long bricks = 7L * 144;
  const Vector start = sim.qpos().head(bricks);
  sim.runFor(0.4);
  EXPECT_TRUE(near(sim.qpos().head(bricks), start, 0.01));
  sim.runFor(0.6);
  EXPECT_FALSE(near(sim.qpos().head(bricks), start, 0.3));
}

}  // namespace
