// Where MuJoCo 3.12 is wrong: the right value by default, and its value under compat.
#include "test/simulation.h"

namespace {

// Gives {corrected, under compat}.
std::pair<double, double> both(const std::string& mjcf, double seconds,
                               const std::function<double(const Simulation&)>& read) {
  const auto run = [&](const std::string& compat) {
    const Simulation sim("<option compat='" + compat + "'/>" + mjcf);
    sim.runFor(seconds);
    return read(sim);
  };
  return {run("none"), run("3.12")};
}

auto are(double corrected, double emulated, double tolerance) {
  return testing::Pair(testing::DoubleNear(corrected, tolerance),
                       testing::DoubleNear(emulated, tolerance));
}

TEST(Correction, ForceSensorsFeelTendons) {
  for (const std::string tendon : {"stiffness='800' damping='70'", "range='0 0.5'"}) {
    const std::string mjcf =
        R"(<worldbody><body pos="0 0 1"><geom size="0.02" mass="0.5"/><site name="cell"/></body>
        <body pos="0 0 0.5"><joint type="slide"/><geom size="0.05" mass="3"/><site name="load"/></body></worldbody>
      <sensor><force site="cell"/></sensor><tendon><spatial )" +
        tendon + "><site site='cell'/><site site='load'/></spatial></tendon>";
    EXPECT_THAT(both(mjcf, 3, [](auto& sim) { return sim.sensors()[2]; }),
                are(3.5 * kGravity, 0.5 * kGravity, 1e-3));
  }
}

TEST(Correction, TorqueSensorsFeelWelds) {
  const auto torques =
      both(R"(<worldbody><body name="wall"><geom size="0.02"/><site name="cell"/></body>
      <body name="load" pos="0.5 0 0"><freejoint/><geom size="0.1" mass="3"/></body></worldbody>
    <equality><weld body1="load" body2="wall" solref="0.004 1"/></equality><sensor><torque site="cell"/></sensor>)",
           3, [](auto& sim) { return sim.sensors()[1]; });
  EXPECT_THAT(torques, are(-1.5 * kGravity, -3 * kGravity, 0.05));
}

TEST(Correction, AFixedAccelerometerFeelsGravity) {
  const auto readings =
      both("<worldbody><site name='s'/></worldbody><sensor><accelerometer site='s'/></sensor>", 0,
           [](auto& sim) { return sim.sensors()[2]; });
  EXPECT_THAT(readings, are(kGravity, 0, 1e-12));
}

constexpr const char* kRotor = R"(<option integrator="implicitfast" timestep="0.01"/>
  <worldbody><body><joint name="j" actuatorfrcrange="-2 2"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body></worldbody>)";

TEST(Correction, ASaturatedDriveIsNotDamped) {
  const std::string servo =
      "<actuator><position joint='j' kp='900' kv='100'/></actuator><keyframe><key "
      "ctrl='1'/></keyframe>";
  EXPECT_THAT(both(kRotor + servo, 0.01, [](auto& sim) { return sim.qvel()[0]; }),
              are(0.02, 0.01, 1e-12));
}

TEST(Correction, ImplicitDampingUsesTheClampedControl) {
  const std::string damper =
      "<actuator><damper joint='j' kv='100' ctrlrange='0 1'/></actuator><keyframe><key qvel='0.01' "
      "ctrl='3'/></keyframe>";
  EXPECT_THAT(both(kRotor + damper, 0.01, [](auto& sim) { return sim.qvel()[0]; }),
              are(0.005, 0.0075, 1e-12));
}

// The site's own turn undoes its body's, so it is aligned with the reference.
TEST(Correction, SiteTransmissionsComposeRotationsInOrder) {
  const auto [corrected, emulated] =
      both(R"(<worldbody><site name="base" euler="90 0 0"/>
      <body euler="90 0 90"><joint/><geom size="1"/><site name="s" euler="0 0 -90"/></body></worldbody>
    <actuator><position site="s" refsite="base" gear="0 0 0 0 0 1"/></actuator>)",
           0, [](auto& sim) { return sim.data->actuator_length[0]; });
  EXPECT_NEAR(corrected, 0, 1e-12);
  EXPECT_GT(std::abs(emulated), 1);
}

TEST(Correction, TinyMeshesGetTheirPrincipalAxes) {
  const auto anisotropy = [](const std::string& scale) {
    return both(
        "<asset><mesh name='m' vertex='0 0 0 1 0 0 0 1 0 0 0 1' scale='" + scale + R"('/></asset>
      <worldbody><body><geom type="mesh" mesh="m" mass="1"/></body></worldbody>)",
        0, [](auto& sim) { return sim.model->body_inertia[3] / sim.model->body_inertia[5]; });
  };
  EXPECT_THAT(anisotropy("1 1 1"), are(1.6, 1.6, 1e-9));
  EXPECT_THAT(anisotropy("0.002 0.002 0.002"), are(1.6, 1, 1e-9));
}

TEST(Correction, AMotorOutOfVoltageIsDampedByItsWindingAlone) {
  const std::string motor = R"(<option integrator="implicitfast" timestep="0.01"/>
    <worldbody><body><joint name="j"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body></worldbody>
    <actuator><dcmotor joint="j" motorconst="1" resistance="1" input="pos" controller="900 0 100 0 0 2"/></actuator>
    <keyframe><key ctrl="1"/></keyframe>)";
  EXPECT_THAT(both(motor, 0.01, [](auto& sim) { return sim.qvel()[0]; }),
              are(0.02 / 1.01, 0.01, 1e-12));
}

TEST(Correction, AShortKeyframeLeavesFreeBodiesInPlace) {
  const std::string scene = R"(<worldbody><body><joint/><geom size="0.1"/></body>
    <body pos="3 0 0"><freejoint/><geom size="0.1"/></body></worldbody><keyframe><key qpos="1"/></keyframe>)";
  EXPECT_THAT(both(scene, 0, [](auto& sim) { return sim.qpos()[1]; }), are(3, 0, 0));
}

TEST(Correction, EveryObjectOfAnObjFileIsRead) {
  const Files files{{"two.obj",
                     "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
                     "o first\nf 1 3 2\nf 1 2 4\nf 1 4 3\no second\nf 2 3 4\n"}};
  for (const auto& [compat, faces] : {std::pair("none", 4), std::pair("3.12", 3)}) {
    const Simulation sim(std::string("<option compat='") + compat +
                             "'/><asset><mesh file='two.obj' inertia='shell'/></asset>",
                         files);
    EXPECT_EQ(sim.model->nmeshface, faces);
  }
}

// A pad that rides on a turntable does not slide over it.
TEST(Correction, TactileSlidingIsMeasuredAtEachPoint) {
  const auto [corrected, emulated] = both(
      R"(<asset><mesh name="pad" builtin="wedge" params="3 3 20 20 0" scale="0.1 0.1 0.1"/></asset>
    <worldbody><body><joint/><geom type="cylinder" size="1 0.1" pos="0 0 -0.1"/></body>
      <body><joint/><geom size="0.1" pos="0.5 0 0.08"/>
        <geom name="pad" type="mesh" mesh="pad" pos="0.5 0 0.08" contype="0" conaffinity="0"/></body></worldbody>
    <sensor><tactile geom="pad" mesh="pad"/></sensor><keyframe><key qvel="2 2"/></keyframe>)",
      0, [](auto& sim) { return sim.sensors().tail(18).maxCoeff(); });
  EXPECT_NEAR(corrected, 0, 1e-12);
  EXPECT_GT(emulated, 0.5);
}

}  // namespace
