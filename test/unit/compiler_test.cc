#include <numbers>

#include "test/simulation.h"

namespace {

using std::numbers::pi;
using testing::ElementsAre;

std::vector<std::string> namesOf(const Simulation& sim, mjtObj type, long count) {
  std::vector<std::string> names(count);
  for (int id = 0; id < count; id++) {
    if (const char* name = mj_id2name(sim.model, type, id)) names[id] = name;
  }
  return names;
}

TEST(Orientation, EveryFormGivesTheSameQuarterTurn) {
  for (const std::string form : {"quat='2 0 2 0'", "axisangle='0 3 0 90'", "xyaxes='0 0 -1 0 2 1'",
                                 "zaxis='5 0 0'", "euler='0 90 0'"}) {
    const Simulation sim("<worldbody><site " + form + "/></worldbody>");
    EXPECT_TRUE(near(sim.data->site_xmat, {0, 0, 1, 0, 1, 0, -1, 0, 0})) << form;
  }
}

TEST(Orientation, EulerAxesAreFixedOrMoving) {
  const auto turn = [](const std::string& sequence, const std::string& angles) {
    const Simulation sim("<compiler angle='radian' eulerseq='" + sequence +
                         "'/><worldbody><site euler='" + angles + "'/></worldbody>");
    return Vector(vectorAt(sim.data->site_xmat, 9));
  };
  EXPECT_TRUE(near(turn("XYZ", "1 2 3"), turn("zyx", "3 2 1"), 1e-12));
  EXPECT_FALSE(near(turn("XYZ", "1 2 3"), turn("xyz", "1 2 3"), 0.1));
}

TEST(Defaults, NestAndYieldToTheNearestSetting) {
  const Simulation sim(
      R"(<default><default class="a"><geom size="2"/><default class="b"><geom friction="3"/></default></default>
      <geom size="1" friction="5 6 7"/></default>
    <worldbody><geom/><body childclass="a"><geom/><frame childclass="b"><geom/><geom class="main" size="4"/></frame></body></worldbody>)");
  EXPECT_TRUE(near(sim.model->geom_size, {1, 0, 0, 2, 0, 0, 2, 0, 0, 4, 0, 0}));
  EXPECT_TRUE(near(sim.model->geom_friction + 6, {3, 6, 7, 5, 6, 7}));
}

TEST(Inertia, OfTwoGeomsIsThatOfTheShapeTheyMake) {
  const Simulation sim(R"(<worldbody>
    <body><geom type="box" size="1 2 3" pos="1 0 0"/><geom type="box" size="1 2 3" pos="3 0 0"/></body>
    <body><inertial pos="0 0 0" mass="1" fullinertia="4 4 5 1 0 0"/></body>
    <body><geom size="2" shellinertia="true" density="1"/></body></worldbody>)");
  EXPECT_NEAR(sim.model->body_mass[1], 96000, 1e-6);
  EXPECT_TRUE(near(sim.model->body_ipos + 3, {2, 0, 0}));
  EXPECT_TRUE(
      near(sim.model->body_inertia + 3, {32000 * 13, 32000 * 13, 32000 * 8, 5, 5, 3}, 1e-6));
  EXPECT_NEAR(sim.model->body_inertia[9], 2.0 / 3 * 16 * pi * 4, 1e-6);
}

TEST(Inertia, IsUnchangedByFusingDiscardingOrAligning) {
  const auto fall = [](const std::string& options) {
    const Simulation sim("<compiler " + options + R"(/><worldbody><geom type="plane" size="0 0 1"/>
      <body pos="0 0 0.3"><joint axis="0 1 0"/><geom size="0.1" pos="0.5 0 0" contype="0" conaffinity="0"/>
        <body pos="0.3 0.1 0" euler="10 20 30"><geom type="box" size="0.1 0.05 0.02"/>
          <body pos="0.2 0 0"><joint/><geom size="0.05" pos="0.1 0 0"/><site/></body></body></body>
      <body pos="2 0 0.3"><freejoint/><geom size="0.1" pos="0.1 0 0"/><site pos="0 0.1 0"/></body></worldbody>)");
    sim.runFor(0.1);
    return std::tuple(Vector(vectorAt(sim.data->site_xpos, 6)), sim.model->nbody, sim.model->ngeom);
  };
  const auto [plain, bodies, geoms] = fall("");
  const auto [lean, fewer_bodies, fewer_geoms] =
      fall("fusestatic='true' discardvisual='true' alignfree='true'");
  EXPECT_TRUE(near(lean, plain, 1e-10));
  EXPECT_EQ(fewer_bodies, bodies - 1);
  EXPECT_EQ(fewer_geoms, geoms - 1);
}

TEST(Replicate, CopiesPosesNamesAndWhatRefersToThem) {
  const Simulation sim(
      R"(<worldbody><site name="hub"/><replicate count="3" sep="-" offset="1 0 0" euler="0 0 90">
      <body name="b"><joint name="j"/><geom size="0.1"/><site name="s"/></body></replicate></worldbody>
    <tendon><spatial name="t"><site site="hub"/><site site="s"/></spatial></tendon>
    <actuator><motor name="m" tendon="t"/></actuator>)");
  EXPECT_THAT(namesOf(sim, mjOBJ_ACTUATOR, sim.model->nactuator), ElementsAre("m-0", "m-1", "m-2"));
  EXPECT_TRUE(near(sim.data->actuator_length, {0, 1, std::sqrt(2)}));
}

const Files kChild = {{"parts/child.xml",
                       R"(<mujoco model="child"><compiler angle="radian"/><option timestep="0.001"/>
    <asset><material name="red"/></asset>
    <worldbody><body><joint name="left"/><geom size="1"/></body>
      <body name="arm"><joint name="j" range="0 2"/><geom size="1" material="red"/></body></worldbody>
    <actuator><motor name="left" joint="left"/><motor name="m" joint="j"/></actuator>
    <keyframe><key name="k" qpos="0.1 0.2" ctrl="3 4"/></keyframe></mujoco>)"}};

constexpr const char* kParent = R"(<asset><model file="parts/child.xml"/></asset>
  <worldbody><body><joint/><geom size="1"/><attach model="child" body="arm" prefix="c/"/></body></worldbody>)";

TEST(Attach, BringsASubtreeWithItsUnitsAssetsActuatorsAndKeys) {
  const Simulation sim(kParent, kChild);
  EXPECT_THAT(namesOf(sim, mjOBJ_ACTUATOR, sim.model->nactuator), ElementsAre("c/m"));
  EXPECT_EQ(sim.model->geom_matid[1], sim.id(mjOBJ_MATERIAL, "c/red"));
  EXPECT_TRUE(near(sim.model->jnt_range + 2, {0, 2}));
  EXPECT_TRUE(near(sim.data->qpos, {0, 0.2}));
  EXPECT_EQ(sim.data->ctrl[0], 4);
}

TEST(Attach, SettlesConflictingOptionsAsAsked) {
  const auto parent = [](const std::string& policy) {
    return "<compiler conflict='" + policy + "'/><option timestep='0.01'/>" + kParent;
  };
  EXPECT_EQ(Simulation(parent("warning"), kChild).model->opt.timestep, 0.01);
  EXPECT_EQ(Simulation(parent("merge"), kChild).model->opt.timestep, 0.001);
  EXPECT_THAT(errorOf(parent("error"), kChild), testing::HasSubstr("timestep"));
}

TEST(Custom, DataAndNamesAreKeptAsWritten) {
  const Simulation sim(
      R"(<custom><numeric name="n" size="3" data="1 2"/><text name="a&amp;é" data="&lt;hi&gt;"/>
      <tuple name="t"><element objtype="site" objname="s" prm="5"/></tuple></custom>
    <worldbody><site user="7"/><site name="s" user="8 9"/></worldbody>)");
  EXPECT_TRUE(near(sim.model->numeric_data, {1, 2, 0}));
  EXPECT_STREQ(sim.model->text_data + sim.model->text_adr[sim.id(mjOBJ_TEXT, "a&é")], "<hi>");
  EXPECT_EQ(sim.model->tuple_objid[0], 1);
  EXPECT_TRUE(near(sim.model->site_user, {7, 0, 8, 9}));
}

TEST(Errors, NameTheFileLineElementAndCause) {
  EXPECT_EQ(errorOf("<include file='part.xml'/>",
                    {{"part.xml",
                      "<mujoco>\n<worldbody>\n<geom name='g' size='1 x'/></worldbody></mujoco>"}}),
            "part.xml:3: <geom name=\"g\">: attribute 'size': 'x' is not a number");
  const std::pair<std::string, const char*> cases[] = {
      {"<geom size='1' colour='red'/>", "no attribute 'colour'"},
      {"<geom size='1' type='cube'/>", "'cube' is not one of plane,"},
      {"<geom type='box' size='1 1'/>", "size 3 must be positive"},
      {"<geom size='1' material='oak'/>", "no material named 'oak'"},
      {"<geom size='1' class='oak'/>", "no default class named 'oak'"},
      {"<site name='s'/><site name='s'/>", "already used"},
      {"<site quat='1 0 0 0' euler='0 0 0'/>", "cannot both be given"},
      {"<site pos='1 2'/>", "takes 3 numbers"},
      {"<site pos='nan 0 0'/>", "not a number"},
      {"<body><joint/></body>", "has no mass"},
      {"<body><inertial pos='0 0 0' mass='1' diaginertia='1 1 3'/></body>", "balanceinertia"},
      {"<body><body><freejoint/></body></body>", "free joint"},
      {"<motor/>", "<worldbody> cannot contain"},
      {"<body>", "main.xml:1:"},
      {"<include file='main.xml'/>", "includes itself"},
      {"<include file='gone.xml'/>", "gone.xml"},
      {"<replicate count='2000000000'><site/></replicate>", "the limit is"}};
  for (const auto& [contents, cause] : cases) {
    EXPECT_THAT(errorOf("<worldbody>" + contents + "</worldbody>"), testing::HasSubstr(cause));
  }
}

}  // namespace
