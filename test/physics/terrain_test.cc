// A height field must behave as the surface that it describes, whatever its grid.
#include "test/simulation.h"

namespace {

// A field over [-1, 1]^2 with heights from 0 to 1, and a free body above it.
Simulation onTerrain(int samples, const std::function<double(double, double)>& height,
                     const std::string& geom) {
  const std::string count = std::to_string(samples);
  Simulation sim("<asset><hfield name='h' size='1 1 1 0.2' nrow='" + count + "' ncol='" + count +
                 R"('/></asset>
    <worldbody><geom type="hfield" hfield="h" condim="1" friction="0 0 0"/><body pos="0 0 2"><freejoint/><geom )" +
                 geom + "/></body></worldbody>");
  for (int i = 0; i < samples * samples; i++) {
    const int row = i / samples, column = i % samples;
    sim.model->hfield_data[i] =
        static_cast<float>(height(2.0 * column / (samples - 1) - 1, 2.0 * row / (samples - 1) - 1));
  }
  return sim;
}

double flat(double /*x*/, double /*y*/) { return 0; }

constexpr const char* kShapes[] = {
    "size='0.05'", "type='capsule' size='0.04 0.15'", "type='box' size='0.15 0.1 0.05'",
    "type='cylinder' size='0.12 0.04'", "type='ellipsoid' size='0.15 0.1 0.05'"};

TEST(Terrain, BallFallingFastStaysWhereItLands) {
  const Simulation sim = onTerrain(9, flat, "size='0.012'");
  sim.qpos().head<3>() << 0.25, 0.001, 1;  // on a seam
  sim.runFor(3);
  EXPECT_TRUE(near(sim.data->qpos, {0.25, 0.001, 0.012}, 1e-3));
}

TEST(Terrain, NothingSnagsOnTheSeamsOfAFlatField) {
  for (const char* shape : {"size='0.05'", "type='capsule' size='0.05 0.1' zaxis='1 0 0'",
                            "type='box' size='0.1 0.07 0.05'", "type='cylinder' size='0.1 0.05'",
                            "type='ellipsoid' size='0.1 0.08 0.05'"}) {
    const Simulation sim = onTerrain(41, flat, std::string("condim='1' ") + shape);
    sim.qpos().head<3>() << -0.7, -0.4, 0.0498;
    sim.qvel().head<2>() << 1.2, 0.7;
    sim.runFor(1, [&] { ASSERT_NEAR(sim.qpos()[2], 0.05, 5e-4) << shape; });
    EXPECT_TRUE(near(sim.data->qvel, {1.2, 0.7}, 1e-6)) << shape;
  }
}

TEST(Terrain, ABoxSinksEquallyOnAnyGrid) {
  const auto restingHeight = [](int samples) {
    const Simulation sim = onTerrain(samples, flat, "type='box' size='0.12 0.06 0.02' mass='40'");
    sim.qpos().head<3>() << 0.003, 0.004, 0.021;
    sim.runFor(0.6);
    return sim.qpos()[2];
  };
  EXPECT_NEAR(restingHeight(2), 0.02, 3e-4);
  EXPECT_NEAR(restingHeight(151), restingHeight(2), 1e-6);
}

TEST(Terrain, DistancesAreTrueOverSlopesRidgesValleysAndSides) {
  const auto distance = [](double (*height)(double, double), const char* geom, double x, double z) {
    const Simulation sim = onTerrain(21, height, geom);
    sim.qpos().head<3>() << x, 0.03, z;
    sim.forward();
    return mj_geomDistance(sim.model, sim.data, 0, 1, 0.5, nullptr);
  };
  const auto ridge = [](double x, double) { return 1 - std::abs(x); };
  const auto valley = [](double x, double) { return std::abs(x); };
  const char *ball = "size='0.1'", *box = "type='box' size='0.3 0.2 0.1'";
  EXPECT_NEAR(distance(ridge, ball, 0.5, 0.8), 0.3 / std::sqrt(2) - 0.1, 1e-6);
  EXPECT_NEAR(distance(ridge, ball, 0.05, 1.2), std::hypot(0.05, 0.2) - 0.1, 1e-6);
  EXPECT_NEAR(distance(ridge, box, 0.05, 1.09), -0.01, 1e-6);
  EXPECT_NEAR(distance(ridge, "type='capsule' size='0.1 0.3' zaxis='1 0 0'", 0.1, 1.15), 0.05,
              1e-6);
  EXPECT_NEAR(distance(valley, ball, 0, 0.13), 0.13 / std::sqrt(2) - 0.1, 1e-6);
  EXPECT_NEAR(distance(valley, box, 0, 0.39), -0.01 / std::sqrt(2), 1e-6);
  EXPECT_NEAR(distance(valley, ball, 1.3, 0.5), 0.2, 1e-6);
}

// With a long reach no triangle is out of it, so none is passed over.
TEST(Terrain, AShortReachFindsTheSameDistanceOnRoughGround) {
  const auto rubble = [](double x, double y) {
    return 0.02 * (1 + std::sin(997 * x * y + 61 * x));
  };
  for (const char* shape : kShapes) {
    const Simulation sim = onTerrain(81, rubble, shape);
    for (int pose = 0; pose < 20; pose++) {
      sim.qpos() << 0.03 * pose - 0.3, 0.2, 0.25, 1, std::sin(pose), std::cos(2 * pose), 0.3;
      const auto distance = [&](double reach) {
        sim.forward();
        return mj_geomDistance(sim.model, sim.data, 0, 1, reach, nullptr);
      };
      sim.qpos()[2] -= distance(0.5) - 0.002;
      const double gap = distance(0.5);
      ASSERT_LT(gap, 0.1) << shape;
      EXPECT_NEAR(distance(gap + 0.001), gap, 1e-6) << shape << pose;
    }
  }
}

TEST(Terrain, ShapesSettleOnRoughGroundWithoutSinking) {
  const auto bumps = [](double x, double y) {
    return 0.3 * (x * x + y * y) + 0.02 * (1 + std::sin(17 * x) * std::cos(13 * y));
  };
  for (const char* shape : kShapes) {
    const Simulation sim =
        onTerrain(33, bumps, std::string("condim='6' friction='1 0.01 0.01' ") + shape);
    sim.qpos() << 0.2, 0.1, 0.25, 0.9, 0.3, 0.3, 0.1;
    sim.runFor(4);
    EXPECT_LT(sim.qvel().norm(), 0.05) << shape;
    EXPECT_NEAR(mj_geomDistance(sim.model, sim.data, 0, 1, 0.1, nullptr), 0, 1e-3) << shape;
    EXPECT_GT(sim.qpos()[2], 0.04) << shape;
  }
}

}  // namespace
