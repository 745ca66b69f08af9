// The instances of plugins in a model and its data.
#pragma once

#include <supple/plugin.h>

namespace supple {

// Fails if the instance's slot is empty.
const mjpPlugin& pluginOf(const mjModel& m, int instance);

// mjData.nplugin counts the instances that have started, so that only those are destroyed.
void startPlugins(const mjModel& m, mjData& d);
void destroyPlugins(mjData& d);
void resetPlugins(const mjModel& m, mjData& d);
void copyPlugins(const mjModel& m, mjData& to, const mjData& from);

// Sets the rates of the plugins' own activations, and then the forces.
void runActuatorPlugins(const mjModel* m, mjData* d);
void runSensorPlugins(const mjModel* m, mjData* d, mjtStage stage);
void runPassivePlugins(const mjModel* m, mjData* d);
void advancePlugins(const mjModel* m, mjData* d);

inline int sensorStage(const mjpPlugin& plugin) {
  return plugin.needstage == mjSTAGE_NONE ? mjSTAGE_POS : plugin.needstage;
}

// What an instance keeps in mjData.plugin_data.
inline void* privateData(const mjData& d, int instance) {
  return reinterpret_cast<void*>(d.plugin_data[instance]);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace supple
