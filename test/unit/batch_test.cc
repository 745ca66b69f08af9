// The C functions of a batch. test/batch has the physics.
#include <gtest/gtest.h>

#include "test/simulation.h"

namespace {

constexpr const char* kBall = R"(
  <worldbody><body><joint name="drop" type="slide"/><geom size="0.1" mass="2"/></body></worldbody>
  <actuator><motor joint="drop"/></actuator>
  <keyframe><key qpos="5"/></keyframe>
)";

class Batch : public testing::Test {
 protected:
  void TearDown() override { mjb_deleteBatch(batch); }
  double& part(int component, long world) {
    return mjb_stateComponent(batch, component, nullptr)[world * mjb_nstate(batch)];
  }

  Simulation sim{kBall};
  mjBatch* batch = mjb_makeBatch(sim.model, 3, nullptr, nullptr, 0);
};

TEST_F(Batch, AGradientLeavesTheStatesAsTheyAre) {
  // The loss is the second world's speed after two steps:  v = v0 + h (u1 + u2) / m + 2 h g
  const int world = 1;
  const double control[] = {3, 5};
  const double by_state[] = {0, 0, 0, 0, 0, 1};
  double by_first_state[3], by_control[2], by_gravity[3];
  const mjBatchFieldGradient field{"opt.gravity", by_gravity};
  const mjBatchGradient gradient{by_state, nullptr, by_first_state, by_control, &field, 1};
  ASSERT_EQ(mjb_gradient(batch, &world, 1, 2, control, mjSTATE_CTRL, &gradient), 0);
  const double h = sim.model->opt.timestep;
  EXPECT_TRUE(near(by_first_state, {0, 0, 1}));
  EXPECT_TRUE(near(by_control, {h / 2, h / 2}));
  EXPECT_TRUE(near(by_gravity, {0, 0, 2 * h}));
  EXPECT_EQ(part(mjSTATE_TIME, world), 0);
}

TEST_F(Batch, EachWorldFallsUnderItsOwnGravity) {
  int size = 0, element = 0;
  auto* gravity = static_cast<double*>(mjb_expand(batch, "opt.gravity", &size, &element));
  ASSERT_EQ(size * element, 24);
  for (int world = 0; world < 3; world++) gravity[3 * world + 2] = -world;
  const auto* qacc = static_cast<const double*>(mjb_output(batch, "qacc", nullptr, nullptr));

  EXPECT_EQ(mjb_step(batch, nullptr, 0, 500, mjSTAGE_NONE), 0);
  for (int world = 0; world < 3; world++) {
    EXPECT_NEAR(part(mjSTATE_QVEL, world), -world, 1e-12);
    EXPECT_NEAR(qacc[world], -world, 1e-12);
  }
  EXPECT_GT(mjb_nlane(batch), 1);
  EXPECT_EQ(mjb_perWorld(batch, mjBATCH_FORCES), nullptr);

  const mjtBool mask[3] = {false, false, true};
  mjb_resetMask(batch, mask, 0, mjSTAGE_NONE);
  EXPECT_EQ(part(mjSTATE_QPOS, 2), 5);
  EXPECT_LT(part(mjSTATE_QPOS, 1), 0);
}

TEST_F(Batch, PicturesShowTheListedWorlds) {
  part(mjSTATE_QPOS, 2) = 0.5;
  mjvCamera above;
  mjv_defaultCamera(&above);
  above.distance = 2;
  above.elevation = -90;
  const int ids[2] = {2, 0};
  float depth[2][3][5];
  int labels[2][3][5][2];
  const mjBatchPictures pictures{
      .height = 3, .width = 5, .depth = &depth[0][0][0], .segmentation = &labels[0][0][0][0]};

  EXPECT_EQ(mjb_render(batch, ids, 2, &above, &pictures), 0);
  EXPECT_NEAR(depth[0][1][2], 1.4, 1e-5);
  EXPECT_NEAR(depth[1][1][2], 1.9, 1e-5);
  EXPECT_EQ(labels[1][1][2][1], mjOBJ_GEOM);
  EXPECT_EQ(labels[1][0][0][1], -1);
}

TEST_F(Batch, ARolloutRecordsEachStepOfTheListedWorlds) {
  const int ids[2] = {2, 0};
  const double control[2][2] = {{19.62, 19.62}, {0, 19.62}};
  double velocity[2][2];
  const mjBatchRecord record{"qvel", 0, velocity};
  EXPECT_EQ(mjb_rollout(batch, ids, 2, 2, control[0], mjSTATE_CTRL, &record, 1), 0);
  EXPECT_NEAR(velocity[0][1], 0, 1e-15);
  EXPECT_NEAR(velocity[1][1], -9.81 * 0.002, 1e-15);
  EXPECT_EQ(part(mjSTATE_TIME, 1), 0);
}

TEST_F(Batch, WorldsCanBeVisitedAndCopiedOut) {
  const auto lift = [](const mjModel*, mjData* d, int world, void*) { d->qpos[0] = world; };
  mjb_apply(batch, nullptr, 0, lift, nullptr, true);
  static_cast<double*>(mjb_expand(batch, "body_mass", nullptr, nullptr))[5] = 7;
  EXPECT_EQ(mjb_expanded(batch, "body_subtreemass", nullptr, nullptr), nullptr);
  mjb_setConst(batch, nullptr, 0);

  mjb_getModel(batch, 2, sim.model);
  mjb_getData(batch, 2, sim.data);
  EXPECT_EQ(sim.model->body_subtreemass[0], 7);
  EXPECT_EQ(sim.data->qpos[0], 2);
  EXPECT_EQ(mjb_model(batch)->body_mass[1], 2);
}

TEST_F(Batch, AnErrorInAVisitIsThatWorldsAlone) {
  const auto visit = [](const mjModel* m, mjData* d, int world, void*) {
    d->qpos[0] = 3;
    double jacobian[3];
    mj_jacBody(m, d, jacobian, nullptr, world);  // there is no body 2
  };
  EXPECT_EQ(mjb_apply(batch, nullptr, 0, visit, nullptr, true), 1);
  EXPECT_STREQ(mjb_error(batch, 2), "there is no body with id 2: the count is 2");
  EXPECT_EQ(part(mjSTATE_QPOS, 1), 3);
  EXPECT_EQ(part(mjSTATE_QPOS, 2), 0);
}

TEST(BatchContacts, EachBallRestsOnItsOwnWeight) {
  const Simulation sim(R"(<worldbody>
    <geom type="plane" size="0 0 1"/>
    <body pos="0 0 0.1"><joint type="slide"/><geom size="0.1" mass="2"/></body>
  </worldbody>)");
  mjBatch* batch = mjb_makeBatch(sim.model, 2, nullptr, nullptr, 0);
  static_cast<double*>(mjb_expand(batch, "opt.gravity", nullptr, nullptr))[3 + 2] = 1;
  int size = 0;
  const auto* force = static_cast<double*>(mjb_contactOutput(batch, "force", 2, &size, nullptr));
  const auto* geom = static_cast<int*>(mjb_contactOutput(batch, "geom", 2, nullptr, nullptr));
  const auto* ncon = static_cast<int*>(mjb_output(batch, "ncon", nullptr, nullptr));

  mjb_step(batch, nullptr, 0, 500, mjSTAGE_NONE);

  EXPECT_EQ(size, 12);
  EXPECT_EQ(std::vector(ncon, ncon + 2), std::vector({1, 0}));
  EXPECT_EQ(std::vector(geom, geom + 8), std::vector({0, 1, -1, -1, -1, -1, -1, -1}));
  EXPECT_NEAR(force[0], 2 * 9.81, 1e-6);
  EXPECT_EQ(force[size], 0);
  EXPECT_EQ(mjb_contactOutput(batch, "solref", 2, nullptr, nullptr), nullptr);
  mjb_deleteBatch(batch);
}

TEST_F(Batch, BadRequestsAreRefused) {
  char error[100];
  EXPECT_EQ(mjb_makeBatch(sim.model, 0, nullptr, error, sizeof error), nullptr);
  EXPECT_STREQ(error, "a batch needs at least one world, not 0");
  EXPECT_EQ(mjb_output(batch, "efc_force", nullptr, nullptr), nullptr);
  EXPECT_EQ(mjb_output(batch, "qpos", nullptr, nullptr), nullptr);
  EXPECT_EQ(mjb_expand(batch, "nq", nullptr, nullptr), nullptr);
}

}  // namespace
