// The contract of the C API: state, copies, stages, hooks, warnings and errors.
#include <malloc.h>

#include <csetjmp>

#include "test/simulation.h"

namespace {

using testing::HasSubstr;

class Api : public testing::Test {
 protected:
  Api() {
    sim.shake(0.05, 1);
    sim.runFor(0.6);
  }
  ~Api() override {
    mj_resetCallbacks();
    mju_user_error = mju_user_warning = nullptr;
  }

  static void remember(const char* text) { message = text; }
  static inline std::string message;

  const Simulation sim = Simulation::ofModel("humanoid/humanoid.xml");
  mjModel* m = sim.model;
  mjData* d = sim.data;
};

TEST_F(Api, ACopyAndARestoredStateContinueBitForBit) {
  const Simulation copy(sim), restored = Simulation::ofModel("humanoid/humanoid.xml");
  Vector state(mj_stateSize(m, mjSTATE_INTEGRATION));
  mj_getState(m, d, state.data(), mjSTATE_INTEGRATION);
  mj_setState(restored.model, restored.data, state.data(), mjSTATE_INTEGRATION);
  ASSERT_GT(d->nefc, 0);
  EXPECT_EQ(vectorAt(copy.data->efc_J, d->nJ), vectorAt(d->efc_J, d->nJ));
  for (const Simulation* each : {&sim, &copy, &restored}) each->runFor(1);
  EXPECT_EQ(copy.qpos(), sim.qpos());
  EXPECT_EQ(restored.qpos(), sim.qpos());
}

TEST_F(Api, TheStagesAddUpToAStep) {
  const Simulation halves(sim), stages(sim);
  mj_step(m, d);
  mj_step1(m, halves.data);
  mj_step2(m, halves.data);
  for (auto stage :
       {mj_kinematics, mj_comPos, mj_camlight, mj_tendon, mj_makeM, mj_factorM, mj_collision,
        mj_makeConstraint, mj_island, mj_transmission, mj_projectConstraint, mj_fwdVelocity,
        mj_fwdActuation, mj_fwdAcceleration, mj_fwdConstraint, mj_implicit}) {
    stage(m, stages.data);
  }
  EXPECT_EQ(halves.qvel(), sim.qvel());
  EXPECT_EQ(stages.qvel(), sim.qvel());
}

TEST_F(Api, RowsCanBeBuiltFromKinematicsAlone) {
  mj_resetData(m, d);
  d->qpos[7] = 2;
  for (auto stage : {mj_kinematics, mj_comPos, mj_makeConstraint}) stage(m, d);
  ASSERT_EQ(d->nefc, 1);
  EXPECT_EQ(vectorAt(d->efc_J, m->nv), -Vector::Unit(m->nv, 6));
}

TEST_F(Api, EditsToTheModelTakeEffectAtOnce) {
  sim.forward();
  const int contacts = d->ncon;
  m->geom_friction[0] = 1.7;
  sim.forward();
  EXPECT_EQ(d->contact[0].friction[0], 1.7);
  m->geom_contype[0] = m->geom_conaffinity[0] = 0;
  sim.forward();
  EXPECT_LT(d->ncon, contacts);
  m->geom_contype[0] = 1;
  sim.forward();
  EXPECT_EQ(d->ncon, contacts);
}

TEST_F(Api, SetConstFollowsAChangeOfMass) {
  const double before = m->body_invweight0[2];
  for (long i = 0; i < m->nv; i++) m->dof_armature[i] *= 2;
  mj_setTotalmass(m, 140);
  mj_setConst(m, d);
  EXPECT_NEAR(m->body_subtreemass[0], 140, 1e-9);
  EXPECT_NEAR(m->body_invweight0[2], before / 2, 1e-12);
}

TEST_F(Api, HooksRunInTheirStages) {
  mjcb_control = [](const mjModel*, mjData* data) { data->ctrl[0] = 0.5; };
  mjcb_passive = [](const mjModel*, mjData* data) { data->qfrc_passive[0] += 7; };
  mjcb_contactfilter = [](const mjModel*, mjData*, int, int) { return 1; };
  sim.forward();
  EXPECT_EQ(d->actuator_force[0], 0.5);
  EXPECT_EQ(d->qfrc_passive[0], 7);
  EXPECT_EQ(d->ncon, 0);
}

TEST_F(Api, DivergenceWarnsAndResets) {
  mju_user_warning = remember;
  d->qvel[4] = NAN;
  mj_step(m, d);
  EXPECT_THAT(message, HasSubstr("qvel[4]"));
  EXPECT_EQ(d->warning[mjWARN_BADQVEL].number, 1);
  EXPECT_EQ(d->time, m->opt.timestep);

  d->ctrl[1] = NAN;
  d->ctrl[2] = 1;
  mj_step(m, d);
  EXPECT_EQ(d->warning[mjWARN_BADCTRL].lastinfo, 1);
  EXPECT_EQ(d->actuator_force[2], 0);
}

TEST_F(Api, AnErrorHandlerMayReturnOrJump) {
  mju_user_error = remember;
  EXPECT_EQ(mj_stateSize(m, -1), 0);
  EXPECT_THAT(message, HasSubstr("mjtState"));

  static std::jmp_buf escape;
  mju_user_error = [](const char*) { std::longjmp(escape, 1); };
  if (setjmp(escape) == 0) {
    mj_jacBody(m, d, nullptr, nullptr, 999);
    FAIL() << "the handler was not called";
  }
  EXPECT_EQ(std::uncaught_exceptions(), 0);
  EXPECT_FALSE(std::current_exception());
}

TEST_F(Api, NamesLeadToIdsAndBack) {
  for (int joint = 0; joint < m->njnt; joint++) {
    EXPECT_EQ(mj_name2id(m, mjOBJ_JOINT, mj_id2name(m, mjOBJ_JOINT, joint)), joint);
  }
  EXPECT_EQ(mj_name2id(m, mjOBJ_JOINT, "pelvis"), -1);
  EXPECT_EQ(mj_name2id(m, mjOBJ_MESH, "pelvis"), -1);
  EXPECT_EQ(mj_id2name(m, mjOBJ_JOINT, 999), nullptr);
}

TEST_F(Api, RepeatedStepsTakeNoMoreMemory) {
  const auto replay = [&] {
    mj_resetData(m, d);
    sim.runFor(2);
#if __GLIBC_PREREQ(2, 33)
    return mallinfo2().uordblks;
#else
    return static_cast<size_t>(mallinfo().uordblks);
#endif
  };
  replay();
  const size_t settled = replay();
  EXPECT_EQ(replay(), settled);
}

TEST(Memory, GrowsPastTheFirstGuessWithTheSameResults) {
  const std::string pile =
      R"(<worldbody><geom type="plane" size="0 0 1"/><replicate count="30" offset="0.19 0 0">
    <body pos="0 0 0.09"><freejoint/><geom type="box" size="0.1 0.1 0.1"/></body></replicate></worldbody>)";
  const Simulation tight("<size memory='1K'/>" + pile), roomy("<size memory='50M'/>" + pile);
  tight.runFor(0.02);
  roomy.runFor(0.02);
  EXPECT_GT(tight.data->maxuse_arena, 100'000);
  EXPECT_EQ(tight.qpos(), roomy.qpos());
}

}  // namespace
