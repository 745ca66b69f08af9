// Spring bones against closed forms, and their promise to leave the host alone.
#include <fmt/format.h>

#include <numbers>

#include "test/simulation.h"

namespace {

using Eigen::Vector3d;
using testing::HasSubstr;
constexpr double kPi = std::numbers::pi, kBone = 0.1;

// Bodies NAME0 to NAME<bones>, along x.
std::string chain(const std::string& name, int bones, const std::string& place = "") {
  std::string text = fmt::format(R"(<body name="{}0" {}>)", name, place);
  for (int i = 1; i <= bones; i++) {
    text += fmt::format(R"(<geom type="capsule" fromto="0 0 0 {0} 0 0" size="0.01"/>
      <site name="{1}{2}" pos="{0} 0 0"/><body name="{1}{2}" pos="{0} 0 0">)",
                        kBone, name, i);
  }
  for (int i = 0; i <= bones; i++) text += "</body>";
  return text;
}

// A chain named "n" on a mocap body.
std::string carried(int bones, const std::string& attributes, const std::string& geoms = "",
                    const std::string& colliders = "") {
  return fmt::format(R"(<worldbody>{}<body mocap="true">{}</body></worldbody>
    <deformable><springbone body="n0" {}>{}</springbone></deformable>)",
                     geoms, chain("n", bones), attributes, colliders);
}

Vector3d positionOf(const Simulation& sim, const std::string& body) {
  mj_kinematics(sim.model, sim.data);
  return vectorAt(sim.data->xpos + 3L * sim.id(mjOBJ_BODY, body.c_str()), 3);
}

TEST(SpringBone, SwingsAsADampedOscillatorAtAnyTimestep) {
  for (double timestep : {0.0005, 0.002, 0.02}) {
    const Simulation sim(carried(1, R"(frequency="2" dampratio="0.1" force="0 0.1 0")"));
    sim.model->opt.timestep = timestep;
    const double omega = 4 * kPi, decay = 0.1 * omega, damped = omega * std::sqrt(0.99);
    const double settled = 0.1 / (omega * omega);
    sim.runFor(1.5, [&] {
      // Rest over the step before the first is rest half a step before the start.
      const double t = sim.data->time + timestep / 2;
      const double left =
          std::exp(-decay * t) * (std::cos(damped * t) + decay / damped * std::sin(damped * t));
      ASSERT_NEAR(positionOf(sim, "n1").y(), settled * (1 - left), 0.01 * settled) << timestep;
    });
  }
}

TEST(SpringBone, ALooseBoneIsAPendulum) {
  const Simulation sim(carried(1, R"(frequency="0" force="9.81 0 0")"));
  sim.runFor(0.002);
  sim.data->mocap_pos[1] = -1e-5;  // a tap, which the node feels as a small offset
  double last = 0, first_crossing = 0, period = 0;
  sim.runFor(1.5, [&] {
    const double y = positionOf(sim, "n1").y() - sim.data->mocap_pos[1];
    if (last < 0 && y >= 0 && first_crossing > 0) period = sim.data->time - first_crossing;
    if (last < 0 && y >= 0) first_crossing = sim.data->time;
    last = y;
  });
  EXPECT_NEAR(period, 2 * kPi * std::sqrt(kBone / kGravity), 0.004);
}

TEST(SpringBone, TheTailsPathHardlyDependsOnTheTimestep) {
  const Simulation coarse = Simulation::ofModel("springbone/tail.xml"), fine(coarse), rigid(coarse);
  coarse.model->opt.timestep = rigid.model->opt.timestep = 0.004;
  fine.model->opt.timestep = 0.001;
  rigid.model->springbone_stiffness[0] = 1;
  double error = 0, swing = 0;
  for (int i = 0; i < 200; i++) {
    for (const Simulation* each : {&coarse, &fine, &rigid}) each->runFor(0.02);
    error = std::max(error, (positionOf(coarse, "tip") - positionOf(fine, "tip")).norm());
    swing = std::max(swing, (positionOf(coarse, "tip") - positionOf(rigid, "tip")).norm());
  }
  EXPECT_GT(swing, 0.1);
  EXPECT_LT(error, 0.05 * swing);
}

TEST(SpringBone, TheHostMovesBitForBitAsWithoutIt) {
  for (const char* option :
       {R"(<option density="1.2" viscosity="0.1"/>)", R"(<option integrator="RK4"/>)",
        R"(<option integrator="implicitfast"/>)", R"(<option><flag sleep="enable"/></option>)"}) {
    const auto host = [&](const std::string& tail, const std::string& deformable) {
      return Simulation(fmt::format(R"({}<worldbody><geom type="plane" size="0 0 1"/>
        <body pos="0 0 0.3" euler="10 40 0"><freejoint/><geom type="box" size="0.1 0.06 0.04"/>{}
        </body></worldbody>{})",
                                    option, tail, deformable));
    };
    const Simulation plain = host("", "");
    const Simulation tailed =
        host(chain("n", 5), R"(<deformable><springbone body="n0"/></deformable>)");
    for (int i = 0; i < 30; i++) {
      plain.runFor(0.1);
      tailed.runFor(0.1);
      ASSERT_EQ(tailed.qpos(), plain.qpos()) << option;
      ASSERT_EQ(tailed.data->ntree_awake, plain.data->ntree_awake);
      ASSERT_EQ(vectorAt(tailed.data->xpos, 6), vectorAt(plain.data->xpos, 6));
    }
  }
}

TEST(SpringBone, GravityActsOnlyAsFarAsTheRootHasTilted) {
  const Simulation sim(carried(1, R"(frequency="10" dampratio="1")"));
  const double full_sag = kGravity / std::pow(20 * kPi, 2);
  for (const auto& [roll, share] : {std::pair(0.0, 0.0), {kPi / 3, 0.5}, {kPi, 1.0}}) {
    mju_axisAngle2Quat(sim.data->mocap_quat, Vector3d::UnitX().eval().data(), roll);
    sim.runFor(0.5);
    EXPECT_NEAR(positionOf(sim, "n1").z(), -share * full_sag, 1e-3 * full_sag);
  }
}

TEST(SpringBone, TrailsByTheShareOfTravelThatInertiaLeaves) {
  for (double inertia : {0.0, 0.75, 1.0}) {
    const Simulation sim(
        carried(1, fmt::format(R"(frequency="5" dampratio="1" inertia="{}")", inertia)));
    const double speed = 0.02, trail = 2 * speed * (1 - inertia) / (10 * kPi);
    for (int i = 0; i < 500; i++) {
      sim.data->mocap_pos[1] += speed * sim.model->opt.timestep;
      mj_step(sim.model, sim.data);
    }
    EXPECT_NEAR(sim.data->mocap_pos[1] - positionOf(sim, "n1").y(), trail, 1e-9 + 0.01 * trail);
  }
}

TEST(SpringBone, StiffnessCapsTheBendAndStretchTheLength) {
  const Simulation stiff(carried(1, R"(stiffness="0.9" force="0 100 0")"));
  stiff.runFor(1);
  EXPECT_NEAR((positionOf(stiff, "n1") - Vector3d(kBone, 0, 0)).norm(), 0.2 * kBone, 0.002 * kBone);
  EXPECT_NEAR(positionOf(stiff, "n1").norm(), kBone, 1e-12);

  const Simulation elastic(carried(1, R"(stretch="0.3" dampratio="1" force="1 0 0")"));
  elastic.runFor(2);
  EXPECT_NEAR(positionOf(elastic, "n1").x(), kBone + 1 / std::pow(6 * kPi, 2), 1e-9);
  elastic.model->springbone_force[0] = 1000;
  elastic.runFor(1);
  EXPECT_NEAR(positionOf(elastic, "n1").x(), 1.3 * kBone, 1e-12);
}

TEST(SpringBone, NodesKeepToTheirSideOfEachCollider) {
  struct Case {
    const char *geom, *inside;
    std::function<double(const Vector3d&)> clearance;
  };
  const Case cases[] = {{R"(type="plane" size="0 0 1" pos="0 0 -0.15")", "false",
                         [](auto& p) { return p.z() + 0.15; }},
                        {R"(size="0.2" pos="0.25 0 -0.25")", "false",
                         [](auto& p) { return (p - Vector3d(0.25, 0, -0.25)).norm() - 0.2; }},
                        {R"(type="capsule" size="0.1" fromto="0.2 -1 -0.15 0.2 1 -0.15")", "false",
                         [](auto& p) { return std::hypot(p.x() - 0.2, p.z() + 0.15) - 0.1; }},
                        {R"(size="0.26" pos="0.2 0 0")", "true",
                         [](auto& p) { return 0.26 - (p - Vector3d(0.2, 0, 0)).norm(); }}};
  for (const Case& each : cases) {
    const Simulation sim(carried(4, R"(frequency="0" drag="4" radius="0.02" force="0 0 -9.81")",
                                 fmt::format(R"(<geom name="g" {}/>)", each.geom),
                                 fmt::format(R"(<collider geom="g" inside="{}"/>)", each.inside)));
    double least = 1;
    sim.runFor(1, [&] {
      for (int i = 1; i <= 4; i++)
        least = std::min(least, each.clearance(positionOf(sim, fmt::format("n{}", i))));
    });
    EXPECT_NEAR(least, 0.02, 0.001) << each.geom;
  }
}

TEST(SpringBone, BodiesAimAtTheirChildAndCarryTheirGeomsAndSites) {
  const Simulation sim(carried(3, R"(force="0 30 -20" end="0.05 0 0")"));
  sim.runFor(0.3);
  for (long i = 0; i < 3; i++) {
    const Vector3d start = positionOf(sim, fmt::format("n{}", i));
    const Vector3d end = positionOf(sim, fmt::format("n{}", i + 1));
    EXPECT_GT(end.y(), start.y() + 0.01);
    EXPECT_TRUE(near(vectorAt(sim.data->site_xpos + 3 * i, 3), end, 1e-12));
    EXPECT_TRUE(near(vectorAt(sim.data->geom_xpos + 3 * i, 3), (start + end) / 2, 1e-12));
  }
  EXPECT_GT(sim.data->xmat[9 * sim.id(mjOBJ_BODY, "n3") + 3], 0.1);  // the leaf aims at its end
}

TEST(SpringBone, AChainMovesAlikeAloneAndAmongOthers) {
  const auto scene = [](int first, int count) {
    std::string bodies, bones;
    for (int i = first; i < first + count; i++) {
      const std::string name = fmt::format("c{}_", i);
      bodies += chain(name, 1 + i * 5 % 7, fmt::format(R"(euler="0 0 {}")", 30 * i));
      bones +=
          fmt::format(R"(<springbone body="{}0" frequency="{}" force="0 0 -20">{}</springbone>)",
                      name, 1 + i % 3, i % 2 ? R"(<collider geom="floor"/>)" : "");
    }
    return Simulation(fmt::format(R"(<worldbody><geom name="floor" type="plane" size="0 0 1"
      pos="0 0 -0.1"/>{}</worldbody><deformable>{}</deformable>)",
                                  bodies, bones));
  };
  const Simulation all = scene(0, 11);
  all.runFor(0.5);
  for (int i = 0; i < 11; i++) {
    const Simulation alone = scene(i, 1);
    alone.runFor(0.5);
    const std::string tip = fmt::format("c{}_{}", i, 1 + i * 5 % 7);
    EXPECT_LT(positionOf(alone, tip).z(), -0.01);
    EXPECT_EQ(positionOf(all, tip), positionOf(alone, tip));
  }
}

TEST(SpringBone, EachBranchMovesAsTheChainThatLeadsToIt) {
  const Simulation straight(carried(4, R"(force="0 5 -20")"));
  const Simulation forked(fmt::format(R"(<worldbody><body name="root"><body pos="0.1 0 0">{}{}
    </body></body></worldbody><deformable><springbone body="root" force="0 5 -20"/></deformable>)",
                                      chain("a", 1, R"(pos="0 0.1 0")"),
                                      chain("b", 2, R"(pos="0.1 0 0")")));
  straight.runFor(0.4);
  forked.runFor(0.4);
  EXPECT_TRUE(near(positionOf(forked, "b2"), positionOf(straight, "n4"), 1e-12));
  EXPECT_NEAR((positionOf(forked, "a1") - positionOf(forked, "a0")).norm(), kBone, 1e-12);
}

TEST(SpringBone, ItsStateIsSavedRestoredAndReset) {
  const Simulation sim = Simulation::ofModel("springbone/tail.xml"), restored(sim);
  const Vector3d start = positionOf(sim, "tip");
  sim.runFor(0.7);
  Vector state(mj_stateSize(sim.model, mjSTATE_PHYSICS));
  mj_getState(sim.model, sim.data, state.data(), mjSTATE_PHYSICS);
  mj_setState(restored.model, restored.data, state.data(), mjSTATE_PHYSICS);
  sim.runFor(0.3);
  restored.runFor(0.3);
  EXPECT_EQ(positionOf(restored, "tip"), positionOf(sim, "tip"));
  mj_resetData(sim.model, sim.data);
  EXPECT_EQ(positionOf(sim, "tip"), start);
}

TEST(SpringBone, MistakesAreNamed) {
  const auto errorWith = [](const std::string& bones) {
    return errorOf(fmt::format(R"(<worldbody><geom name="box" type="box" size="1 1 1"/>
      <body name="arm"><joint/><geom size="1"/>{}</body></worldbody><deformable>{}</deformable>)",
                               chain("n", 2), bones));
  };
  EXPECT_THAT(errorWith(R"(<springbone body="arm"/>)"), HasSubstr("no joint"));
  EXPECT_THAT(errorWith(R"(<springbone body="world"/>)"), HasSubstr("world"));
  EXPECT_THAT(errorWith(R"(<springbone body="n2"/>)"), HasSubstr("needs a child"));
  EXPECT_THAT(errorWith(R"(<springbone body="n9"/>)"), HasSubstr("no body named 'n9'"));
  EXPECT_THAT(errorWith(R"(<springbone body="n0"/><springbone body="n1"/>)"), HasSubstr("another"));
  EXPECT_THAT(errorWith(R"(<springbone body="n0" inertia="2"/>)"), HasSubstr("at most 1"));
  EXPECT_THAT(errorWith(R"(<springbone body="n0"><collider geom="box"/></springbone>)"),
              HasSubstr("a sphere, a capsule or a plane"));
}

}  // namespace
