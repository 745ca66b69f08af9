// Closed forms and long runs of the servos and the DC motor.
#include <numbers>

#include "test/simulation.h"

namespace {

using Eigen::Vector3d;
using testing::HasSubstr;
constexpr double kPi = std::numbers::pi;

std::string boxDrivenBy(const std::string& actuator) {
  return R"(<option integrator="implicitfast" gravity="0 0 0"/>
    <worldbody><site name="base" euler="30 0 50"/>
      <body><joint name="ball" type="ball"/><geom type="box" size="0.1 0.2 0.3" mass="1"/>
        <site name="child" euler="0 70 20"/></body></worldbody>
    <actuator>)" +
         actuator + "</actuator>";
}

std::string wheelDrivenBy(const std::string& actuator) {
  return R"(<option integrator="implicitfast" timestep="0.001"/>
    <worldbody><body><joint name="axle"/><inertial pos="0 0 0" mass="1" diaginertia="0.01 0.01 0.01"/></body></worldbody>
    <actuator>)" +
         actuator + "</actuator>";
}

auto controls(const Simulation& sim) { return vectorAt(sim.data->ctrl, sim.model->nu); }
auto lengths(const Simulation& sim) { return vectorAt(sim.data->actuator_length, sim.model->nout); }
auto forces(const Simulation& sim) { return vectorAt(sim.data->actuator_force, sim.model->nout); }

TEST(OrientationServo, SettlesFromNearlyHalfATurnAboutMixedAxes) {
  for (const std::string target : {"joint='ball'", "site='child' refsite='base'"}) {
    const Simulation sim(boxDrivenBy("<orientation kp='5' kv='0.6' " + target + "/>"));
    for (const Vector3d& axis : {Vector3d(1, 2, 3), Vector3d(-3, 1, -1), Vector3d(0, -1, 1)}) {
      controls(sim) = 3.1 * axis.normalized();
      sim.runFor(4);
      EXPECT_TRUE(near(lengths(sim), controls(sim), 1e-6)) << target;
      EXPECT_LT(sim.qvel().norm(), 1e-5);
    }
  }
}

// So it can only store energy, kp angle^2 / 2, and never add any.
TEST(OrientationServo, IsASpringWhenUndamped) {
  const Simulation sim(boxDrivenBy("<orientation joint='ball' kp='2'/>"));
  sim.model->opt.integrator = mjINT_RK4;
  controls(sim) = Vector3d(1, -2, 1.2);
  sim.qvel() = Vector3d(1, 1, 2);
  const auto energy = [&] {
    sim.forward();
    mj_energyVel(sim.model, sim.data);
    return sim.data->energy[1] + forces(sim).squaredNorm() / (2 * 2);
  };
  const double start = energy();
  sim.runFor(3);
  EXPECT_NEAR(energy(), start, 1e-6 * start);
}

TEST(OrientationServo, IgnoresTheScaleAndSignOfAQuaternion) {
  const Simulation sim(boxDrivenBy("<orientation joint='ball' input='quat' kp='2'/>"));
  EXPECT_TRUE(near(sim.data->ctrl, {1, 0, 0, 0}));
  for (double scale : {1.0, -7.0, 0.0}) {
    controls(sim) = scale * Eigen::Vector4d(std::cos(0.4), 0, std::sin(0.4), 0);
    sim.forward();
    EXPECT_TRUE(near(sim.data->actuator_force, {0, scale == 0 ? 0 : 1.6, 0}));
  }
  mj_resetCtrl(sim.model, sim.data);
  EXPECT_TRUE(near(sim.data->ctrl, {1, 0, 0, 0}));
  EXPECT_STREQ(mj_actuatorInputName(sim.model, 0, 3), "qz");
  EXPECT_EQ(mj_actuatorInputName(sim.model, 0, 4), nullptr);
}

TEST(OrientationServo, IntegratesThroughManyTurnsWithABoundedSetpoint) {
  const Simulation sim(boxDrivenBy(R"(<general joint="ball" gaintype="so3" biastype="so3"
    dyntype="integrator" gainprm="9" biasprm="0 -9 -1"/>)"));
  controls(sim) = Vector3d(0, 0, 4);
  sim.runFor(10, [&] { ASSERT_LE(vectorAt(sim.data->act, 3).norm(), kPi); });
  EXPECT_TRUE(near(sim.qvel(), controls(sim), 1e-6));
}

TEST(OrientationServo, HasNoImplicitDampingWhileSaturated) {
  const Simulation sim(boxDrivenBy("<orientation joint='ball' kp='90' kv='50' forcerange='0 1'/>"));
  for (double size : {1.0, 1.3, 1.7, 2.1, 2.9}) {
    mj_resetData(sim.model, sim.data);
    controls(sim) = size * Vector3d(0.6, 0, 0.8);
    mj_step(sim.model, sim.data);
    EXPECT_TRUE(near(sim.data->actuator_force, {0.6, 0, 0.8}));
    EXPECT_TRUE(near(sim.qvel(), sim.qacc() * sim.model->opt.timestep, 1e-12));
  }
}

TEST(Pid, RemovesASteadyErrorAtTheSlewRate) {
  const Simulation sim(wheelDrivenBy("<pid joint='axle' kp='4' kv='0.4' ki='20' slewmax='2'/>"));
  sim.data->ctrl[0] = 1;
  sim.data->qfrc_applied[0] = -0.5;
  sim.runFor(0.25);
  EXPECT_NEAR(sim.data->act[0], 0.5, 1e-9);
  sim.runFor(4);
  EXPECT_NEAR(sim.qpos()[0], 1, 1e-6);
  EXPECT_NEAR(20 * sim.data->act[1], 0.5, 1e-5);
}

TEST(DcMotor, MeetsItsDatasheet) {
  const Simulation sim(wheelDrivenBy("<dcmotor joint='axle' nominal='12 3 40' damping='0.01'/>"));
  sim.data->ctrl[0] = 12;
  sim.forward();
  EXPECT_NEAR(sim.data->actuator_force[0], 3, 1e-12);
  sim.runFor(3);
  EXPECT_NEAR(sim.qvel()[0], 40, 1e-6);
}

TEST(DcMotor, AStalledWindingChargesThenHeats) {
  const Simulation sim(
      wheelDrivenBy("<dcmotor joint='axle' gear='0' motorconst='1' resistance='2' inductance='0.1' "
                    "thermal='3 0.1'/>"));
  sim.data->ctrl[0] = 4;
  sim.runFor(0.05);
  EXPECT_NEAR(sim.data->act[1], 2 * (1 - std::exp(-1)), 1e-9);
  sim.runFor(6);
  EXPECT_NEAR(sim.data->act[0], 3 * 4 * 2, 1e-6);  // thermal resistance times i^2 R
}

TEST(DcMotor, ABristleSlidesWithCoulombFriction) {
  const Simulation sim(
      wheelDrivenBy("<dcmotor joint='axle' input='none' motorconst='1e-9' resistance='1' "
                    "lugre='1e5 0 0.02 0.03 0.1'/>"));
  EXPECT_EQ(sim.model->nu, 0);
  sim.qvel()[0] = 5;
  sim.runFor(1);
  EXPECT_NEAR(sim.data->actuator_force[0], -0.02, 1e-9);
}

TEST(DcMotor, AStateCannotBeAddedAfterCompiling) {
  const Simulation sim(wheelDrivenBy("<dcmotor joint='axle' nominal='12 3 40'/>"));
  sim.model->actuator_dynprm[0] = 0.01;
  EXPECT_DEATH(sim.forward(), "compiled with 0 activations");
}

TEST(Delay, HoldsBackEveryControlOfABlock) {
  const Simulation sim(boxDrivenBy("<orientation joint='ball' nsample='3' delay='0.006'/>"));
  controls(sim) = Vector3d(0.1, 0.2, 0.3);
  sim.runFor(0.006, [&] { EXPECT_EQ(forces(sim).norm(), 0); });
  sim.forward();
  EXPECT_TRUE(near(forces(sim), controls(sim), 1e-12));
}

TEST(Actuators, KeyframesOfAttachedModelsFollowTheBlocks) {
  const Simulation sim(
      R"(<asset><model name="m" file="m.xml"/></asset>
    <worldbody><attach model="m" body="b" prefix="1"/><attach model="m" body="b" prefix="2"/></worldbody>)",
      {{"m.xml",
        R"(<mujoco><worldbody><body name="b"><joint name="j" type="ball"/><geom size="1"/></body></worldbody>
      <actuator><orientation joint="j"/><motor joint="j"/></actuator><keyframe><key name="k" ctrl="1 2 3 4"/></keyframe></mujoco>)"}});
  mj_resetDataKeyframe(sim.model, sim.data, sim.id(mjOBJ_KEY, "2k"));
  EXPECT_TRUE(near(sim.data->ctrl, {0, 0, 0, 0, 1, 2, 3, 4}));
}

TEST(Actuators, ThatCannotWorkAreRefusedWithTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"<orientation site='child'/>", "a site and a refsite"},
      {"<orientation joint='ball' forcerange='-1 1'/>", "must start at 0"},
      {"<general joint='ball' gaintype='so3' biastype='so3' dyntype='integrator' input='quat'/>",
       "dyntype=\"none\""},
      {"<pid joint='ball' input='vel' ki='1'/>", "need the input pos"},
      {"<dcmotor joint='ball' motorconst='1'/>", "needs a resistance"},
      {"<motor joint='ball' delay='1'/>", "needs a positive nsample"},
  };
  for (const auto& [actuator, cause] : cases) {
    EXPECT_THAT(errorOf(boxDrivenBy(actuator)), HasSubstr(cause));
  }
}

}  // namespace
