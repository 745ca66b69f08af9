#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>

#include "test/simulation.h"

namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Model = std::unique_ptr<mjModel, decltype(&mj_deleteModel)>;

const std::string kBall = R"(<geometry><sphere radius="0.1"/></geometry>)";
const std::string kSolid = "<collision>" + kBall + "</collision>";
const std::string kKeepAll =
    R"(<mujoco><compiler discardvisual="false" fusestatic="false"/></mujoco>)";
const std::string kCompat = R"(<mujoco><option compat="3.12"/></mujoco>)";

std::string link(const std::string& name, const std::string& contents = kSolid) {
  return "<link name='" + name + "'>" + contents + "</link>";
}

std::string joint(const std::string& type, const std::string& parent, const std::string& child,
                  const std::string& contents = "") {
  return "<joint name='to_" + child + "' type='" + type + "'><parent link='" + parent +
         "'/><child link='" + child + "'/>" + contents + "</joint>";
}

// Its mass is 2.
std::string inertial(const std::string& first_moment, const std::string& others) {
  return "<inertial><mass value='2'/><inertia ixx='" + first_moment + "' iyy='" + others +
         "' izz='" + others + "' ixy='0' ixz='0' iyz='0'/></inertial>";
}

std::string mesh(const std::string& file, const std::string& scale = "1 1 1") {
  return "<collision><geometry><mesh filename='" + file + "' scale='" + scale +
         "'/></geometry></collision>";
}

// Its volume is a sixth of its height.
std::string tetrahedron(int height) {
  return "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 " + std::to_string(height) +
         "\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
}

class Urdf : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "urdf_XXXXXX";
    ASSERT_TRUE(mkdtemp(pattern.data()));
    folder_ = pattern;
  }
  void TearDown() override { fs::remove_all(folder_); }

  void write(const std::string& name, const std::string& contents) const {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << contents;
  }

  // `contents` is what goes inside <robot>.
  Model load(const std::string& contents, const std::string& name = "robot.urdf") const {
    write(name, "<robot name='robot'>" + contents + "</robot>");
    char error[1000];
    Model model(mj_loadXML((folder_ / name).c_str(), nullptr, error, sizeof error), mj_deleteModel);
    if (!model) throw std::runtime_error(error);
    return model;
  }

  std::string failureOf(const std::string& contents) const {
    try {
      load(contents);
      return "";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }

  fs::path folder_;
};

std::string namesOf(const Model& m, mjtObj type, long count) {
  std::string names;
  for (int id = 0; id < count; id++) {
    const char* name = mj_id2name(m.get(), type, id);
    names.append(id ? " " : "").append(name ? name : "-");
  }
  return names;
}

TEST_F(Urdf, BodiesFollowTheOrderOfTheJoints) {
  const Model m =
      load(kKeepAll + link("d") + link("c") + link("b") + link("a") + link("loose") +
           joint("fixed", "a", "b") + joint("fixed", "a", "d") + joint("fixed", "b", "c"));
  EXPECT_EQ(namesOf(m, mjOBJ_BODY, m->nbody), "world a b c d loose");
  EXPECT_STREQ(m->names, "robot");
}

TEST_F(Urdf, FixedLinksAreFusedAndVisualsAreNotRead) {
  const std::string visual = "<visual><geometry><mesh filename='missing.dae'/></geometry></visual>";
  const Model m = load(link("base") + link("arm", kSolid + visual) + link("tip") +
                       joint("continuous", "base", "arm") +
                       joint("fixed", "arm", "tip", "<origin xyz='1 0 0'/>"));
  EXPECT_EQ(namesOf(m, mjOBJ_BODY, m->nbody), "world arm");
  EXPECT_EQ(m->ngeom, 3);
  EXPECT_TRUE(near(m->geom_pos + 6, {1, 0, 0}));
}

TEST_F(Urdf, ALinkWithNoInertialAddsNoMassToOthers) {
  const auto massOf = [&](const std::string& arm, const std::string& tip,
                          const std::string& settings = "") {
    return load(settings + link("base") + link("arm", arm) + link("tip", tip) +
                joint("continuous", "base", "arm") + joint("fixed", "arm", "tip"))
        ->body_subtreemass[0];
  };
  const double ball = 4 * mjPI / 3;
  EXPECT_NEAR(massOf(inertial("1", "1"), kSolid), 2, 1e-12);
  EXPECT_NEAR(massOf(kSolid, inertial("1", "1")), 2, 1e-12);
  EXPECT_NEAR(massOf(kSolid, inertial("1", "1"), kKeepAll), 2 + ball, 1e-12);  // with the base
  EXPECT_NEAR(massOf(kSolid, kSolid), ball, 1e-12);
  EXPECT_NEAR(massOf("", kSolid), ball, 1e-12);
  EXPECT_NEAR(massOf(kSolid, kSolid, kCompat), 2 * ball, 1e-12);
}

TEST_F(Urdf, AnImpossibleInertiaIsRefusedOnlyWhereItMoves) {
  for (const char* moment : {"5", "-1"}) {
    const std::string links = link("a", inertial(moment, "1")) + link("b");
    EXPECT_EQ(failureOf(links + joint("continuous", "a", "b")), "");
    EXPECT_EQ(failureOf(kKeepAll + links + joint("fixed", "b", "a")), "");
    EXPECT_THAT(failureOf(links + joint("continuous", "b", "a")),
                AllOf(HasSubstr("<link name=\"a\">"), HasSubstr("balanceinertia")));
  }
}

TEST_F(Urdf, AnOmittedBoundIsZeroAndAFollowerHasNone) {
  const std::string limit = "<limit upper='0.5'/>";
  const std::string robot = link("a") + link("b") + link("c") + joint("revolute", "a", "b", limit) +
                            joint("revolute", "a", "c", limit + "<mimic joint='to_b'/>");
  const Model m = load(robot);
  EXPECT_TRUE(m->jnt_limited[0] && !m->jnt_limited[1]);
  EXPECT_TRUE(near(m->jnt_range, {0, 0.5}));
  EXPECT_FALSE(load(kCompat + robot)->jnt_limited[0]);
}

TEST_F(Urdf, ABaseMeetsEverythingButTheLinksThatAreJointedToIt) {
  // Links that overlap at rest are kept apart too, so `c` rests a meter away and is slid in.
  const auto contactsOf = [&](const std::string& robot) {
    const Model m = load(robot);
    const std::unique_ptr<mjData, decltype(&mj_deleteData)> d(mj_makeData(m.get()), mj_deleteData);
    if (const int j = mj_name2id(m.get(), mjOBJ_JOINT, "to_c"); j >= 0)
      d->qpos[m->jnt_qposadr[j]] -= 0.97;
    mj_forward(m.get(), d.get());
    return d->ncon;
  };
  const std::string arm =
      link("a") + link("b") + joint("continuous", "a", "b", "<origin xyz='.01 0 0'/>");
  const auto withThird = [&](const char* type, const char* parent) {
    return arm + link("c") +
           joint(type, parent, "c", "<origin xyz='1 0 0'/><limit lower='-2' upper='2'/>");
  };
  EXPECT_EQ(contactsOf(arm), 0);
  EXPECT_EQ(contactsOf(kKeepAll + arm + link("c") + joint("fixed", "a", "c")), 0);
  EXPECT_EQ(contactsOf(kCompat + arm), 1);
  EXPECT_EQ(contactsOf(withThird("prismatic", "b")), 1);  // the base and c
  EXPECT_EQ(contactsOf(withThird("prismatic", "a")), 1);  // b and c
  EXPECT_EQ(contactsOf(withThird("floating", "a")), 2);
}

TEST_F(Urdf, EachJointTypeHasItsFreedoms) {
  std::string robot = link("world", "");
  for (const char* type :
       {"revolute", "continuous", "prismatic", "spherical", "floating", "planar"})
    robot += link(type) + joint(type, "world", type);
  const Model m = load(robot);
  EXPECT_THAT(std::vector(m->jnt_type, m->jnt_type + m->njnt),
              testing::ElementsAre(mjJNT_HINGE, mjJNT_HINGE, mjJNT_SLIDE, mjJNT_BALL, mjJNT_FREE,
                                   mjJNT_SLIDE, mjJNT_SLIDE, mjJNT_HINGE));
  EXPECT_THAT(namesOf(m, mjOBJ_JOINT, m->njnt),
              HasSubstr("to_planar_TX to_planar_TY to_planar_RZ"));
  EXPECT_TRUE(near(m->jnt_axis, {1, 0, 0}));
  EXPECT_TRUE(near(m->jnt_axis + 15, {0, 0, -1, 0, 1, 0, 1, 0, 0}));
}

TEST_F(Urdf, LimitsAndDynamicsAreInRadiansWhateverTheExtensionSays) {
  const Model m = load(
      "<mujoco><compiler angle='degree'/><option timestep='0.01'/><size nkey='2'/></mujoco>" +
      link("a") + link("b") + link("c") +
      joint("revolute", "a", "b",
            "<limit lower='-1' upper='2' effort='5'/><dynamics damping='0.3' friction='0.2'/>") +
      joint("revolute", "b", "c", "<limit lower='0' upper='0' effort='0'/>"));
  EXPECT_TRUE(near(m->jnt_range, {-1, 2}));
  EXPECT_TRUE(near(m->jnt_actfrcrange, {-5, 5}));
  EXPECT_TRUE(m->jnt_limited[0] && m->jnt_actfrclimited[0]);
  EXPECT_FALSE(m->jnt_limited[1] || m->jnt_actfrclimited[1]);
  EXPECT_EQ(m->dof_damping[0], 0.3);
  EXPECT_EQ(m->dof_frictionloss[0], 0.2);
  EXPECT_EQ(m->opt.timestep, 0.01);
  EXPECT_EQ(m->nkey, 2);
}

TEST_F(Urdf, RollPitchAndYawAreAboutFixedAxes) {
  const Model m = load(link("a") + link("b") +
                       joint("continuous", "a", "b", "<origin xyz='1 2 3' rpy='0.1 0.2 0.3'/>"));
  using Turn = Eigen::AngleAxisd;
  const Eigen::Quaterniond q = Turn(0.3, Eigen::Vector3d::UnitZ()) *
                               Turn(0.2, Eigen::Vector3d::UnitY()) *
                               Turn(0.1, Eigen::Vector3d::UnitX());
  EXPECT_TRUE(near(m->body_pos + 3, {1, 2, 3}));
  EXPECT_TRUE(near(m->body_quat + 4, {q.w(), q.x(), q.y(), q.z()}));
}

TEST_F(Urdf, InertiaTurnsWithItsOriginExceptUnderCompat) {
  const std::string robot = link("a") + link("b", R"(
    <inertial>
      <origin rpy="0 0 0.5"/><mass value="1"/>
      <inertia ixx="3" iyy="2" izz="1.5" ixy="0" ixz="0" iyz="0"/>
    </inertial>)") + joint("continuous", "a", "b");
  EXPECT_NEAR(load(robot)->dof_M0[0],
              3 * std::pow(std::cos(0.5), 2) + 2 * std::pow(std::sin(0.5), 2), 1e-12);
  EXPECT_TRUE(near(load(robot)->body_iquat + 4, {std::cos(0.25), 0, 0, std::sin(0.25)}));
  EXPECT_NEAR(load(kCompat + robot)->dof_M0[0], 3, 1e-12);
}

TEST_F(Urdf, ShapesTakeHalfLengthsAndNamedColors) {
  const Model m = load(kKeepAll + link("a", R"(
    <collision name="hull"><geometry><box size="1 2 3"/></geometry></collision>
    <visual name="hull">
      <geometry><cylinder radius="1" length="3"/></geometry><material name="red"/>
    </visual>)") + "<material name='red'><color rgba='1 0 0 1'/></material>");
  EXPECT_TRUE(near(m->geom_size, {0.5, 1, 1.5, 1, 1.5, 0}));
  EXPECT_EQ(namesOf(m, mjOBJ_GEOM, m->ngeom), "hull -");
  EXPECT_THAT(std::vector(m->geom_rgba + 4, m->geom_rgba + 8), testing::ElementsAre(1, 0, 0, 1));
  EXPECT_EQ(m->geom_contype[1], 0);
  EXPECT_EQ(m->geom_group[1], 1);
  EXPECT_NEAR(m->body_mass[1], 6000, 1e-9);
}

TEST_F(Urdf, EachFileAndScaleMakesOneMesh) {
  write("part.obj", tetrahedron(6));
  write("other/part.obj", tetrahedron(12));
  const std::string robot = link("a") + joint("continuous", "a", "b") +
                            link("b", mesh("part.obj") + mesh("part.obj", "3 1 1") +
                                          mesh("part.obj", "3 1 1") + mesh("other/part.obj"));
  const Model m = load(robot);
  EXPECT_EQ(namesOf(m, mjOBJ_MESH, m->nmesh), "part part1 part2");
  EXPECT_NEAR(m->body_mass[1], 1000 * (1 + 3 + 3 + 2), 1e-6);
  EXPECT_NEAR(load(kCompat + robot)->body_mass[1], 1000 * (1 + 3 + 1 + 1), 1e-6);
}

TEST_F(Urdf, PackagesAreFoundAroundTheModelAndOnTheSearchPath) {
  write("src/arm/meshes/part.obj", tetrahedron(6));
  write("src/hand/meshes/part.obj", tetrahedron(12));
  write("opt/tool/meshes/part.obj", tetrahedron(18));
  const auto massFrom = [&](const std::string& url) {
    return load(kKeepAll + link("a", mesh(url)), "src/arm/urdf/robot.urdf")->body_mass[1];
  };
  EXPECT_NEAR(massFrom("package://arm/meshes/part.obj"), 1000, 1e-6);
  EXPECT_NEAR(massFrom("package://hand/meshes/part.obj"), 2000, 1e-6);
  EXPECT_NEAR(massFrom("package://old_name/meshes/part.obj"), 1000, 1e-6);
  EXPECT_NEAR(massFrom("file://" + (folder_ / "opt/tool/meshes/part.obj").string()), 3000, 1e-6);
  setenv("ROS_PACKAGE_PATH", ("/nowhere:" + (folder_ / "opt").string()).c_str(), 1);
  EXPECT_NEAR(massFrom("package://tool/meshes/part.obj"), 3000, 1e-6);
  unsetenv("ROS_PACKAGE_PATH");
  write("src/arm/package.xml", "<package><name> old_name </name></package>");
  EXPECT_NEAR(massFrom("package://old_name/meshes/part.obj"), 1000, 1e-6);
  EXPECT_THAT([&] { massFrom("package://tool/meshes/part.obj"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("cannot find 'package://tool")));
  EXPECT_THAT([&] { massFrom("package://arm/gone.obj"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("cannot find 'package://arm/gone.obj'")));
}

TEST_F(Urdf, MimicJointFollowsItsLeaderInAnAttachedRobot) {
  const std::string robot =
      link("base", "") + link("left") + link("right") +
      joint("prismatic", "base", "left", "<origin xyz='0 1 0'/>") +
      joint("prismatic", "base", "right", "<mimic joint='to_left' multiplier='-2' offset='0.1'/>");
  const Simulation sim(R"(
    <option gravity="0 0 0"/>
    <asset><model file="hand.urdf"/></asset>
    <worldbody><attach model="hand" body="base" prefix="hand/"/></worldbody>)",
                       {{"hand.urdf", "<robot name='hand'>" + robot + "</robot>"}});
  sim.data->qvel[0] = 1;
  sim.runFor(1);
  EXPECT_EQ(sim.id(mjOBJ_EQUALITY, "hand/to_right"), 0);
  EXPECT_GT(sim.data->qpos[0], 0.1);
  EXPECT_NEAR(sim.data->qpos[1], 0.1 - 2 * sim.data->qpos[0], 1e-6);
  EXPECT_EQ(load(kCompat + robot)->neq, 0);
}

TEST_F(Urdf, ElementsOfOtherProgramsAreSkipped) {
  const Model m = load(
      "<gazebo><include><uri>model://sun</uri></include></gazebo>"
      "<transmission name='t'><joint name='x'/></transmission>" +
      link("a"));
  EXPECT_EQ(m->ngeom, 1);
}

TEST_F(Urdf, ErrorsNameThePlaceAndTheCause) {
  const std::string two = link("a") + link("b");
  EXPECT_THAT(failureOf(two + "\n\n" + joint("fixed", "a", "c")),
              AllOf(HasSubstr("robot.urdf:3"), HasSubstr("child"), HasSubstr("no link named 'c'")));
  EXPECT_THAT(failureOf(two + joint("screw", "a", "b")), HasSubstr("'screw' is not one of"));
  EXPECT_THAT(failureOf(two + link("a")), HasSubstr("already used"));
  EXPECT_THAT(failureOf(two + joint("fixed", "a", "b") + joint("fixed", "b", "a")),
              HasSubstr("form a loop"));
  EXPECT_THAT(failureOf(two + link("c") + joint("fixed", "a", "b") + joint("fixed", "c", "b")),
              HasSubstr("already the child of 'a'"));
  EXPECT_THAT(failureOf(link("a", "<inertial><mass value='1'/></inertial>")),
              HasSubstr("needs the element <inertia>"));
  EXPECT_THAT(failureOf(link("a", "<collision><geometry/></collision>")),
              HasSubstr("needs a <box>"));
  EXPECT_THAT(failureOf(two + joint("fixed", "a", "b", "<origin xyz='0 0 ${h}'/>")),
              HasSubstr("run xacro"));
}

TEST_F(Urdf, AViewerCanAskForTheVisuals) {
  const std::string text =
      "<robot name='r'>" + link("a", kSolid + "<visual>" + kBall + "</visual>") + "</robot>";
  mjVFS vfs;
  mj_defaultVFS(&vfs);
  mj_addBufferVFS(&vfs, "r.urdf", text.data(), static_cast<int>(text.size()));
  char error[256] = "";
  mjSpec* spec = mj_parseWithVisuals("r.urdf", &vfs, error, sizeof error);
  ASSERT_NE(spec, nullptr) << error;
  const Model m(mj_compile(spec, nullptr), mj_deleteModel);
  ASSERT_EQ(m->ngeom, 2);
  EXPECT_EQ(m->geom_group[0], 3);
  EXPECT_EQ(m->geom_group[1], 1);
  mj_deleteSpec(spec);
  mj_deleteVFS(&vfs);
}

}  // namespace
