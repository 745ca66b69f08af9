// The API's distance fields, and its bound on contacts.
#include <fmt/format.h>

#include "test/simulation.h"

namespace {

TEST(ShapeQuery, FieldsCombineTheDistancesToTwoShapes) {
  const Simulation sim(R"(<extension><plugin plugin="mujoco.sdf.torus"><instance name="ring">
      <config key="radius1" value="1"/><config key="radius2" value="0.25"/></instance></plugin></extension>
    <asset><mesh name="ring"><plugin instance="ring"/></mesh></asset>
    <worldbody><geom size="0.5"/><geom type="sdf" mesh="ring"><plugin instance="ring"/></geom></worldbody>)");
  const mjpPlugin* plugins[] = {mjc_getSDF(sim.model, 1), nullptr};
  EXPECT_STREQ(plugins[0]->name, "mujoco.sdf.torus");
  int ids[] = {0, 0};
  mjtGeom types[] = {mjGEOM_SDF, mjGEOM_SPHERE};
  mjtNum shift[] = {0, 0, 1}, turn[] = {0, -1, 0, 1, 0, 0, 0, 0, 1};
  const mjtNum point[] = {2, 0, 0};
  const double a = 0.75, b = std::sqrt(5) - 0.5;
  for (const auto& [type, expected] : {std::pair(mjSDFTYPE_SINGLE, a),
                                       {mjSDFTYPE_INTERSECTION, b},
                                       {mjSDFTYPE_MIDSURFACE, a - b},
                                       {mjSDFTYPE_COLLISION, a + 2 * b}}) {
    const mjSDF field{plugins, ids, type, shift, turn, types};
    EXPECT_NEAR(mjc_distance(sim.model, sim.data, &field, point), expected, 1e-12);
    Eigen::Vector3d gradient, slope;
    mjc_gradient(sim.model, sim.data, &field, gradient.data(), point);
    for (int i = 0; i < 3; i++) {
      const Eigen::Vector3d moved = Eigen::Vector3d(point) + 1e-7 * Eigen::Vector3d::Unit(i);
      slope[i] = (mjc_distance(sim.model, sim.data, &field, moved.data()) - expected) / 1e-7;
    }
    EXPECT_TRUE(near(gradient, type == mjSDFTYPE_MIDSURFACE ? slope.normalized() : slope, 1e-5));
  }
}

TEST(ShapeQuery, NoPairHasMoreContactsThanItsBound) {
  const char* shapes[] = {R"(type="sphere")",   R"(type="capsule")", R"(type="ellipsoid")",
                          R"(type="cylinder")", R"(type="box")",     R"(type="mesh" mesh="m")"};
  std::string bodies;
  for (int i = 0; i < 12; i++) {
    bodies += fmt::format(R"(<body pos="{} 0 {}" euler="0 0 {}"><freejoint/>
      <geom size="0.1 0.1 0.1" margin="0.02" {}/></body>)",
                          0.01 * i, i % 2 * 0.19, 4 * i, shapes[i / 2]);
  }
  const Simulation sim(
      fmt::format(R"(<asset><mesh name="m" builtin="cone" params="12 1" scale=".1 .1 .1"/></asset>
    <worldbody><geom type="plane" size="0 0 1" pos="0 0 -0.095"/>{}</worldbody>)",
                  bodies));
  for (unsigned seed = 0; seed < 30; seed++) {
    ASSERT_GT(sim.data->ncon, 30);
    std::map<std::pair<int, int>, int> counts;
    for (int c = 0; c < sim.data->ncon; c++)
      counts[{sim.data->contact[c].geom1, sim.data->contact[c].geom2}]++;
    for (const auto& [pair, count] : counts)
      EXPECT_LE(count, mj_maxContact(sim.model, pair.first, pair.second, -1))
          << pair.first << " " << pair.second;
    mj_resetData(sim.model, sim.data);
    sim.shake(0.002 * seed, 0, seed);
    mj_fwdPosition(sim.model, sim.data);
  }
  EXPECT_EQ(mj_maxContact(sim.model, 0, 1, 0), 1);
  EXPECT_EQ(mj_maxContact(sim.model, 0, 0, 0), 0);
}

}  // namespace
