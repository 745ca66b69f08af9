#include "engine/data/plugins.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "engine/data/callbacks.h"

namespace supple {
namespace {

void compute(const mjModel* m, mjData* d, int instance, mjtPluginCapabilityBit capability) {
  const mjpPlugin& plugin = pluginOf(*m, instance);
  if (plugin.capabilityflags & capability && plugin.compute) {
    callBack(plugin.compute, m, d, instance, capability);
  }
}

}  // namespace

const mjpPlugin& pluginOf(const mjModel& m, int instance) {
  const mjpPlugin* plugin = mjp_getPluginAtSlot(m.plugin[instance]);
  if (!plugin) fail("no plugin is registered in slot {}", m.plugin[instance]);
  return *plugin;
}

void startPlugins(const mjModel& m, mjData& d) {
  for (int i : upTo(m.nplugin)) {
    const mjpPlugin& plugin = pluginOf(m, i);
    d.plugin[i] = m.plugin[i];
    if (plugin.init && runUserCode(plugin.init, &m, &d, i) < 0) {
      fail("instance {} of the plugin '{}' could not start", i, plugin.name);
    }
    d.nplugin = i + 1;
  }
}

void destroyPlugins(mjData& d) {
  for (int i : upTo(d.nplugin)) {
    const mjpPlugin* plugin = mjp_getPluginAtSlot(d.plugin[i]);
    if (plugin && plugin->destroy) plugin->destroy(&d, i);
  }
}

void resetPlugins(const mjModel& m, mjData& d) {
  for (int i : upTo(d.nplugin)) {
    if (const auto reset = pluginOf(m, i).reset) {
      runUserCode(reset, &m, d.plugin_state + m.plugin_stateadr[i], privateData(d, i), i);
    }
  }
}

void copyPlugins(const mjModel& m, mjData& to, const mjData& from) {
  for (int i : upTo(m.nplugin)) {
    if (const auto copy = pluginOf(m, i).copy) runUserCode(copy, &to, &m, &from, i);
  }
}

void runActuatorPlugins(const mjModel* m, mjData* d) {
  for (int a : upTo(m->nactuator)) {
    if (m->actuator_plugin[a] < 0) continue;
    const int own = m->actuator_actnum[a] - (m->actuator_dyntype[a] != mjDYN_NONE);
    if (own > 0) std::fill_n(d->act_dot + m->actuator_actadr[a], own, 0.0);
  }
  for (int i : upTo(m->nplugin)) {
    const mjpPlugin& plugin = pluginOf(*m, i);
    if (plugin.capabilityflags & mjPLUGIN_ACTUATOR && plugin.actuator_act_dot) {
      callBack(plugin.actuator_act_dot, m, d, i);
    }
  }
  for (int i : upTo(m->nplugin)) compute(m, d, i, mjPLUGIN_ACTUATOR);
}

void runSensorPlugins(const mjModel* m, mjData* d, mjtStage stage) {
  for (int i : upTo(m->nplugin)) {
    if (sensorStage(pluginOf(*m, i)) == stage) compute(m, d, i, mjPLUGIN_SENSOR);
  }
}

void runPassivePlugins(const mjModel* m, mjData* d) {
  for (int i : upTo(m->nplugin)) compute(m, d, i, mjPLUGIN_PASSIVE);
}

void advancePlugins(const mjModel* m, mjData* d) {
  for (int i : upTo(m->nplugin)) {
    if (const auto advance = pluginOf(*m, i).advance) callBack(advance, m, d, i);
  }
}

}  // namespace supple
