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
