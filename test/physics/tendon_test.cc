#include <numbers>

#include "test/simulation.h"

namespace {

using std::numbers::pi;

// The length of a path from (-2, 0, 0) past a shape of radius 1 at the origin.
double lengthPast(const std::string& shape, const std::string& end, const std::string& side = "") {
  return Simulation("<worldbody><site name='a' pos='-2 0 0'/><site name='b' pos='" + end +
                    "'/><site name='side' pos='" + side + "'/><geom name='g' size='1 1' type='" +
                    shape + "'/></worldbody><tendon><spatial><site site='a'/><geom geom='g'" +
                    (side.empty() ? "" : " sidesite='side'") +
                    "/><site site='b'/></spatial></tendon>")
      .data->ten_length[0];
}

TEST(Wrapping, FollowsTangentsAndAnArc) {
  const double around = 2 * std::sqrt(3) + pi / 3;
  EXPECT_NEAR(lengthPast("sphere", "2 0 0"), around, 1e-12);
  EXPECT_NEAR(lengthPast("cylinder", "2 0 3"), std::hypot(around, 3), 1e-12);
  EXPECT_NEAR(lengthPast("cylinder", "0 2 0"), std::sqrt(8), 1e-12);
}

TEST(Wrapping, TakesTheLongWayToReachItsSideSite) {
  EXPECT_NEAR(lengthPast("cylinder", "0 2 0", "2 -2 0"), 2 * std::sqrt(3) + 5 * pi / 6, 1e-12);
}

TEST(Wrapping, IsCaughtByARingWhoseSideSiteIsInside) {
  EXPECT_NEAR(lengthPast("cylinder", "0 2 0", "0 0 0"),
              2 * std::hypot(2 - std::sqrt(0.5), std::sqrt(0.5)), 1e-9);
}

TEST(Wrapping, DoesNotJumpOntoAGeomThatItsSideSiteDoesNotEnclose) {
  EXPECT_NEAR(lengthPast("cylinder", "-1 -3 0", "-3 1 0"), std::sqrt(10), 1e-12);
  EXPECT_NEAR(lengthPast("cylinder", "-1 -3 0", "1 -3 0"), std::sqrt(10), 1e-12);
}

// Between ends 6 apart on the line of their centers, over the first idler and over or under the
// second, which slides across.
Simulation twoIdlers(const std::string& second_side) {
  return Simulation(R"(<worldbody><site name="a" pos="-3 0 0"/><site name="b" pos="3 0 0"/>
      <geom name="first" type="cylinder" size="0.5 1" pos="-1 0 0"/><site name="first" pos="-1 1 0"/>
      <body pos="1 0 0"><joint type="slide" axis="0 1 0"/><geom name="second" type="cylinder" size="0.5 1"/>
        <site name="second" pos=")" +
                    second_side + R"("/></body></worldbody>
    <tendon><spatial><site site="a"/><geom geom="first" sidesite="first"/>
      <geom geom="second" sidesite="second"/><site site="b"/></spatial></tendon>)");
}

TEST(Idlers, CarryTheTendonOnTheirCommonTangents) {
  const double ends = 2 * (std::sqrt(3.75) + 0.5 * std::asin(0.25));
  EXPECT_NEAR(twoIdlers("0 1 0").data->ten_length[0], ends + 2, 1e-12);
  EXPECT_NEAR(twoIdlers("0 -1 0").data->ten_length[0], ends + std::sqrt(3) + pi / 6, 1e-12);
}

TEST(Idlers, LiftOffWithNoJumpInLengthOrMomentArm) {
  const Simulation sim = twoIdlers("0 1 0");
  constexpr double kStep = 1e-3;
  for (int i = 0; i < 2000; i++) {
    const double length = sim.data->ten_length[0], arm = sim.data->ten_J[0];
    sim.data->qpos[0] -= kStep;
    sim.forward();
    ASSERT_NEAR((length - sim.data->ten_length[0]) / kStep, (arm + sim.data->ten_J[0]) / 2, 2e-4);
  }
  EXPECT_EQ(sim.data->ten_wrapnum[0], 4);
  EXPECT_EQ(sim.data->ten_J[0], 0);
}

// The anchor is where the tendon leaves for the load, so it is wound by whole turns.
constexpr char kWinch[] = R"(<worldbody>
    <body pos="0 0 5"><joint name="drum" axis="0 1 0" armature="0.01"/>
      <geom name="drum" type="cylinder" size="0.05 0.04" zaxis="0 1 0"/><site name="anchor" pos="-0.05 0 0"/></body>
    <body pos="-0.05 0 2"><joint type="slide"/><geom size="0.04" mass="1"/><site name="hook"/></body></worldbody>
  <tendon><spatial range="0 3.628318" solreflimit="0.004 1" solimplimit="0.999 0.999 0.001">
    <site site="anchor"/><geom geom="drum" turns="2"/><site site="hook"/></spatial></tendon>
  <option integrator="implicitfast"/><actuator><velocity joint="drum" kv="5"/></actuator>)";

TEST(Spool, LiftsItsLoadByTheRadiusTimesTheAngle) {
  const Simulation sim(kWinch);
  EXPECT_NEAR(sim.data->ten_length[0], 3 + 0.05 * 4 * pi, 1e-12);
  sim.data->ctrl[0] = 10;
  sim.runFor(3);
  EXPECT_GT(sim.data->qpos[0], 8 * pi);
  EXPECT_NEAR(sim.data->qpos[1], 0.05 * sim.data->qpos[0], 1e-5);
  EXPECT_NEAR(sim.data->actuator_force[0], 0.05 * kGravity, 1e-4);
}

// Differences run in lanes, which must not take the turns for the id of a side site.
TEST(Spool, MayHaveFarMoreTurnsThanTheModelHasSites) {
  std::string winch = kWinch;
  winch.replace(winch.find("turns=\"2\""), 9, "turns=\"1e7\"");
  winch.replace(winch.find("range=\"0 3.628318\""), 18, "");
  const Simulation sim(winch);
  double a[4 * 4];
  mjd_transitionFD(sim.model, sim.data, 1e-6, false, a, nullptr, nullptr, nullptr);
  EXPECT_NEAR(a[1 * 4 + 3], sim.model->opt.timestep, 1e-8);  // the load falls freely
}

TEST(Spool, PaysOutAndWindsTheOtherWay) {
  const Simulation sim(kWinch);
  const double facing = -4 * pi - std::acos(0.05 / std::hypot(3, 0.05));  // the anchor, the hook
  const auto lengthAt = [&](double angle) {
    sim.data->qpos[0] = angle;
    sim.forward();
    return sim.data->ten_length[0];
  };
  EXPECT_NEAR(lengthAt(facing), std::hypot(3, 0.05) - 0.05, 1e-12);
  EXPECT_NEAR(lengthAt(facing - 20), lengthAt(facing + 20), 1e-12);
}

// 1 kg and `load` hang from the two ends of a cable that makes half a turn on a post.
Simulation capstan(double load, const std::string& option = "") {
  return Simulation(option + R"(<worldbody>
      <geom name="post" type="cylinder" size="0.05 0.05" pos="0 0 10" zaxis="0 1 0"/><site name="above" pos="0 0 11"/>
      <body pos="-0.05 0 0"><joint type="slide"/><geom size="0.03" mass="1"/><site name="light"/></body>
      <body pos="0.05 0 0"><joint type="slide"/><geom size="0.03" mass=")" +
                    std::to_string(load) +
                    R"("/><site name="heavy"/></body></worldbody>
    <tendon><spatial springlength="0 20.156" stiffness="2e4" damping="100">
      <site site="light"/><geom geom="post" sidesite="above" capstan="0.5"/><site site="heavy"/></spatial></tendon>)");
}

TEST(Capstan, HoldsALoadWithinItsBound) {
  const Simulation sim = capstan(
      4.5,
      R"(<option noslip_iterations="5" noslip_tolerance="0"><flag primalnoslip="enable"/></option>)");
  sim.runFor(2);
  EXPECT_TRUE(near(sim.data->qvel, {0, 0}, 1e-6));
  EXPECT_NEAR(sim.data->efc_force[0], 3.5 * kGravity, 1e-3);
}

// With the tensions T and b T, the bodies share an acceleration: T - g = g - b T / load.
TEST(Capstan, SlidesAtItsBoundUnderEachSolver) {
  const double bound = std::exp(0.5 * pi), load = 6;
  const double expected = kGravity * (load - bound) / (load + bound);
  for (const char* option :
       {"", "<option solver='CG'/>", "<option solver='PGS'/>", "<option integrator='RK4'/>",
        "<option integrator='discrete'/>", "<option><flag hard='enable'/></option>"}) {
    const Simulation sim = capstan(load, option);
    sim.runFor(1);
    const double before = sim.data->qvel[0];
    sim.runFor(0.5);
    EXPECT_NEAR((sim.data->qvel[0] - before) / 0.5, expected, 0.01 * expected) << option;
  }
}

TEST(Capstan, HasInverseDynamics) {
  const Simulation sim = capstan(6);
  sim.runFor(0.3);
  sim.forward();
  mj_inverse(sim.model, sim.data);
  EXPECT_TRUE(near(sim.data->qfrc_inverse, {0, 0}, 1e-6));
}

TEST(Cable, HasNoForceWhileSlackAndNeverPushes) {
  const Simulation sim(R"(<worldbody><site name="hook" pos="0 0 1"/>
      <body><joint type="slide"/><geom size="0.04" mass="1"/><site name="ball"/></body></worldbody>
    <tendon><spatial springlength="0 1" stiffness="100" damping="40"><site site="hook"/><site site="ball"/></spatial></tendon>)");
  const auto tensionAt = [&](double height, double speed) {
    sim.data->qpos[0] = height;
    sim.data->qvel[0] = speed;
    sim.forward();
    return sim.data->qfrc_passive[0];
  };
  EXPECT_EQ(tensionAt(0.1, -5), 0);
  EXPECT_NEAR(tensionAt(-0.1, -1e-4), 10 + 40e-4, 1e-9);
  EXPECT_NEAR(tensionAt(-0.1, 1e4), 0, 1e-6);
  EXPECT_NEAR(tensionAt(-0.1, -1e4), 30, 1e-6);
}

// A block is drawn out by 0.5, and let go.
TEST(Yield, LeavesASpringAtRestWhereItWasDraggedTo) {
  for (const char* spring :
       {R"(stiffness="100" springyield="0.1"/><geom size="0.1" mass="1"/></body></worldbody>)",
        R"(/><geom size="0.1" mass="1"/></body></worldbody><tendon>
           <fixed stiffness="100" springyield="0.1"><joint joint="j" coef="1"/></fixed></tendon>)"}) {
    const Simulation sim(
        std::string(R"(<worldbody><body><joint name="j" type="slide" axis="1 0 0" damping="30" )") +
        spring);
    sim.data->qpos[0] = 0.5;
    sim.runFor(8);
    EXPECT_NEAR(sim.data->plastic[0], 0.4, 1e-3);
    EXPECT_NEAR(sim.data->qpos[0], sim.data->plastic[0], 1e-9);
    mj_resetData(sim.model, sim.data);
    EXPECT_EQ(sim.data->plastic[0], 0);
  }
}

// The bar sags until the moment of its weight is the most that the spring can bear.
TEST(Yield, LetsABarSagToItsPlasticMoment) {
  for (const char* type : {"hinge", "ball"}) {
    const Simulation sim(
        std::string(R"(<option integrator="implicitfast"/><worldbody><body><joint type=")") + type +
        R"(" axis="0 1 0" stiffness="10" damping="2" springyield="5"/>
        <geom size="0.02" pos="0.2 0 0" mass="1"/></body></worldbody>)");
    sim.runFor(20);
    sim.forward();
    EXPECT_NEAR(kGravity * sim.data->xipos[3], 10 * 5 * pi / 180, 1e-4) << type;
  }
}

// Neither body may gain inertia from a damper between them, however stiff.
TEST(CrossDamping, LeavesAFreeFallAloneAndStaysStable) {
  for (const char* integrator : {"implicit", "implicitfast"}) {
    for (const char* damping : {"10", "1e6"}) {
      const Simulation sim(std::string("<option integrator='") + integrator + R"('/><worldbody>
          <body><joint type="slide"/><geom size="0.1" mass="1"/><site name="a"/></body>
          <body pos="0 0 1"><joint type="slide"/><geom size="0.1" mass="3"/><site name="b"/></body></worldbody>
        <tendon><spatial damping=")" +
                           damping + R"("><site site="a"/><site site="b"/></spatial></tendon>)");
      sim.data->qvel[0] = -4;
      sim.runFor(2);
      const double expected = -1 - kGravity * sim.data->time;
      EXPECT_TRUE(near(sim.data->qvel, {expected, expected}, 1e-6)) << integrator << damping;
    }
  }
}

TEST(Pulley, DividesTheForceOnItsBranch) {
  const Simulation sim(R"(<worldbody><site name="a" pos="0 0 1"/><site name="b" pos="1 0 1"/>
      <body><joint type="slide"/><geom size="0.1" mass="1"/><site name="light"/></body>
      <body pos="1 0 0"><joint type="slide"/><geom size="0.1" mass="2"/><site name="heavy"/></body></worldbody>
    <tendon><spatial range="0 1.5"><site site="b"/><site site="heavy"/><pulley divisor="2"/><site site="a"/><site site="light"/></spatial></tendon>)");
  sim.runFor(1);
  EXPECT_TRUE(near(sim.data->qvel, {0, 0}, 1e-6));
}

TEST(Muscle, PullsWithItsPeakForceAtItsOptimalLength) {
  const Simulation sim(R"(<worldbody><body><joint name="j" type="slide" range="-1e-9 0"/>
    <geom size="0.1" mass="1e6"/></body></worldbody><option gravity="0 0 0"/>
    <actuator><muscle joint="j" force="50" range="0.5 1.5" lengthrange="-0.5 0.5"/></actuator>)");
  sim.data->ctrl[0] = 1;
  sim.runFor(0.4);
  EXPECT_NEAR(sim.data->actuator_force[0], -50, 1e-3);
}

TEST(LengthRange, IsFoundBySimulation) {
  const Simulation sim(R"(<worldbody><site name="a" pos="2 0 0"/>
      <body euler="0 0 60"><joint/><geom size="0.2" pos="0.5 0 0"/><site name="b" pos="0.5 0 0"/></body></worldbody>
    <tendon><spatial name="t"><site site="a"/><site site="b"/></spatial></tendon><actuator><muscle tendon="t"/></actuator>)");
  EXPECT_TRUE(near(sim.model->actuator_lengthrange, {1.5, 2.5}, 1e-3));
}

}  // namespace
