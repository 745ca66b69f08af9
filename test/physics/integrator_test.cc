#include "test/simulation.h"

namespace {

constexpr const char* kSpinningBrick = R"(
  <option gravity="0 0 0" timestep="0.005"><flag energy="enable"/></option>
  <worldbody><geom type="plane" size="0 0 1"/>
    <body pos="0 0 0.3"><freejoint/><geom type="box" size="0.04 0.09 0.17" pos="0.01 0 0"/></body></worldbody>
  <keyframe><key qvel="0 0 0 4 35 2"/></keyframe>)";

TEST(ImplicitFast, ASpinningBodyGainsNoEnergy) {
  const Simulation sim(kSpinningBrick);
  sim.model->opt.integrator = mjINT_IMPLICITFAST;
  sim.model->opt.disableflags |= mjDSBL_CONTACT;
  const double start = sim.data->energy[1];
  sim.runFor(2, [&] { ASSERT_LE(sim.data->energy[1], start * 1.001); });
}

TEST(ForwardAgainstInverse, TakesADifferenceOfVelocitiesUnderInvdiscrete) {
  const Simulation sim(R"(<option><flag invdiscrete="enable" fwdinv="enable"/></option>
    <worldbody><geom type="plane" size="0 0 1"/>
      <body pos="0 0 0.09"><joint type="slide" damping="500"/><geom size="0.1"/></body></worldbody>)");
  mj_step(sim.model, sim.data);
  EXPECT_THAT(sim.data->solver_fwdinv, testing::Each(testing::Lt(1e-9)));

  const double difference = sim.qvel()[0] / sim.model->opt.timestep;
  mj_resetData(sim.model, sim.data);
  sim.forward();
  ASSERT_GT(sim.qacc()[0], 1.1 * difference);
  sim.data->qacc[0] = difference;
  mj_compareFwdInv(sim.model, sim.data);
  EXPECT_THAT(sim.data->solver_fwdinv, testing::Each(testing::Lt(1e-9)));
  EXPECT_EQ(sim.qacc()[0], difference);
}

TEST(ImplicitFast, MatchesImplicitOnALoneBodyUnderContactAndFluid) {
  const auto run = [](mjtIntegrator integrator) {
    const Simulation sim(kSpinningBrick);
    sim.model->opt.integrator = integrator;
    sim.model->opt.gravity[2] = -kGravity;
    sim.model->opt.density = 10;
    sim.runFor(0.3);
    EXPECT_GT(sim.data->maxuse_con, 0);
    return Vector(sim.qvel());
  };
  EXPECT_TRUE(near(run(mjINT_IMPLICITFAST), run(mjINT_IMPLICIT), 1e-9));
}

TEST(Euler, IsStableUnderAnyJointDamping) {
  const Simulation sim(
      R"(<worldbody><body><joint type="slide" damping="1e6"/><geom size="0.1" mass="1"/></body></worldbody>)");
  sim.runFor(0.1);
  EXPECT_NEAR(sim.qvel()[0], -kGravity / 1e6, 1e-12);
}

double orderInOrientation(const char* compat) {
  const auto end = [&](double step) {
    const Simulation sim(std::string("<option integrator='RK4' compat='") + compat + R"('/>
      <worldbody><body><freejoint/><geom type="box" size="0.1 0.25 0.3"/></body></worldbody>
      <keyframe><key qvel="0 0 0 2 3 -4"/></keyframe>)");
    sim.model->opt.timestep = step;
    sim.runFor(1);
    return Vector(sim.qpos().tail(4));
  };
  const Vector exact = end(0.0005);
  return std::log2((end(0.02) - exact).norm() / (end(0.01) - exact).norm());
}

TEST(RungeKutta, IsOfFourthOrderInOrientation) {
  EXPECT_NEAR(orderInOrientation("none"), 4, 0.1);
  EXPECT_NEAR(orderInOrientation("3.12"), 2, 0.1);
}

}  // namespace
