#include "test/simulation.h"

namespace {

using testing::HasSubstr;

std::string asset(const std::string& shape, const std::string& params) {
  return "<asset><mesh name='m' inertia='exact' builtin='" + shape + "' params='" + params +
         "'/></asset>";
}

// At unit density, so that its mass is its volume.
Simulation solid(const std::string& shape, const std::string& params) {
  return Simulation(asset(shape, params) +
                    "<worldbody><body><geom type='mesh' mesh='m' density='1'/></body></worldbody>");
}

// As it was generated, before the mesh was moved to its principal axes.
Eigen::Vector3d vertex(const mjModel& m, long index) {
  const mjtNum* q = m.mesh_quat;
  return Eigen::Vector3d(m.mesh_pos) + Eigen::Quaterniond(q[0], q[1], q[2], q[3]) *
                                           Eigen::Vector3f(m.mesh_vert + 3 * index).cast<double>();
}

TEST(BuiltinMesh, SphereHasItsVerticesOnTheUnitSphere) {
  const Simulation sim = solid("sphere", "3");
  EXPECT_EQ(sim.model->nmeshvert, 2 + 10 * 64);
  EXPECT_EQ(sim.model->nmeshface, 20 * 64);
  for (long i = 0; i < sim.model->nmeshvert; i++)
    EXPECT_NEAR(vertex(*sim.model, i).norm(), 1, 1e-6);
}

// Exact inertia sums signed volumes, so a face that is missing or turned over would show.
TEST(BuiltinMesh, PolyhedraHaveTheirVolumes) {
  const double edge = 1 / std::sin(2 * mjPI / 5);
  EXPECT_NEAR(solid("sphere", "0").model->body_mass[1],
              5 * (3 + std::sqrt(5)) / 12 * std::pow(edge, 3), 1e-6);
  EXPECT_NEAR(solid("hemisphere", "0").model->body_mass[1], 2.0 / 3, 1e-6);
  EXPECT_NEAR(solid("cone", "4 0").model->body_mass[1], 4.0 / 3, 1e-6);
  EXPECT_NEAR(solid("cone", "4 1").model->body_mass[1], 4, 1e-6);
  EXPECT_NEAR(solid("supersphere", "8 2 2").model->body_mass[1], 4.0 / 3, 1e-6);  // an octahedron
}

TEST(BuiltinMesh, FineShapesApproachTheSmoothVolume) {
  const double ball = 4 * mjPI / 3, torus = 2 * mjPI * mjPI * 0.25;
  EXPECT_NEAR(solid("hemisphere", "10").model->body_mass[1], ball / 2, 0.02 * ball / 2);
  EXPECT_NEAR(solid("supersphere", "64 1 1").model->body_mass[1], ball, 0.005 * ball);
  EXPECT_NEAR(solid("supertorus", "64 0.5 1 1").model->body_mass[1], torus, 0.005 * torus);
}

TEST(BuiltinMesh, TactileShapesListCellCentersByColumnWithAFrameEach) {
  const Simulation plate(asset("plate", "2 4"));
  EXPECT_EQ(plate.model->nmeshnormal, 3 * 8);
  EXPECT_TRUE(near(vertex(*plate.model, 1).data(), {-0.5, -0.25, -1}, 1e-6));

  const Simulation wedge(asset("wedge", "3 3 90 45 0"));
  const double half_root = std::sqrt(3) / 2;
  EXPECT_EQ(wedge.model->nmeshnormal, 3 * 9);
  EXPECT_TRUE(near(vertex(*wedge.model, 1).data(), {-half_root, 0, -0.5}, 1e-6));
  EXPECT_TRUE(near(vertex(*wedge.model, 5).data(), {0, 0.5, -half_root}, 1e-6));
}

TEST(BuiltinMesh, BadParamsAreNamed) {
  EXPECT_THAT(errorOf(asset("sphere", "5")), HasSubstr("subdivision must be from 0 to 4, not 5"));
  EXPECT_THAT(errorOf(asset("cone", "5")), HasSubstr("its params are 'nvert radius'"));
  EXPECT_THAT(errorOf(asset("supertorus", "8 0 1 1")), HasSubstr("radius must be positive"));
  EXPECT_THAT(errorOf(asset("cube", "1")), HasSubstr("'cube' is not one of"));
  EXPECT_THAT(errorOf("<asset><mesh file='m.obj' builtin='sphere' params='1'/></asset>"),
              HasSubstr("takes the place of file"));
}

}  // namespace
