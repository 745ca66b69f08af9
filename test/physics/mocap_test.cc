// A mocap body has the velocity of its motion.
#include <cmath>
#include <numbers>

#include "test/simulation.h"

namespace {

constexpr const char* kTray = R"(<worldbody>
  <body mocap="true"><body pos="0 0 -.01"><geom type="box" size="1 1 .01"/></body></body>
  <body pos=".1 0 .02"><freejoint/><geom type="box" size=".03 .03 .02"/></body></worldbody>)";

// From 0 to 1 in the first second.
double eased(double time) { return 0.5 - 0.5 * std::cos(std::numbers::pi * std::min(time, 1.0)); }

// Calls move(time) once in `skip` steps. Gives the top speed of the first body that has joints.
double drive(const Simulation& sim, double seconds, int skip,
             const std::function<void(double)>& move) {
  const double start = sim.data->time;
  double top = 0;
  int steps = 0;
  sim.runFor(seconds, [&] {
    if (++steps % skip == 0) move(sim.data->time - start);
    top = std::max(top, sim.qvel().head(3).norm());
  });
  return top;
}

void turnAboutZ(const Simulation& sim, double angle) {
  sim.data->mocap_quat[0] = std::cos(angle / 2);
  sim.data->mocap_quat[3] = std::sin(angle / 2);
}

// By how many steps lie between two moves.
class MocapMoved : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(OnceIn, MocapMoved, testing::Values(1, 2, 5, 25));

TEST_P(MocapMoved, ATrayCarriesItsBlock) {
  for (const std::string option :
       {"<option/>", R"(<option cone="elliptic" integrator="implicitfast"/>)",
        R"(<option integrator="RK4"/>)", R"(<option integrator="discrete"/>)",
        R"(<option solver="Wide"/>)", R"(<option><flag hard="enable"/></option>)"}) {
    const Simulation sim(option + kTray);
    sim.runFor(0.2);
    const double top = drive(sim, 1.6, GetParam(), [&](double time) {
      sim.data->mocap_pos[0] = 0.24 * eased(time);
      sim.data->mocap_pos[1] = -0.18 * eased(time);
    });
    EXPECT_TRUE(near(sim.data->qpos, {0.34, -0.18, 0.02}, 2e-3)) << option;
    EXPECT_NEAR(top, 0.3 * std::numbers::pi / 2, 0.03) << option;
  }
}

TEST_P(MocapMoved, ATurntableTakesItsBlockRound) {
  for (const std::string option : {"<option/>", R"(<option solver="Wide"/>)"}) {
    const Simulation sim(option + kTray);
    drive(sim, 4.6, GetParam(), [&](double time) { turnAboutZ(sim, 4 * eased(time / 4)); });
    EXPECT_TRUE(near(sim.data->qpos, {0.1 * std::cos(4.0), 0.1 * std::sin(4.0), 0.02}, 4e-3));
    EXPECT_TRUE(near(sim.data->qpos + 3, {std::cos(2.0), 0, 0, std::sin(2.0)}, 0.01)) << option;
  }
}

TEST_P(MocapMoved, ALiftNeitherSwallowsNorThrowsItsBlock) {
  for (const std::string option :
       {"<option/>", R"(<option solver="Wide"/>)", R"(<option><flag hard="enable"/></option>)"}) {
    const Simulation sim(option + kTray);
    sim.runFor(0.2);
    double deepest = 0;  // just before a move
    const double top = drive(sim, 1.3, GetParam(), [&](double time) {
      deepest = std::max(deepest, sim.data->mocap_pos[2] + 0.02 - sim.qpos()[2]);
      sim.data->mocap_pos[2] = 0.1 * eased(time);
    });
    EXPECT_NEAR(top, 0.1 * std::numbers::pi / 2, 0.02) << option;
    EXPECT_LT(deepest, 1e-3) << option;
    EXPECT_NEAR(sim.qpos()[2], 0.12, 5e-4) << option;
  }
}

TEST_P(MocapMoved, APusherGivesAPuckItsOwnSpeed) {
  const Simulation sim(R"(<default><geom condim="1"/></default><worldbody>
    <body mocap="true" pos="-.21 0 0"><geom type="box" size=".05 .1 .1"/></body>
    <body><joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/>
      <joint type="slide"/><geom size=".05"/></body></worldbody><option gravity="0 0 0"/>)");
  drive(sim, 1, GetParam(), [&](double time) { sim.data->mocap_pos[0] = -0.21 + 0.25 * time; });
  // A soft contact gives back a seventh of the speed of an impact.
  EXPECT_GT(sim.qvel()[0], 0.249);
  EXPECT_LT(sim.qvel()[0], 0.25 * 1.2);
}

TEST_P(MocapMoved, FingersLiftWhatTheyHold) {
  const Simulation sim(R"(<default><geom type="box" size=".005 .015 .015" mass=".1"/></default>
    <worldbody><geom type="plane" size="0 0 1"/>
      <body pos="0 0 .025"><freejoint/><geom size=".02 .02 .025" mass=".05"/></body>
      <body mocap="true" pos="0 0 .03">
        <body pos="-.025 0 0"><joint name="a" type="slide" axis="1 0 0" damping="20"/><geom/></body>
        <body pos=".025 0 0"><joint name="b" type="slide" axis="-1 0 0" damping="20"/><geom/></body>
      </body></worldbody>
    <actuator><motor joint="a"/><motor joint="b"/></actuator><keyframe><key ctrl="10 10"/></keyframe>)");
  sim.runFor(0.2);
  drive(sim, 1.3, GetParam(),
        [&](double time) { sim.data->mocap_pos[2] = 0.03 + 0.1 * eased(time); });
  EXPECT_NEAR(sim.qpos()[2], 0.125, 3e-3);
}

TEST_P(MocapMoved, AJumpInTheMiddleOfAMotionAddsNoSpeed) {
  const Simulation sim(kTray);
  const auto move = [&](double) {
    sim.data->mocap_pos[0] = 0.1 * sim.data->time;
    sim.data->mocap_pos[1] = sim.data->time > 1 ? 0.08 : 0;
  };
  drive(sim, 0.5, GetParam(), move);
  const double top = drive(sim, 1, GetParam(), move);
  EXPECT_LT(top, 0.12);
  EXPECT_NEAR(sim.qpos()[1], 0, 1e-4);
}

TEST(Mocap, AJumpMovesNothing) {
  const Simulation sim(kTray);
  sim.runFor(0.1);
  for (const double place : {0.03, -0.5, 0.2}) {
    sim.data->mocap_pos[0] = place;
    sim.runFor(0.05);
    turnAboutZ(sim, 10 * place);
    sim.runFor(0.05, [&] { EXPECT_LT(sim.qvel().head(2).norm(), 1e-6); });
  }
  EXPECT_NEAR(sim.qpos()[0], 0.1, 1e-6);
}

TEST(Mocap, MovesAtUnevenTimesCarryAsFar) {
  for (const double frame : {0.0033, 1 / 60.0}) {
    const Simulation sim(kTray);
    drive(sim, 1.5, 1, [&](double time) {
      sim.data->mocap_pos[0] = 0.3 * eased(frame * std::floor(time / frame));
    });
    EXPECT_NEAR(sim.qpos()[0], 0.4, 0.01) << frame;
  }
}

TEST(Mocap, LoneNudgesCarryGently) {
  const Simulation sim(kTray);
  EXPECT_LT(drive(sim, 2.45, 250, [&](double) { sim.data->mocap_pos[0] += 0.005; }), 0.02);
  EXPECT_NEAR(sim.qpos()[0], 0.12, 2e-4);
}

// As dm_control steps: the pose is set between the two halves.
TEST(Mocap, APoseThatIsSetAfterStep1CountsInTheNextStep) {
  const Simulation whole(kTray), halves(kTray);
  for (int step = 0; step < 200; step++) {
    mj_step(whole.model, whole.data);
    mj_step1(halves.model, halves.data);
    whole.data->mocap_pos[0] = halves.data->mocap_pos[0] = 0.3 * eased(halves.data->time);
    mj_step2(halves.model, halves.data);
  }
  EXPECT_GT(halves.qvel()[0], 0.4);
  EXPECT_TRUE(near(halves.qpos(), whole.qpos(), 0));
}

TEST(Mocap, ACopyGoesOnAsTheOriginalAndInverseDynamicsAgree) {
  const Simulation sim(kTray);
  drive(sim, 0.51, 10, [&](double time) { sim.data->mocap_pos[2] = 0.2 * eased(time); });
  const Simulation copy(kTray);
  std::vector<mjtNum> state(mj_stateSize(sim.model, mjSTATE_INTEGRATION));
  mj_getState(sim.model, sim.data, state.data(), mjSTATE_INTEGRATION);
  mj_setState(copy.model, copy.data, state.data(), mjSTATE_INTEGRATION);
  sim.runFor(0.006);
  copy.runFor(0.006);
  EXPECT_TRUE(near(copy.qvel(), sim.qvel(), 0));
  sim.forward();
  mj_inverse(sim.model, sim.data);
  EXPECT_TRUE(near(sim.data->qfrc_inverse, {0, 0, 0, 0, 0, 0}, 1e-6));
}

TEST(Mocap, UnderCompatItSlidesAway) {
  const Simulation sim(std::string(R"(<option compat="4.2"/>)") + kTray);
  drive(sim, 1, 1, [&](double time) { sim.data->mocap_pos[0] = 0.3 * eased(time); });
  EXPECT_NEAR(sim.qpos()[0], 0.1, 1e-6);
}

}  // namespace
