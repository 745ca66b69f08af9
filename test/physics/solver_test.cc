#include "test/simulation.h"

namespace {

// Every kind of row, in three islands.
constexpr const char* kEveryRow = R"(
  <option iterations="20000" tolerance="1e-16"/>
  <worldbody><geom type="plane" size="0 0 1" condim="1"/>
    <body pos="0 0 0.095"><freejoint/><geom type="box" size="0.2 0.2 0.1"/></body>
    <body name="ball" pos="0 0 0.29"><freejoint/><geom size="0.1" condim="6" friction="0.5 0.02 0.01"/></body>
    <body name="egg" pos="0.3 0 0.09"><freejoint/><geom type="ellipsoid" size="0.11 0.08 0.1" condim="4"/></body>
    <body pos="2 0 0.09"><freejoint/><geom size="0.1" condim="1"/></body>
    <body name="link" pos="0 2 1"><joint name="a" axis="0 1 0" range="5 60" frictionloss="0.2"/><geom size="0.1" pos="0.2 0 0"/>
      <body pos="0.4 0 0"><joint name="b" axis="0 1 0"/><geom size="0.05" pos="0.1 0 0"/>
        <body name="end" pos="0.2 0 0"><joint type="ball" range="0 0.1"/><geom size="0.05" pos="0.1 0 0"/></body></body></body>
    <body name="load" pos="0.9 2 1"><freejoint/><geom size="0.05"/></body>
  </worldbody>
  <tendon><fixed name="t" range="0.1 1" frictionloss="0.1"><joint joint="a" coef="1"/><joint joint="b" coef="1"/></fixed></tendon>
  <equality><connect body1="ball" body2="egg" anchor="0 0 0"/><weld body1="end" body2="load"/>
    <joint joint1="b" joint2="a" polycoef="0 0.5 0.2"/><tendon tendon1="t" solref="0.2 1"/></equality>)";

class Solver : public testing::TestWithParam<std::tuple<mjtCone, mjtJacobian>> {
 protected:
  Solver() {
    std::tie(sim.model->opt.cone, sim.model->opt.jacobian) = GetParam();
    sim.shake(0.002, 0.3);
  }

  Vector solveWith(mjtSolver solver) const {
    sim.model->opt.solver = solver;
    sim.forward();
    return sim.qacc();
  }

  const Simulation sim{kEveryRow};
};
INSTANTIATE_TEST_SUITE_P(SolverCases, Solver,
                         testing::Combine(testing::Values(mjCONE_PYRAMIDAL, mjCONE_ELLIPTIC),
                                          testing::Values(mjJAC_DENSE, mjJAC_SPARSE)));

TEST_P(Solver, AllThreeFindTheSameOptimum) {
  const Vector newton = solveWith(mjSOL_NEWTON);
  ASSERT_EQ(sim.data->nisland, 3);
  ASSERT_GT(sim.data->ne * sim.data->nf * sim.data->nl * sim.data->ncon, 0);
  EXPECT_TRUE(near(solveWith(mjSOL_CG), newton, 1e-4 * newton.norm()));
  EXPECT_TRUE(near(solveWith(mjSOL_PGS), newton, 1e-4 * newton.norm()));
}

TEST_P(Solver, InverseDynamicsRecoversTheAppliedForce) {
  auto applied = vectorAt(sim.data->qfrc_applied, sim.model->nv);
  applied.setLinSpaced(-2, 2);
  sim.forward();
  const Vector forces = vectorAt(sim.data->efc_force, sim.data->nefc);
  mj_inverse(sim.model, sim.data);
  EXPECT_TRUE(near(vectorAt(sim.data->qfrc_inverse, sim.model->nv), applied, 1e-6));
  EXPECT_TRUE(near(vectorAt(sim.data->efc_force, sim.data->nefc), forces, 1e-6));
}

TEST_P(Solver, IslandsChangeOnlyTheWork) {
  const Vector apart = solveWith(mjSOL_NEWTON);
  EXPECT_LT(sim.data->solver_niter[1], sim.data->solver_niter[0]);
  sim.model->opt.disableflags |= mjDSBL_ISLAND;
  EXPECT_TRUE(near(solveWith(mjSOL_NEWTON), apart, 1e-7 * apart.norm()));
  EXPECT_EQ(sim.data->nisland, 0);
}

TEST_P(Solver, AWarmStartAtTheAnswerNeedsNoIteration) {
  vectorAt(sim.data->qacc_warmstart, sim.model->nv) = solveWith(mjSOL_NEWTON);
  sim.model->opt.tolerance = 1e-8;
  sim.forward();
  EXPECT_THAT(sim.data->solver_niter, testing::Each(0));
}

// One island of many trees takes the sparse, reordered factorization, and the sparse dual matrix.
TEST(LargeIsland, IsSolvedAsExactlyAsASmallOne) {
  const Simulation sim(R"(<option tolerance="1e-13" iterations="5000"/>
    <worldbody><geom type="plane" size="0 0 1"/>
      <replicate count="3" offset="0 0 0.199"><replicate count="4" offset="0 0.199 0"><replicate count="4" offset="0.199 0 0">
        <body pos="0 0 0.099"><freejoint/><geom size="0.1"/></body></replicate></replicate></replicate></worldbody>)");
  sim.shake(1e-4, 0.01);
  ASSERT_EQ(sim.data->nisland, 1);
  ASSERT_GT(sim.data->nefc, 400);
  const Vector newton = sim.qacc();
  mj_compareFwdInv(sim.model, sim.data);
  EXPECT_LT(sim.data->solver_fwdinv[1], 1e-6);
  sim.model->opt.solver = mjSOL_PGS;
  sim.forward();
  EXPECT_TRUE(near(sim.qacc(), newton, 1e-2));
}

// A body that only turns about its center of mass has rows with no softness, whose sum is noise.
TEST(LineSearch, EndsWhenRoundingSwallowsItsSteps) {
  const Simulation sim(R"(<worldbody><body><joint/><geom size="0.1"/></body>
    <geom type="box" size="0.1 0.2 0.1" pos="0.07 0.03 0.05" euler="10 20 30"/></worldbody>)");
  constexpr int kSteps = 100;
  int evaluations = 0;
  for (int step = 0; step < kSteps; step++) {
    mj_step(sim.model, sim.data);
    ASSERT_EQ(sim.data->ncon, 1);
    for (int i = 0; i < sim.data->solver_niter[0]; i++) evaluations += sim.data->solver[i].neval;
  }
  EXPECT_LT(evaluations, kSteps * sim.model->opt.ls_iterations);
  EXPECT_NEAR(sim.qvel()[0], 0, 1e-9);
}

// A limit is a spring: at rest it gives by g (1 - d) / d * (time constant)^2 * d.
TEST(Limit, GivesAsItsSoftnessSays) {
  const Simulation sim(R"(<worldbody><body>
    <joint type="slide" range="0 1" solreflimit="0.03 1" solimplimit="0.8 0.8 0.001"/><geom size="0.1"/></body></worldbody>)");
  sim.runFor(2);
  EXPECT_NEAR(sim.qpos()[0], -kGravity * 0.2 * 0.03 * 0.03, 1e-9);
}

}  // namespace
