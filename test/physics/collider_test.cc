#include <numbers>
#include <random>

#include "test/simulation.h"

namespace {

const std::map<std::string, std::string> kShapes = {
    {"sphere", "size='0.1'"},
    {"capsule", "type='capsule' size='0.1 0.15' zaxis='1 0 0'"},
    {"ellipsoid", "type='ellipsoid' size='0.2 0.15 0.1'"},
    {"cylinder", "type='cylinder' size='0.15 0.1'"},
    {"box", "type='box' size='0.2 0.15 0.1'"},
    {"mesh", "type='mesh' mesh='wedge'"}};

// All are 0.2 high. The ground shapes have their tops at z = 0.
constexpr const char* kAssets = R"(<asset>
  <mesh name="wedge" vertex="-.2 -.15 -.1  .2 -.15 -.1  .2 .15 -.1  -.2 .15 -.1  -.1 -.1 .1  .1 -.1 .1  0 .1 .1"/>
  <mesh name="slab" vertex="-1 -1 -1  1 -1 -1  1 1 -1  -1 1 -1  -1 -1 0  1 -1 0  1 1 0  -1 1 0"/>
  <hfield name="flat" nrow="23" ncol="31" size="1 1 1 0.5"/></asset>)";

const std::map<std::string, std::string> kGrounds = {
    {"plane", "type='plane' size='0 0 1'"},
    {"hfield", "type='hfield' hfield='flat'"},
    {"box", "type='box' size='1 1 0.5' pos='0 0 -0.5'"},
    {"cylinder", "type='cylinder' size='1 0.5' pos='0 0 -0.5'"},
    {"mesh", "type='mesh' mesh='slab'"}};

// The farthest that a convex geom reaches along a unit vector.
double reach(const Simulation& sim, long geom, const Eigen::Vector3d& direction) {
  const mjModel& m = *sim.model;
  const Eigen::Vector3d local = Eigen::Matrix3d::Map(sim.data->geom_xmat + 9 * geom) * direction;
  const Eigen::Vector3d size(m.geom_size + 3 * geom);
  double extent = -1;
  switch (m.geom_type[geom]) {
    case mjGEOM_SPHERE: extent = size[0]; break;
    case mjGEOM_CAPSULE: extent = size[0] + size[1] * std::abs(local.z()); break;
    case mjGEOM_ELLIPSOID: extent = size.cwiseProduct(local).norm(); break;
    case mjGEOM_CYLINDER:
      extent = size[0] * local.head<2>().norm() + size[1] * std::abs(local.z());
      break;
    case mjGEOM_BOX: extent = size.dot(local.cwiseAbs()); break;
    default:
      for (long v = 0; v < m.mesh_vertnum[0]; v++) {
        extent = std::max(extent, Eigen::Vector3f(m.mesh_vert + 3 * v).cast<double>().dot(local));
      }
  }
  return extent + direction.dot(Eigen::Vector3d(sim.data->geom_xpos + 3 * geom));
}

TEST(Collider, EveryShapeComesToRestOnEveryGround) {
  for (const auto& [ground, ground_geom] : kGrounds) {
    for (const auto& [shape, geom] : kShapes) {
      SCOPED_TRACE(testing::Message() << shape << " on " << ground);
      const Simulation sim(
          std::string(kAssets)
              .append("<worldbody><geom ")
              .append(ground_geom)
              .append("/><body pos='0.013 0.021 0.105' euler='0 0 25'><freejoint/><geom ")
              .append(geom)
              .append("/></body></worldbody>"));
      sim.runFor(1.5);
      EXPECT_TRUE(near(sim.data->qpos, {0.013, 0.021, 0.1}, 1e-3));
      EXPECT_LT(sim.qvel().norm(), 2e-3);
    }
  }
}

// The signed distance of convex shapes is the largest gap along any direction. So the gap along the
// reported normal must equal it, and no other direction may do better.
TEST(Collider, EveryConvexPairGivesTheSignedDistance) {
  std::mt19937 random(0);
  const auto direction = [&] {
    return Eigen::Vector3d::NullaryExpr([&] { return std::normal_distribution<double>()(random); })
        .normalized()
        .eval();
  };
  for (auto first = kShapes.begin(); first != kShapes.end(); ++first) {
    for (auto second = first; second != kShapes.end(); ++second) {
      SCOPED_TRACE(first->first + " and " + second->first);
      const Simulation sim(kAssets +
                           ("<option ccd_iterations='200'/><worldbody><body><freejoint/><geom " +
                            first->second + "/></body><body><freejoint/><geom " + second->second +
                            "/></body></worldbody>"));
      int overlaps = 0;
      for (int trial = 0; trial < 60; trial++) {
        sim.shake(3, 0, trial);
        sim.qpos().head<3>().setZero();
        sim.qpos().segment<3>(7) = (0.19 + 0.004 * trial) * direction();
        sim.forward();
        double ends[6];
        const double distance = mj_geomDistance(sim.model, sim.data, 0, 1, 1, ends);
        const auto gap = [&](const Eigen::Vector3d& n) {
          return -reach(sim, 1, -n) - reach(sim, 0, n);
        };
        if (distance < -0.05) continue;  // past a capsule's axis, depth is only estimated
        EXPECT_NEAR(gap((Eigen::Vector3d(ends + 3) - Eigen::Vector3d(ends)) / distance), distance,
                    1e-5);
        for (int i = 0; i < 50; i++) EXPECT_LE(gap(direction()), distance + 1e-5);

        double deepest = 0;
        for (int c = 0; c < sim.data->ncon; c++)
          deepest = std::min(deepest, sim.data->contact[c].dist);
        EXPECT_NEAR(deepest, std::min(distance, 0.0), 0.05 * std::abs(distance) + 2e-5);
        overlaps += distance < 0;
      }
      EXPECT_GT(overlaps, 0);
    }
  }
}

TEST(Collider, EllipsoidsThatOverlapALittleGetTheirDepthAndNormalClosely) {
  const Simulation sim(R"(<worldbody><geom type="ellipsoid" size="0.2 0.15 0.1"/>
    <body><freejoint/><geom type="ellipsoid" size="0.1 0.12 0.2"/></body></worldbody>)");
  for (int pose = 1; pose <= 50; pose++) {
    const Eigen::Vector3d normal =
        Eigen::Vector3d(std::sin(pose), std::cos(3 * pose), std::sin(7 * pose)).normalized();
    const double depth = 1e-4 * pose;
    sim.qpos().head<3>() = -depth * normal;
    for (long geom : {0, 1}) {
      const Eigen::Vector3d size(sim.model->geom_size + 3 * geom);
      sim.qpos().head<3>() += size.cwiseProduct(size.cwiseProduct(normal).normalized());
    }
    sim.forward();
    ASSERT_EQ(sim.data->ncon, 1);
    EXPECT_NEAR(sim.data->contact->dist, -depth, 2e-8);
    EXPECT_LT((Eigen::Vector3d(sim.data->contact->frame) - normal).norm(), 5e-4);
  }
}

TEST(Collider, AStackOfBoxesOrMeshesStands) {
  for (const char* brick :
       {"type='box' size='1 1 0.5' pos='0 0 -0.5'", "type='mesh' mesh='slab'"}) {
    const Simulation sim(kAssets + std::string(R"(<worldbody><geom type="plane" size="0 0 1"/>
      <replicate count="5" offset="0.05 0 1" euler="0 0 20"><body pos="0 0 1"><freejoint/><geom )") +
                         brick + "/></body></replicate></worldbody>");
    const Vector start = sim.qpos();
    sim.runFor(2);
    EXPECT_TRUE(near(sim.qpos(), start, 0.01));
    EXPECT_LT(sim.qvel().norm(), 1e-4);
  }
}

// Enough geoms to need the sweep and the trees, compared with every pair.
TEST(BroadPhase, FindsExactlyThePairsThatTouch) {
  const Simulation sim(R"(<worldbody><replicate count="100" offset="0.01 0 0">
    <body><freejoint/><geom size="0.05" margin="0.01"/><geom size="0.04" pos="0.2 0 0"/><geom size="0.03" pos="0 0.2 0"/></body>
    </replicate></worldbody><option><flag constraint="disable"/></option>)");
  sim.shake(0.6, 0);
  sim.model->opt.disableflags = 0;
  mj_collision(sim.model, sim.data);
  std::vector<std::pair<int, int>> found, expected;
  for (int c = 0; c < sim.data->ncon; c++)
    found.emplace_back(sim.data->contact[c].geom1, sim.data->contact[c].geom2);
  for (int a = 0; a < 300; a++) {
    for (int b = a / 3 * 3 + 3; b < 300; b++) {
      const double margin = sim.model->geom_margin[a] + sim.model->geom_margin[b];
      if (mj_geomDistance(sim.model, sim.data, a, b, 1, nullptr) < margin)
        expected.emplace_back(a, b);
    }
  }
  EXPECT_GT(expected.size(), 20);
  EXPECT_EQ(found, expected);
}

TEST(Filter, FollowsParentsMasksExclusionsAndPairs) {
  const auto contacts = [](const std::string& extra, const std::string& second = "") {
    return Simulation(R"(<worldbody><body name="a"><freejoint/><geom name="a" size="1"/>
        <body><joint/><geom size="1" pos="0 -1.5 0"/></body></body>
      <body name="b" pos="1.5 0 0"><freejoint/><geom name="b" size="1" )" +
                      second + "/></body></worldbody>" + extra)
        .data->ncon;
  };
  const std::string masked = "contype='2' conaffinity='2'",
                    pair = "<contact><pair geom1='a' geom2='b'/></contact>";
  EXPECT_EQ(contacts(""), 1);
  EXPECT_EQ(contacts("<option><flag filterparent='disable'/></option>"), 2);
  EXPECT_EQ(contacts("<contact><exclude body1='b' body2='a'/></contact>"), 0);
  EXPECT_EQ(contacts("", masked), 0);
  EXPECT_EQ(contacts(pair, masked), 1);
  EXPECT_EQ(contacts(pair), 1);
}

}  // namespace
