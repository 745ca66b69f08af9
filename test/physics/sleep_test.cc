// What puts trees to sleep, and what wakes them.
#include "test/simulation.h"

namespace {

// A stack of two, a lone box, and a mocap paddle.
class Sleepers : public testing::Test {
 protected:
  Sleepers() { sim.runFor(1); }

  std::vector<int> awakeAfterAStep() const {
    mj_step(sim.model, sim.data);
    return {sim.data->tree_awake, sim.data->tree_awake + 3};
  }

  const Simulation sim{R"(<option><flag sleep="enable"/></option>
    <default><geom type="box" size="0.1 0.1 0.1" mass="2"/></default>
    <worldbody><geom type="plane" size="0 0 1"/>
      <body name="low" pos="0 0 0.1"><freejoint/><geom/></body>
      <body pos="0 0 0.3"><freejoint/><geom/></body>
      <body name="lone" pos="1 0 0.1"><freejoint/><geom/><site name="skin" type="box" size="0.2 0.2 0.2"/></body>
      <body mocap="true" pos="2 0 0.15"><geom/></body></worldbody>
    <equality><connect body1="low" body2="lone" anchor="0 0 0" active="false"/></equality>
    <sensor><touch site="skin"/></sensor>)"};
  mjData* d = sim.data;
};

using testing::ElementsAre;

TEST_F(Sleepers, StayExactlyStillAndKeepTheirReadings) {
  const Vector before = sim.qpos();
  sim.runFor(1);
  EXPECT_THAT(awakeAfterAStep(), ElementsAre(0, 0, 0));
  EXPECT_EQ(sim.qpos(), before);
  EXPECT_EQ(d->ncon + d->nefc + d->nv_awake, 0);
  // It may still sink at 1 mm/s as it falls asleep, which the contact's damper resists with 0.2 N.
  EXPECT_NEAR(sim.sensors()[0], 2 * kGravity, 0.2);
}

TEST_F(Sleepers, WakeWithTheirIslandWhenMoved) {
  d->qpos[7] += 1e-9;
  EXPECT_THAT(awakeAfterAStep(), ElementsAre(1, 1, 0));
  EXPECT_EQ(d->ncon, 8);
}

TEST_F(Sleepers, WakeWhenPushedOrGivenSpeed) {
  d->xfrc_applied[6 * sim.id(mjOBJ_BODY, "lone")] = -0.0;
  EXPECT_THAT(awakeAfterAStep(), ElementsAre(0, 0, 1));
  d->qvel[0] = 0.1;
  EXPECT_THAT(awakeAfterAStep(), ElementsAre(1, 1, 1));
}

TEST_F(Sleepers, WakeWhenAMocapBodyTouchesThem) {
  d->mocap_pos[0] = 1.199;
  EXPECT_THAT(awakeAfterAStep(), ElementsAre(0, 0, 1));
}

TEST_F(Sleepers, WakeWhenAnEqualityJoinsTwoIslands) {
  d->eq_active[0] = true;
  EXPECT_THAT(awakeAfterAStep(), ElementsAre(1, 1, 1));
  sim.runFor(1);
  EXPECT_THAT(awakeAfterAStep(), ElementsAre(0, 0, 0));
}

TEST_F(Sleepers, MoveOnceStruckAsIfTheyHadBeenAwake) {
  const Simulation sleepless(sim);
  sleepless.model->opt.enableflags = 0;
  for (const Simulation* each : {&sim, &sleepless}) {
    each->data->qvel[12] = -5;
    each->runFor(0.4);
  }
  EXPECT_LT(sim.qpos()[0], -0.05);
  EXPECT_TRUE(near(sim.qpos(), sleepless.qpos(), 1e-3));
}

TEST(Sleep, AKeyframeWakesNoTreeThatItLeavesAlone) {
  const Simulation sim(R"(<option><flag sleep="enable"/></option>
    <worldbody><replicate count="40" euler="3 7 17" offset="1 0 0">
      <body sleep="init"><freejoint/><geom size="0.01"/></body></replicate></worldbody>
    <keyframe><key time="1"/></keyframe>)");
  mj_resetDataKeyframe(sim.model, sim.data, 0);
  mj_step(sim.model, sim.data);
  EXPECT_EQ(sim.data->ntree_awake, 0);
}

TEST(Sleep, FixedGeomsArePlacedAgainByAllButAStep) {
  for (const std::string policy : {"init", "never"}) {
    const Simulation sim(R"(<option><flag sleep="enable"/></option>
      <worldbody><geom size="0.1" pos="1 0 0"/><body pos="2 0 0"><geom size="0.1"/></body>
        <body sleep=")" + policy +
                         R"("><freejoint/><geom size="0.1"/></body></worldbody>)");
    mj_step(sim.model, sim.data);
    EXPECT_TRUE(near(sim.data->geom_xpos, {1, 0, 0, 2, 0, 0}, 0));
    const std::function<void(mjModel*, mjData*)> calls[] = {mj_forward, mj_kinematics, mj_setConst,
                                                            mj_resetData};
    double height = 0;
    for (const auto& call : calls) {
      height++;
      sim.model->geom_pos[2] = sim.model->body_pos[5] = height;
      call(sim.model, sim.data);
      mj_step(sim.model, sim.data);
      EXPECT_TRUE(near(sim.data->geom_xpos, {1, 0, height, 2, 0, height}, 0));
    }
  }
}

TEST(Sleep, ATreeCanStartAsleepUnlessItTouchesOneThatDoesNot) {
  const auto scene = [](const std::string& height) {
    return R"(<option><flag sleep="enable"/></option><worldbody>
      <body name="held" sleep="init"><freejoint/><geom size="0.1"/></body>
      <body pos="0 0 )" +
           height + R"("><freejoint/><geom size="0.1"/></body></worldbody>)";
  };
  const Simulation sim(scene("-1"));
  sim.runFor(0.5);
  EXPECT_EQ(sim.qpos()[2], 0);

  const Simulation touching(scene("0.15"));
  touching.runFor(0.5);
  EXPECT_LT(touching.qpos()[2], -1);
}

}  // namespace
