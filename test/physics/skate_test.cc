// Directional friction follows a capsule's axis.
#include <cmath>

#include "test/simulation.h"

namespace {

// A blade of 1 kg that lies at 0.6 rad from x, on ice whose top is at z = 0.
Simulation skate(const std::string& ice, const std::string& pair, const std::string& option = "") {
  return Simulation(R"(<compiler angle="radian"/><option )" + option + R"(/><asset>
    <mesh name="slab" scale="2 2 .05" vertex="-1 -1 -1 1 -1 -1 1 1 -1 -1 1 -1 -1 -1 1 1 -1 1 1 1 1 -1 1 1"/>
    <hfield name="field" nrow="5" ncol="5" size="2 2 1 .1"/></asset>
    <worldbody><geom name="ice" )" +
                    ice + R"(/>
      <body pos="0 0 .01" euler="0 0 .6">
        <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint type="slide"/>
        <geom name="blade" type="capsule" size=".01 .2" zaxis="1 0 0" mass="1"/></body></worldbody>
    <contact><pair )" +
                    pair + "/></contact>");
}

// With friction 0.05 along it, a pull of 0.15 of the weight gives 0.1 g. Across, 0.2 of it holds.
TEST(Skate, GlidesAlongItsBladeOnAnyGround) {
  for (const char* ice :
       {R"(type="plane" size="0 0 1")", R"(type="box" size="2 2 .05" pos="0 0 -.05")",
        R"(type="mesh" mesh="slab" pos="0 0 -.05")", R"(type="hfield" hfield="field")",
        R"(type="cylinder" size="2 .05" pos="0 0 -.05")", R"(size="50" pos="0 0 -50")",
        R"(type="ellipsoid" size="9 9 .5" pos="0 0 -.5")",
        R"(type="capsule" size="50 1" pos="0 0 -50" zaxis="0 1 0")"}) {
    for (const std::string geoms :
         {R"(geom1="ice" geom2="blade")", R"(geom1="blade" geom2="ice")"}) {
      for (const char* option : {R"(cone="pyramidal")", R"(cone="elliptic")"}) {
        const Simulation sim = skate(ice, geoms + R"( friction=".05 1")", option);
        sim.runFor(0.1);
        sim.data->qfrc_applied[0] = 0.15 * 9.81;
        sim.runFor(0.4);
        EXPECT_TRUE(near(sim.data->qvel, {0.04 * 9.81, 0}, 0.02)) << ice << option;

        mj_resetData(sim.model, sim.data);
        sim.data->qfrc_applied[1] = 0.2 * 9.81;
        sim.runFor(0.4);
        EXPECT_TRUE(near(sim.data->qvel, {0, 0}, 0.02)) << ice << option;
      }
    }
  }
}

TEST(Skate, EvenFrictionKeepsTheFrameOfMuJoCo) {
  const auto tangent = [](const std::string& friction, const std::string& option) {
    const Simulation sim = skate(R"(type="box" size="2 2 .05" pos="0 0 -.049")",
                                 R"(geom1="ice" geom2="blade" )" + friction, option);
    return std::abs(sim.data->contact[0].frame[3]);
  };
  EXPECT_NEAR(tangent(R"(friction="1 1")", ""), 0, 1e-12);
  EXPECT_NEAR(tangent(R"(friction=".1 1")", R"(compat="4.2")"), 0, 1e-12);
  EXPECT_NEAR(tangent(R"(friction=".1 1")", ""), std::cos(0.6), 1e-12);
  EXPECT_NEAR(tangent(R"(condim="6" friction="1 1 .1 .1 .2")", ""), std::cos(0.6), 1e-12);
}

}  // namespace
