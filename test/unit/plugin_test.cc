// The plugin API, through a plugin that has every capability but shapes.
#include "test/simulation.h"

namespace {

using testing::HasSubstr;

int live_instances = 0;

int& countOf(const mjData* d, int instance) {
  return *reinterpret_cast<int*>(d->plugin_data[instance]);  // NOLINT(performance-no-int-to-ptr)
}

// Its state is a temperature that starts at 20 and rises by 1 each step, and its private data
// counts the steps. It drives its actuators with gain * ctrl, and pushes the first dof with 1 N.
mjpPlugin heater() {
  static const char* const keys[] = {"gain", "label"};
  mjpPlugin plugin;
  mjp_defaultPlugin(&plugin);
  plugin.name = "test.heater";
  plugin.nattribute = 2;
  plugin.attributes = keys;
  plugin.capabilityflags = mjPLUGIN_ACTUATOR | mjPLUGIN_SENSOR | mjPLUGIN_PASSIVE;
  plugin.needstage = mjSTAGE_VEL;
  plugin.nstate = [](const mjModel*, int) { return 1; };
  plugin.nsensordata = [](const mjModel*, int, int) { return 2; };
  plugin.init = [](const mjModel* m, mjData* d, int i) {
    if (std::string(mj_getPluginConfig(m, i, "label")) == "broken") return -1;
    d->plugin_data[i] = reinterpret_cast<uintptr_t>(new int(0));
    live_instances++;
    return 0;
  };
  plugin.destroy = [](mjData* d, int i) {
    delete &countOf(d, i);
    live_instances--;
  };
  plugin.copy = [](mjData* to, const mjModel*, const mjData* from, int i) {
    countOf(to, i) = countOf(from, i);
  };
  plugin.reset = [](const mjModel*, mjtNum* state, void* count, int) {
    state[0] = 20;
    *static_cast<int*>(count) = 0;
  };
  plugin.advance = [](const mjModel* m, mjData* d, int i) {
    d->plugin_state[m->plugin_stateadr[i]] += 1;
    countOf(d, i)++;
  };
  plugin.compute = [](const mjModel* m, mjData* d, int i, int capability) {
    if (capability == mjPLUGIN_PASSIVE) d->qfrc_passive[0] += 1;
    for (int a = 0; capability == mjPLUGIN_ACTUATOR && a < m->nactuator; a++) {
      if (m->actuator_plugin[a] != i) continue;
      d->actuator_force[a] = std::stod(mj_getPluginConfig(m, i, "gain")) * d->ctrl[a];
    }
    for (int s = 0; capability == mjPLUGIN_SENSOR && s < m->nsensor; s++) {
      if (m->sensor_plugin[s] != i) continue;
      d->sensordata[m->sensor_adr[s]] = d->plugin_state[m->plugin_stateadr[i]];
      d->sensordata[m->sensor_adr[s] + 1] = countOf(d, i);
    }
  };
  return plugin;
}

mjPLUGIN_LIB_INIT(heater) {
  const mjpPlugin plugin = heater();
  mjp_registerPlugin(&plugin);
}

const std::string kShared = R"(
  <extension><plugin plugin="test.heater">
    <instance name="shared"><config key="gain" value="3"/></instance>
  </plugin></extension>
  <worldbody><body name="cart"><joint name="slide" type="slide"/><geom size="0.1"/></body></worldbody>
  <actuator><plugin joint="slide" instance="shared" forcerange="-10 10"/></actuator>
  <sensor><plugin instance="shared" cutoff="23"/><clock/></sensor>)";

TEST(Plugin, SeesMeshesAndTexturesWhileTheModelIsCompiled) {
  mjpPlugin plugin;
  mjp_defaultPlugin(&plugin);
  plugin.name = "test.surveyor";
  plugin.nstate = [](const mjModel* m, int) {
    return m->tex_data[0] + *std::max_element(m->mesh_face, m->mesh_face + 3 * m->nmeshface);
  };
  mjp_registerPlugin(&plugin);
  const Simulation sim(R"(
    <extension><plugin plugin="test.surveyor"><instance name="s"/></plugin></extension>
    <asset><mesh name="m" vertex="0 0 0  1 0 0  0 1 0  0 0 1"/>
      <texture name="t" type="2d" builtin="flat" rgb1="1 1 1" width="2" height="2"/></asset>)");
  EXPECT_EQ(sim.model->npluginstate, 255 + 3);
  EXPECT_EQ(sim.model->tex_data[0], 255);
  EXPECT_EQ(*std::max_element(sim.model->mesh_face, sim.model->mesh_face + 12), 3);
}

TEST(Plugin, IsFoundByNameAndSlot) {
  int slot = -1;
  const mjpPlugin* found = mjp_getPlugin("test.heater", &slot);
  ASSERT_NE(found, nullptr);
  EXPECT_EQ(mjp_getPluginAtSlot(slot), found);
  EXPECT_EQ(mjp_getPluginAtSlot(mjp_pluginCount()), nullptr);
  const mjpPlugin again = heater();
  EXPECT_EQ(mjp_registerPlugin(&again), slot);
  EXPECT_EQ(mjp_getPlugin("test.missing", &slot), nullptr);
  EXPECT_EQ(slot, -1);
}

TEST(Plugin, BadRegistrationsAndLibrariesAreErrors) {
  static std::string message;
  const auto previous = std::exchange(mju_user_error, [](const char* text) { message = text; });
  mjpPlugin rival = heater();
  rival.advance = nullptr;
  mjp_registerPlugin(&rival);
  EXPECT_THAT(message, HasSubstr("'test.heater' is already registered"));
  mj_loadPluginLibrary("./no_such_plugin.so");
  EXPECT_THAT(message, HasSubstr("no_such_plugin.so"));
  mju_user_error = previous;
}

TEST(Plugin, OneInstanceServesAnActuatorAndASensor) {
  Simulation sim(kShared);
  EXPECT_EQ(sim.model->nplugin, 1);
  EXPECT_EQ(sim.id(mjOBJ_PLUGIN, "shared"), 0);
  EXPECT_STREQ(mj_getPluginConfig(sim.model, 0, "label"), "");
  EXPECT_EQ(mj_getPluginConfig(sim.model, 0, "unknown"), nullptr);
  sim.data->ctrl[0] = 2;
  sim.forward();
  EXPECT_EQ(sim.data->qfrc_actuator[0], 6);
  EXPECT_EQ(sim.data->qfrc_passive[0], 1);

  sim.data->ctrl[0] = 5;
  for (int i = 0; i < 5; i++) mj_step(sim.model, sim.data);
  sim.forward();
  EXPECT_EQ(sim.data->qfrc_actuator[0], 10);
  EXPECT_TRUE(near(sim.data->sensordata, {23, 5, 0.01}));
}

TEST(Plugin, InstancesAreCopiedResetAndDestroyed) {
  {
    Simulation sim(kShared);
    mj_step(sim.model, sim.data);
    mjData* copy = mj_copyData(nullptr, sim.model, sim.data);
    mj_step(sim.model, sim.data);
    EXPECT_EQ(copy->plugin_state[0], 21);
    EXPECT_EQ(countOf(copy, 0), 1);
    mj_copyData(copy, sim.model, sim.data);
    mj_resetData(sim.model, sim.data);
    EXPECT_EQ(sim.data->plugin_state[0], 20);
    EXPECT_EQ(countOf(sim.data, 0), 0);
    EXPECT_EQ(countOf(copy, 0), 2);
    EXPECT_EQ(live_instances, 2);
    mj_deleteData(copy);
  }
  EXPECT_EQ(live_instances, 0);
}

TEST(Plugin, AFailedStartLeaksNothing) {
  EXPECT_THAT(errorOf(R"(<extension><plugin plugin="test.heater">
    <instance name="a"/><instance name="b"><config key="label" value="broken"/></instance>
  </plugin></extension>)"),
              HasSubstr("could not start"));
  EXPECT_EQ(live_instances, 0);
}

TEST(Plugin, EachReplicaGetsItsOwnInstances) {
  Simulation sim(R"(
    <extension><plugin plugin="test.heater"><instance name="warm"/></plugin></extension>
    <worldbody><replicate count="2" offset="1 0 0">
      <body><joint name="slide" type="slide"/><geom size="0.1"/><plugin instance="warm"/></body>
    </replicate></worldbody>
    <actuator><plugin joint="slide" plugin="test.heater"><config key="gain" value="2"/></plugin></actuator>)");
  EXPECT_EQ(sim.model->nplugin, 4);
  EXPECT_EQ(sim.model->body_plugin[2], sim.id(mjOBJ_PLUGIN, "warm1"));
  EXPECT_NE(sim.model->actuator_plugin[0], sim.model->actuator_plugin[1]);
  EXPECT_STREQ(mj_getPluginConfig(sim.model, sim.model->actuator_plugin[1], "gain"), "2");
}

TEST(Plugin, ComesWithAnAttachedModel) {
  Simulation sim(R"(
    <asset><model name="part" file="part.xml"/></asset>
    <worldbody><attach model="part" body="cart" prefix="a/"/><attach model="part" body="cart" prefix="b/"/></worldbody>)",
                 {{"part.xml", "<mujoco>" + kShared + "</mujoco>"}});
  EXPECT_EQ(sim.model->nplugin, 2);
  EXPECT_EQ(sim.model->actuator_plugin[1], sim.id(mjOBJ_PLUGIN, "b/shared"));
}

TEST(Plugin, BadModelsNameTheirFault) {
  const auto withBody = [](const std::string& inside) {
    return errorOf(R"(<extension><plugin plugin="test.heater"><instance name="one"/></plugin>
      <plugin plugin="mujoco.pid"/></extension><worldbody><body>)" +
                   inside + "</body></worldbody>");
  };
  EXPECT_THAT(errorOf(R"(<extension><plugin plugin="absent"/></extension>)"),
              HasSubstr("no plugin named 'absent'"));
  EXPECT_THAT(withBody("<plugin/>"), HasSubstr("needs a plugin or an instance"));
  EXPECT_THAT(withBody(R"(<plugin instance="two"/>)"), HasSubstr("named 'two'"));
  EXPECT_THAT(withBody(R"(<plugin plugin="mujoco.sdf.nut"/>)"), HasSubstr("not declared"));
  EXPECT_THAT(withBody(R"(<plugin plugin="mujoco.pid"/>)"), HasSubstr("does not compute passive"));
  EXPECT_THAT(withBody(R"(<plugin plugin="mujoco.pid" instance="one"/>)"),
              HasSubstr("is not of the plugin"));
  EXPECT_THAT(withBody(R"(<plugin plugin="test.heater"><config key="size"/></plugin>)"),
              HasSubstr("no key 'size'"));
  EXPECT_THAT(withBody(R"(<plugin instance="one"><config key="gain"/></plugin>)"),
              HasSubstr("in <extension>"));
}

}  // namespace
