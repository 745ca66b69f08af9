// Different routes to the same quantity must agree.
#include "test/simulation.h"

namespace {

constexpr const char* kMechanism = R"(
  <option density="30" viscosity="0.2" wind="1 0 0"/>
  <default><geom type="capsule" size="0.03" fromto="0 0 0 0.2 0.03 0" contype="0"/><joint damping="0.1 0.2"/></default>
  <worldbody>
    <site name="hook" pos="0 0.3 0.4"/><site name="rail" pos="1 1 0" zaxis="1 1 0"/>
    <body name="base"><freejoint/><geom/><site name="base" pos="0 0 -0.3"/>
      <geom name="drum" type="cylinder" size="0.15" fromto="0.2 -0.3 0 0.2 0.3 0"/><site name="over" pos="0.2 0 0.3"/>
      <body pos="0.2 0 0"><joint type="ball" pos="0 0.02 0"/><geom/>
        <body name="tip" pos="0.2 0 0"><joint name="hinge" axis="0 1 0"/><joint type="slide"/>
          <geom fluidshape="ellipsoid"/><site name="tip" pos="0.1 0 0"/></body></body>
      <body pos="0 0.2 0"><joint/><geom/></body></body>
    <body name="lone" pos="0 0 1"><freejoint/><geom type="box" size="0.05 0.1"/></body>
  </worldbody>
  <tendon>
    <spatial name="wrapped" damping="0.5"><site site="base"/><geom geom="drum" sidesite="over"/><site site="tip"/>
      <pulley divisor="2"/><site site="hook"/><site site="tip"/></spatial>
  </tendon>
  <actuator>
    <position joint="hinge" kp="2" kv="0.3"/><muscle tendon="wrapped" lengthrange="0.4 1" force="3"/>
    <motor cranksite="tip" slidersite="rail" cranklength="3"/>
  </actuator>)";

class Mechanism : public testing::Test {
 protected:
  Mechanism() {
    sim.data->act[0] = 0.6;
    sim.shake(0.3, 1);
  }

  // Central differences of a vector by each velocity or, in the tangent space, each position.
  Matrix differences(bool by_position, const std::function<Vector()>& read) const {
    const Vector qpos = sim.qpos(), qvel = sim.qvel();
    Matrix result(read().size(), m->nv);
    for (int i = 0; i < m->nv; i++) {
      const auto at = [&](double step) {
        const Vector direction = Vector::Unit(m->nv, i);
        sim.qpos() = qpos;
        sim.qvel() = qvel + (by_position ? 0 : step) * direction;
        if (by_position) mj_integratePos(m, d->qpos, direction.data(), step);
        sim.forward();
        return read();
      };
      result.col(i) = (at(1e-6) - at(-1e-6)) / 2e-6;
    }
    sim.qpos() = qpos;
    sim.qvel() = qvel;
    sim.forward();
    return result;
  }

  Matrix dense(long rows, const double* values, const int* sizes, const int* starts,
               const int* columns) const {
    Matrix matrix = Matrix::Zero(rows, m->nv);
    for (int r = 0; r < rows; r++) {
      for (int k = starts[r]; k < starts[r] + sizes[r]; k++) matrix(r, columns[k]) = values[k];
    }
    return matrix;
  }

  const Simulation sim{kMechanism};
  mjModel* m = sim.model;
  mjData* d = sim.data;
};

TEST_F(Mechanism, CompositeInertiaEqualsNewtonEuler) {
  Matrix inertia(m->nv, m->nv), columns(m->nv, m->nv);
  mj_fullM(m, d, inertia.data());
  for (int i = 0; i < m->nv; i++) {
    sim.qacc() = Vector::Unit(m->nv, i);
    mj_rne(m, d, 1, columns.row(i).data());
    columns.row(i) -= vectorAt(d->qfrc_bias, m->nv);
  }
  EXPECT_TRUE(near(columns, inertia, 1e-12));
  mj_solveM(m, d, columns.data(), inertia.data(), static_cast<int>(m->nv));
  EXPECT_TRUE(near(columns, Matrix::Identity(m->nv, m->nv), 1e-9));
}

TEST_F(Mechanism, JacobiansAreDerivativesOfPositions) {
  const int site = sim.id(mjOBJ_SITE, "tip"), body = sim.id(mjOBJ_BODY, "base");
  Matrix jacobian(3, m->nv);
  mj_jacSite(m, d, jacobian.data(), nullptr, site);
  EXPECT_TRUE(near(jacobian,
                   differences(true, [&] { return vectorAt(d->site_xpos + 3 * site, 3); }), 1e-8));
  mj_jacSubtreeCom(m, d, jacobian.data(), body);
  EXPECT_TRUE(near(
      jacobian, differences(true, [&] { return vectorAt(d->subtree_com + 3 * body, 3); }), 1e-8));
}

TEST_F(Mechanism, MomentArmsAreDerivativesOfLengths) {
  ASSERT_EQ(d->ten_wrapnum[0], 7);  // it does wrap
  const Matrix moments =
      dense(m->nout, d->actuator_moment, d->moment_rownnz, d->moment_rowadr, d->moment_colind);
  EXPECT_TRUE(near(moments,
                   differences(true, [&] { return vectorAt(d->actuator_length, m->nout); }), 1e-8));
}

TEST_F(Mechanism, JacobianRateIsItsTimeDerivative) {
  const int site = sim.id(mjOBJ_SITE, "tip");
  Matrix rate(6, m->nv), before(6, m->nv), after(6, m->nv);
  mj_jacDot(m, d, rate.data(), rate.row(3).data(), d->site_xpos + 3 * site, m->site_bodyid[site]);
  for (const auto& [jacobian, step] : {std::pair(&before, -1e-6), std::pair(&after, 2e-6)}) {
    mj_integratePos(m, d->qpos, d->qvel, step);
    sim.forward();
    mj_jacSite(m, d, jacobian->data(), jacobian->row(3).data(), site);
  }
  EXPECT_TRUE(near(rate, (after - before) / 2e-6, 1e-8));
}

TEST_F(Mechanism, ImplicitIntegratorHasTheExactVelocityDerivative) {
  m->opt.integrator = mjINT_IMPLICIT;
  const Matrix expected = differences(false, [&] { return vectorAt(d->qfrc_smooth, m->nv); });
  mj_implicit(m, d);
  EXPECT_TRUE(near(dense(m->nv, d->qDeriv, m->D_rownnz, m->D_rowadr, m->D_colind), expected, 1e-7));
}

TEST_F(Mechanism, DiscreteInverseUndoesEachOneStepIntegrator) {
  m->opt.enableflags |= mjENBL_INVDISCRETE;
  vectorAt(d->qfrc_applied, m->nv).setLinSpaced(-1, 1);
  const Vector qpos = sim.qpos(), qvel = sim.qvel();
  for (mjtIntegrator integrator : {mjINT_EULER, mjINT_IMPLICIT, mjINT_IMPLICITFAST}) {
    m->opt.integrator = integrator;
    d->act[0] = 0.6;
    mj_step(m, d);
    sim.qacc() = (sim.qvel() - qvel) / m->opt.timestep;
    sim.qpos() = qpos;
    sim.qvel() = qvel;
    d->act[0] = 0.6;
    mj_inverse(m, d);
    EXPECT_TRUE(near(vectorAt(d->qfrc_inverse, m->nv),
                     vectorAt(d->qfrc_applied, m->nv) + vectorAt(d->qfrc_actuator, m->nv), 1e-9));
  }
}

// A root with two long branches, of hinges, slides and balls, between two lone bodies.
std::string deepTree(const std::string& rest) {
  const char* joints[] = {"<joint axis='0 1 0'/>", "<joint type='ball'/>", "<joint type='slide'/>"};
  std::string branch;
  for (int i = 0; i < 60; i++) branch.append("<body pos='0.1 0 0'><geom/>").append(joints[i % 3]);
  for (int i = 0; i < 60; i++) branch += "</body>";
  const std::string lone = "<body><freejoint/><geom/></body>";
  return "<default><geom size='0.04' pos='0.05 0 0' contype='0'/>"
         "<joint damping='0.3' armature='0.001'/></default><worldbody>" +
         lone + "<body><joint name='a'/><joint name='b' axis='1 0 0'/><geom/>" + branch + branch +
         "</body>" + lone + "</worldbody>" + rest;
}

TEST(DeepTree, ItsFactorInvertsItsInertia) {
  const std::string coupling = R"(<tendon><fixed armature="5">
    <joint joint="a" coef="1"/><joint joint="b" coef="2"/></fixed></tendon>)";
  for (const std::string& rest : {std::string(), coupling}) {
    const Simulation sim(deepTree(rest));
    sim.shake(0.3, 1);
    sim.forward();
    const Vector given = Vector::LinSpaced(sim.model->nv, -1, 1);
    Vector force = given, found = given;
    mj_mulM(sim.model, sim.data, force.data(), given.data());
    mj_solveM(sim.model, sim.data, found.data(), force.data(), 1);
    EXPECT_TRUE(near(found, given, 1e-6));
  }
}

// (M + h damping) (v' - v) = h f
TEST(DeepTree, TakesItsDampingImplicitly) {
  const Simulation sim(deepTree("<option compat='4.2'/>"));
  const int count = sim.model->nv;
  sim.shake(0.3, 1);
  const Vector before = sim.qvel();
  mj_step(sim.model, sim.data);
  const Vector change = sim.qvel() - before;
  Vector impulse(count);
  mj_mulM(sim.model, sim.data, impulse.data(), change.data());
  const Vector force = impulse / sim.model->opt.timestep +
                       vectorAt(sim.model->dof_damping, count).cwiseProduct(change);
  EXPECT_TRUE(near(force, vectorAt(sim.data->qfrc_smooth, count), 1e-6));
}

// At the optimum, M (qacc - qacc_smooth) = J' f.
TEST(DeepTree, BalancesAFewContactsAndLimitsInAFewIterations) {
  std::string chain;
  for (int i = 0; i < 60; i++) chain += "<body pos='0.1 0 0'><joint type='ball'/><geom/>";
  chain += "<body pos='0.1 0 0'><joint range='1 9'/><geom contype='1'/></body>";
  for (int i = 0; i < 60; i++) chain += "</body>";
  for (const int cone : {mjCONE_PYRAMIDAL, mjCONE_ELLIPTIC}) {
    const Simulation sim(R"(<option compat="4.2" tolerance="1e-14"/>
      <default><geom size="0.04" pos="0.05 0 0" contype="0" conaffinity="0"/></default>
      <worldbody><geom type="plane" size="0 0 1" pos="0 0 -0.03" conaffinity="1"/>)" +
                         chain + "</worldbody>");
    const int count = sim.model->nv;
    sim.model->opt.cone = cone;
    sim.data->qvel[2] = 0.3;
    sim.forward();
    const Vector change = sim.qacc() - vectorAt(sim.data->qacc_smooth, count);
    Vector inertial(count), constraint(count);
    mj_mulM(sim.model, sim.data, inertial.data(), change.data());
    mj_mulJacTVec(sim.model, sim.data, constraint.data(), sim.data->efc_force);
    EXPECT_EQ(sim.data->ncon + sim.data->nl, 2);
    EXPECT_GT(constraint.norm(), 0.1);
    EXPECT_TRUE(near(inertial, constraint, 1e-5));
    EXPECT_LT(sim.data->solver_niter[0], 10);
  }
}

TEST(TendonArmature, KeepsTheEnergyOfASwingingMass) {
  const Simulation sim(R"(<option integrator="RK4"><flag energy="enable"/></option>
    <worldbody><site name="a" pos="0.5 0 0.2"/>
      <body><joint type="ball"/><geom size="0.05" pos="0 0 -0.3"/><site name="b" pos="0 0 -0.3"/></body></worldbody>
    <tendon><spatial armature="2"><site site="a"/><site site="b"/></spatial></tendon>)");
  sim.shake(0.5, 3);
  const double start = sim.data->energy[0] + sim.data->energy[1];
  sim.runFor(2);
  sim.forward();
  EXPECT_NEAR(sim.data->energy[0] + sim.data->energy[1], start, 1e-7);
}

// With a hard constraint and no stabilization, the residual's acceleration must vanish.
TEST(Weld, AccountsForTheTurningOfItsJacobian) {
  const Simulation sim(R"(<option gravity="0 0 0" integrator="RK4"/>
    <default><geom type="box" size="0.1 0.2 0.3" contype="0"/></default>
    <worldbody><body name="a"><freejoint/><geom/></body><body name="b" pos="1 0 0"><freejoint/><geom/></body></worldbody>
    <equality><weld body1="a" body2="b" solref="0 0" solimp="0.9999 0.9999 0.001"/></equality>
    <keyframe><key qvel="0 0 0 1 2 3  0 3 -2 1 2 3"/></keyframe>)");
  sim.runFor(0.5);
  EXPECT_LT(vectorAt(sim.data->efc_pos, 6).norm(), 1e-3);
}

}  // namespace
