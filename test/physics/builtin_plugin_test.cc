// The cable, the PID controller and the touch grid, against closed forms.
#include "test/simulation.h"

namespace {

using testing::HasSubstr;

std::string cable(const std::string& attributes, const std::string& geom) {
  return R"(<extension><plugin plugin="mujoco.elasticity.cable"/></extension>
    <option gravity="0 0 0"/>
    <worldbody><composite type="cable" )" +
         attributes + R"(>
      <plugin plugin="mujoco.elasticity.cable">
        <config key="twist" value="0.7e6"/><config key="bend" value="2e6"/>
      </plugin>
      <joint kind="main" damping="1"/><geom )" +
         geom + "/></composite></worldbody>";
}

// A moment M at the tip turns it by M L / (E I) in bending, and M L / (G J) in twist. L runs
// between the middles of the end segments.
TEST(Cable, TipMomentTurnsItAsBeamTheorySays) {
  const double second_moment = mjPI / 4 * std::pow(0.02, 4), length = 0.45, moment = 0.1;
  for (int axis : {0, 1}) {
    Simulation sim(cable(R"(curve="s" count="11" size="0.5" initial="none")",
                         R"(type="capsule" size="0.02")"));
    const int tip = sim.id(mjOBJ_BODY, "B_last");
    sim.data->xfrc_applied[6 * tip + 3 + axis] = moment;
    sim.runFor(10);
    const double rigidity = axis == 0 ? 0.7e6 * 2 * second_moment : 2e6 * second_moment;
    EXPECT_NEAR(2 * std::asin(sim.data->xquat[4 * tip + 1 + axis]), moment * length / rigidity,
                1e-4);
  }
}

TEST(Cable, FollowsItsCurveWithoutStress) {
  Simulation sim(cable(
      R"xml(curve="cos(s) sin(s) s" count="13" size="0.3 0.2 1" offset="1 0 0" initial="free")xml",
      R"(type="box" size="1 0.01 0.002")"));
  EXPECT_EQ(sim.model->nv, 6 + 3 * 11);
  EXPECT_EQ(sim.model->nexclude, 11);
  EXPECT_EQ(sim.model->nskin, 1);
  EXPECT_TRUE(near(sim.data->site_xpos, {1.2, 0, 0, 0.8, 0, 0.3}, 1e-6));
  EXPECT_LT(vectorAt(sim.data->qfrc_passive, sim.model->nv).norm(), 1e-12);
}

TEST(Cable, BadShapesNameTheirFault) {
  const std::string capsule = R"(type="capsule" size="0.01")";
  EXPECT_THAT(errorOf(cable(R"(curve="s")", capsule)), HasSubstr("at least two vertices"));
  EXPECT_THAT(errorOf(cable(R"(count="3")", capsule)), HasSubstr("coincide"));
  EXPECT_THAT(errorOf(cable(R"(curve="s" count="3")", R"(size="1")")),
              HasSubstr("a capsule, a cylinder or a box"));
}

std::string lift(const std::string& config, int activations) {
  return R"(<extension><plugin plugin="mujoco.pid"/></extension>
    <worldbody><body><joint name="z" type="slide"/><geom size="0.1" mass="1"/></body></worldbody>
    <actuator><plugin joint="z" plugin="mujoco.pid" actdim=")" +
         std::to_string(activations) + R"(">
      <config key="kp" value="100"/><config key="kd" value="20"/>)" +
         config + "</plugin></actuator>";
}

TEST(PidPlugin, IntegralRemovesTheSagUpToItsLimit) {
  const auto sag = [](const std::string& config, int activations) {
    Simulation sim(lift(config, activations));
    sim.runFor(10);
    return -sim.data->qpos[0];
  };
  const std::string integral = R"(<config key="ki" value="200"/>)";
  EXPECT_NEAR(sag("", 0), kGravity / 100, 1e-6);
  EXPECT_NEAR(sag(integral, 1), 0, 1e-6);
  EXPECT_NEAR(sag(integral + R"(<config key="imax" value="4"/>)", 1), (kGravity - 4) / 100, 1e-6);
  EXPECT_THAT(errorOf(lift(integral, 0)), HasSubstr("needs actdim=\"1\""));
  EXPECT_THAT(errorOf(lift(R"(<config key="ki" value="much"/>)", 1)),
              HasSubstr("'ki' must be 1 number"));
}

TEST(PidPlugin, SetpointMovesAtTheSlewRate) {
  Simulation sim(lift(R"(<config key="slewmax" value="0.5"/>)", 1));
  mj_step(sim.model, sim.data);
  sim.data->ctrl[0] = 1;
  for (int i = 0; i < 200; i++) mj_step(sim.model, sim.data);
  EXPECT_NEAR(sim.data->act[0], 0.5 * 0.4, 1e-12);
}

TEST(TouchGrid, EachFootOfABoxFillsItsOwnCell) {
  Simulation sim(R"(
    <extension><plugin plugin="mujoco.sensor.touch_grid"/></extension>
    <worldbody><geom type="plane" size="0 0 1"/>
      <body pos="0 0 0.1"><freejoint/><geom type="box" size="0.1 0.1 0.1" mass="4"/><site name="eye"/></body>
    </worldbody>
    <sensor><plugin plugin="mujoco.sensor.touch_grid" objtype="site" objname="eye">
      <config key="size" value="3 2"/><config key="fov" value="60 60"/>
    </plugin></sensor>)");
  sim.runFor(1);
  ASSERT_EQ(sim.model->nsensordata, 6);
  EXPECT_TRUE(near(sim.data->sensordata, {kGravity, 0, kGravity, kGravity, 0, kGravity}, 1e-4));
}

}  // namespace
