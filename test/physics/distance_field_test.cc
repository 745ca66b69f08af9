// Geoms of type sdf.
#include "test/simulation.h"

namespace {

// A model with the mesh and instance "shape". `bodies` goes in the world.
std::string withShape(const std::string& plugin, const std::string& bodies) {
  return R"(<extension><plugin plugin="mujoco.sdf.)" + plugin +
         R"("><instance name="shape"/></plugin></extension>
    <asset><mesh name="shape" inertia="exact"><plugin instance="shape"/></mesh></asset>
    <worldbody>)" +
         bodies + "</worldbody>";
}

const std::string kShape = R"(<geom type="sdf" mesh="shape"><plugin instance="shape"/></geom>)";
constexpr double kRing = 0.35, kTube = 0.15;

std::string dropped(double height, const std::string& geom) {
  return "<body pos='0 0 " + std::to_string(height) + "'><freejoint/>" + geom + "</body>";
}

// The top of the slab is at a height of 0.2.
std::string onSlab(const std::string& bodies) {
  const std::string cube =
      "vertex='1 1 1  1 1 -1  1 -1 1  1 -1 -1  -1 1 1  -1 1 -1  -1 -1 1  -1 -1 -1'";
  return "<asset><mesh name='slab' scale='1 0.8 0.2' " + cube +
         "/><mesh name='brick' scale='0.2 0.15 0.1' " + cube +
         "/></asset><worldbody><geom type='sdf' mesh='slab'/>" + bodies + "</worldbody>";
}

TEST(DistanceField, TorusHasItsMassAndRestsOnAPlane) {
  Simulation sim(withShape("torus", "<geom type='plane' size='0 0 1'/>" + dropped(0.2, kShape)));
  const double mass = 1000 * 2 * mjPI * mjPI * kRing * kTube * kTube;
  EXPECT_NEAR(sim.model->body_mass[1], mass, 0.005 * mass);
  // The largest moment comes first, and is about the axis.
  EXPECT_NEAR(sim.model->body_inertia[3] / mass, kRing * kRing + 0.75 * kTube * kTube, 1e-3);
  EXPECT_NEAR(std::abs(sim.data->ximat[9 + 6]), 1, 1e-6);
  sim.runFor(1);
  EXPECT_NEAR(sim.data->qpos[2], kTube, 1e-3);
}

TEST(DistanceField, SmallBallFallsThroughATorusAndALargeOneSitsInIt) {
  Simulation small(withShape("torus", kShape + dropped(0.5, "<geom size='0.18'/>")));
  small.runFor(1);
  EXPECT_LT(small.data->qpos[2], -1);

  Simulation large(
      withShape("torus", kShape + dropped(0.35, "<geom size='0.3' condim='1' priority='1'/>")));
  large.runFor(1);
  EXPECT_TRUE(near(large.data->qpos, {0, 0, std::sqrt(0.45 * 0.45 - kRing * kRing)}, 2e-3));
}

TEST(DistanceField, RaysAndDistancesAreThoseOfTheShape) {
  Simulation sim(withShape("torus", kShape + "<geom pos='1 0 0' size='0.1'/>"));
  const mjtNum from[] = {kRing + 0.6 * kTube, 0, 1}, center[] = {0, 0, 1}, down[] = {0, 0, -1};
  mjtNum normal[3];
  int geom = -1;
  EXPECT_NEAR(mj_ray(sim.model, sim.data, from, down, nullptr, 1, -1, &geom, normal),
              1 - 0.8 * kTube, 1e-9);
  EXPECT_TRUE(near(normal, {0.6, 0, 0.8}, 1e-6));
  EXPECT_EQ(mj_ray(sim.model, sim.data, center, down, nullptr, 1, -1, &geom, normal), -1);
  EXPECT_NEAR(mj_geomDistance(sim.model, sim.data, 0, 1, 10, nullptr), 0.4, 1e-5);
}

TEST(DistanceField, EveryTypeRestsOnTheFieldOfAMesh) {
  for (const std::string geom :
       {"size='0.1'", "type='capsule' size='0.1 0.2' euler='90 0 0'",
        "type='ellipsoid' size='0.2 0.15 0.1'", "type='cylinder' size='0.2 0.1'",
        "type='box' size='0.2 0.15 0.1'", "type='mesh' mesh='brick'", "type='sdf' mesh='brick'"}) {
    Simulation sim(onSlab(dropped(0.32, "<geom " + geom + "/>")));
    sim.runFor(1);
    EXPECT_NEAR(sim.data->qpos[2], 0.3, 1e-3) << geom;
    EXPECT_LT(sim.qvel().head(3).norm(), 0.01) << geom;
  }
}

TEST(DistanceField, ACornerInAFaceHasItsDepthAndTheFacesNormal) {
  Simulation sim(onSlab(dropped(0.2 + 0.1 * std::sqrt(3) - 0.01,
                                "<geom type='box' size='0.1 0.1 0.1' zaxis='1 1 1'/>")));
  const mjtNum* up = sim.data->geom_xmat + 9 + 6;
  const double lowest =
      sim.data->qpos[2] - 0.1 * (std::abs(up[0]) + std::abs(up[1]) + std::abs(up[2]));
  ASSERT_GT(sim.data->ncon, 0);
  EXPECT_NEAR(sim.data->contact[0].dist, lowest - 0.2, 5e-4);
  EXPECT_TRUE(near(sim.data->contact[0].frame, {0, 0, -1}, 1e-6));
}

TEST(DistanceField, AMeshIsFoundWhereverItTouchesAndWhenItHoldsTheOtherGeom) {
  const Simulation sim(onSlab(dropped(0, "<geom size='0.02'/>")));
  for (double x : {-0.97, -0.4, 0.0, 0.13, 0.99}) {
    for (double depth : {-1e-3, 1e-4, 0.01, 0.1}) {
      sim.qpos().head(3) << (depth < 0.1 ? x : 0.5 * x), 0.3 * x, 0.22 - depth;
      sim.forward();
      ASSERT_EQ(sim.data->ncon > 0, depth > 0) << x << ' ' << depth;
      if (depth < 0) continue;
      EXPECT_NEAR(sim.data->contact[0].dist, -depth, 0.05 * depth) << x;
    }
  }
}

// With no friction, a nut slides down the thread by one pitch for each turn.
TEST(DistanceField, NutFollowsTheThreadOfABolt) {
  Simulation sim(R"(
    <extension>
      <plugin plugin="mujoco.sdf.bolt"><instance name="bolt"><config key="radius" value="0.255"/></instance></plugin>
      <plugin plugin="mujoco.sdf.nut"><instance name="nut"/></plugin>
    </extension>
    <default><geom type="sdf" condim="1"/></default>
    <asset><mesh name="bolt"><plugin instance="bolt"/></mesh><mesh name="nut"><plugin instance="nut"/></mesh></asset>
    <worldbody>
      <geom mesh="bolt"><plugin instance="bolt"/></geom>
      <body pos="0 0 -0.583333"><joint type="slide"/><joint/><geom mesh="nut"><plugin instance="nut"/></geom></body>
    </worldbody>)");
  sim.runFor(2);
  const double turns = sim.data->qpos[1] / (2 * mjPI);
  EXPECT_LT(turns, -0.2);
  EXPECT_NEAR(sim.data->qpos[0], turns / 12, 0.007);  // the thread has 5 mm of play
}

}  // namespace
