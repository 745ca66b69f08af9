// The mjd_ functions, against linear systems and plain differences.
#include "test/simulation.h"

namespace {

// 2 x'' = -8 x - 3 x' + 5 act + 4 ctrl[1], and act' = (ctrl[0] - act) / 0.5.
constexpr const char* kOscillator = R"(
  <option timestep="0.1"><flag eulerdamp="disable"/></option>
  <worldbody><body>
    <joint name="x" type="slide" axis="1 0 0" stiffness="8" damping="3"/><geom size="1" mass="2"/>
  </body></worldbody>
  <actuator>
    <general joint="x" dyntype="filter" dynprm="0.5" gainprm="5"/>
    <motor name="motor" joint="x" gear="4" ctrlrange="-1 1"/>
  </actuator>
  <sensor><jointpos joint="x"/><jointvel joint="x"/><actuatorfrc actuator="motor"/></sensor>)";

constexpr const char* kBallOnFloor = R"(
  <option integrator="implicit" tolerance="0" iterations="20"/>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body name="ball" pos="0 0 0.09"><freejoint/><geom size="0.1"/><site name="imu"/>
      <body pos="0 0 0.2"><joint name="neck" damping="0.1"/><geom size="0.05" pos="0.1 0 0"/></body>
    </body>
  </worldbody>
  <actuator><damper joint="neck" kv="2" ctrlrange="0 1"/></actuator>
  <sensor><accelerometer site="imu"/><subtreeangmom body="ball"/><e_kinetic/></sensor>)";

Vector stateOf(const Simulation& sim) {
  Vector state(mj_stateSize(sim.model, mjSTATE_INTEGRATION));
  mj_getState(sim.model, sim.data, state.data(), mjSTATE_INTEGRATION);
  return state;
}

TEST(Transition, OfALinearSystemIsItsMatricesEvenAtAControlLimit) {
  const Simulation sim(kOscillator);
  for (const double ctrl : {-1.0, 0.0, 1.0}) {
    for (const bool centered : {false, true}) {
      sim.data->ctrl[1] = ctrl;
      Matrix a(3, 3), b(3, 2), c(3, 3), d(3, 2);
      mjd_transitionFD(sim.model, sim.data, 1e-3, centered, a.data(), b.data(), c.data(), d.data());
      EXPECT_TRUE(near(a.data(), {0.96, 0.085, 0.025, -0.4, 0.85, 0.25, 0, 0, 0.8}));
      EXPECT_TRUE(near(b.data(), {0, 0.02, 0, 0.2, 0.2, 0}));
      EXPECT_TRUE(near(c.data(), {1, 0, 0, 0, 1, 0, 0, 0, 0}));
      EXPECT_TRUE(near(d.data(), {0, 0, 0, 0, 0, 1}));
    }
  }
}

TEST(Transition, AControlOutsideItsRangeHasNoEffect) {
  const Simulation sim(kOscillator);
  sim.data->ctrl[1] = 2;
  Matrix b(3, 2);
  mjd_transitionFD(sim.model, sim.data, 1e-3, false, nullptr, b.data(), nullptr, nullptr);
  EXPECT_TRUE(near(b.data(), {0, 0, 0, 0, 0.2, 0}));
}

TEST(Transition, SkippingStagesChangesNothingAndTheStateIsRestored) {
  constexpr double kEps = 1e-6;
  const Simulation sim(kBallOnFloor);
  sim.shake(0.002, 1);
  sim.data->ctrl[0] = 0.5;
  mj_step(sim.model, sim.data);
  ASSERT_GT(sim.data->ncon, 0);
  const Vector before = stateOf(sim);
  Matrix a(14, 14), b(14, 1), c(7, 14), d(7, 1), all(21, 15);
  mjd_transitionFD(sim.model, sim.data, kEps, false, a.data(), b.data(), c.data(), d.data());
  EXPECT_EQ(stateOf(sim), before);
  all << a, b, c, d;

  const Simulation nominal(sim);
  mj_step(nominal.model, nominal.data);
  for (int i = 0; i < 15; i++) {
    const Simulation nudged(sim);
    const Vector nudge = kEps * Vector::Unit(15, i);
    if (i < 7) mj_integratePos(nudged.model, nudged.data->qpos, nudge.data(), 1);
    nudged.qvel() += nudge.segment(7, 7);
    nudged.data->ctrl[0] += nudge[14];
    mj_step(nudged.model, nudged.data);
    Vector change(21);
    change << Vector::Zero(7), nudged.qvel() - nominal.qvel(), nudged.sensors() - nominal.sensors();
    mj_differentiatePos(sim.model, change.data(), 1, nominal.data->qpos, nudged.data->qpos);
    EXPECT_TRUE(near(all.col(i), change / kEps, 1e-6)) << "input " << i;
  }
}

// A callback rules out lanes. At rest, the warm start is so near the solution that a solver with
// the usual tolerance would not notice a nudge. A box that slides turns its pyramids with its
// velocity.
TEST(Transition, OneStepAtATimeIsRightAtRestAndWhileSliding) {
  const Simulation sim(R"(<worldbody><geom type="plane" size="1 1 1"/>
    <body pos="0 0 0.1"><freejoint/><geom type="box" size="0.3 0.2 0.1"/></body></worldbody>)");
  for (double speed : {0.0, 2.0}) {
    sim.runFor(2);
    sim.qvel().head(2) << speed, 0.3 * speed;
    sim.runFor(0.05);
    ASSERT_GT(sim.data->ncon, 0);
    Matrix exact(12, 12), found(12, 12);
    mjd_transition(sim.model, sim.data, exact.data(), nullptr, nullptr, nullptr);
    mjcb_control = [](const mjModel*, mjData*) {};
    mjd_transitionFD(sim.model, sim.data, 1e-8, true, found.data(), nullptr, nullptr, nullptr);
    mjcb_control = nullptr;
    EXPECT_TRUE(near(found, exact, 1e-5 * exact.cwiseAbs().maxCoeff())) << speed;
  }
}

TEST(InverseDerivatives, OfALinearSystemAreItsCoefficients) {
  const Simulation sim(kOscillator);
  sim.data->ctrl[1] = 0.5;
  const Vector before = stateOf(sim);
  double force[3], sensors[9], inertia;
  mjd_inverseFD(sim.model, sim.data, 1e-3, true, force, force + 1, force + 2, sensors, sensors + 3,
                sensors + 6, &inertia);
  EXPECT_TRUE(near(force, {8, 3, 2}));
  EXPECT_TRUE(near(sensors, {1, 0, 0, 0, 1, 0, 0, 0, 0}));
  EXPECT_NEAR(inertia, 0, 1e-12);
  EXPECT_EQ(stateOf(sim), before);
}

TEST(QuaternionDerivatives, MatchCentralDifferences) {
  constexpr double kEps = 1e-6, kScale = 0.5;
  const Vector start = Eigen::Vector4d(1, 2, -2, 4) / 5;
  const auto turned = [](Vector quat, const Vector& by) {
    mju_quatIntegrate(quat.data(), by.data(), 1);
    return quat;
  };
  const auto minus = [](const Vector& a, const Vector& b) {
    Vector difference(3);
    mju_subQuat(difference.data(), a.data(), b.data());
    return difference;
  };
  const auto slope = [&](const std::function<Vector(const Vector&)>& f) {
    Matrix jacobian(3, 3);
    for (int i = 0; i < 3; i++) {
      jacobian.col(i) = (f(kEps * Vector::Unit(3, i)) - f(-kEps * Vector::Unit(3, i))) / (2 * kEps);
    }
    return jacobian;
  };
  for (const double angle : {0.0, 9e-4, 2e-3, 1.0, 3.0}) {
    const Vector turn = angle * Eigen::Vector3d(2, -3, 6) / 7, end = turned(start, turn);
    Matrix first(3, 3), second(3, 3);
    mjd_subQuat(end.data(), start.data(), first.data(), second.data());
    EXPECT_TRUE(near(first, slope([&](auto& e) { return minus(turned(end, e), start); }), 1e-8));
    EXPECT_TRUE(near(second, slope([&](auto& e) { return minus(end, turned(start, e)); }), 1e-8));

    const Vector velocity = turn / kScale;
    Vector by_scale(3);
    mjd_quatIntegrate(velocity.data(), kScale, first.data(), second.data(), by_scale.data());
    EXPECT_TRUE(near(
        first, slope([&](auto& e) { return minus(turned(turned(start, e), turn), end); }), 1e-8));
    EXPECT_TRUE(
        near(second, slope([&](auto& e) { return minus(turned(start, turn + e), end); }), 1e-8));
    EXPECT_TRUE(near(by_scale, second * velocity, 1e-14));
  }
}

}  // namespace
