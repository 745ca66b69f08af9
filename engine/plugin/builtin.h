// The plugins that are always registered, and what they share.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/data/plugins.h"
#include "engine/data/view.h"

namespace supple {

using PluginDescription = mjpPlugin();

PluginDescription pidPlugin, cablePlugin, touchGridPlugin;
PluginDescription boltPlugin, bowlPlugin, gearPlugin, nutPlugin, torusPlugin;

// In the order of their slots, which saved models hold: add only at the end.
constexpr PluginDescription* kBuiltinPlugins[] = {pidPlugin,  cablePlugin, touchGridPlugin,
                                                  boltPlugin, bowlPlugin,  gearPlugin,
                                                  nutPlugin,  torusPlugin};

// Of all the cables' joints, about the axes of their bodies, and zero for any other dof.
void writeCableStiffness(const Model& m, double* of_dofs);

// Reads `count` finite numbers, or none from an empty text.
std::vector<double> configNumbers(std::string_view key, const char* text, size_t count);

// The <config> of an instance.
struct Config {
  const mjModel& m;
  int instance;

  const char* text(const char* key) const;
  std::optional<double> number(const char* key) const;
  std::array<double, 2> requiredPair(const char* key) const;
};

template <class Instance>
Instance& instanceIn(const mjData* d, int instance) {
  return *static_cast<Instance*>(privateData(*d, instance));
}

// Describes a plugin whose private data is an Instance, made from the model and the instance's id.
template <class Instance>
mjpPlugin describePlugin(const char* name, std::span<const char* const> keys,
                         mjtPluginCapabilityBit capability) {
  mjpPlugin plugin{name, static_cast<int>(keys.size()), keys.data(), capability};
  plugin.nstate = [](const mjModel*, int) { return 0; };
  plugin.init = [](const mjModel* m, mjData* d, int i) {
    try {
      d->plugin_data[i] = reinterpret_cast<uintptr_t>(new Instance(view(m), i));
    } catch (const Error& error) {
      fail("plugin '{}': {}", pluginOf(*m, i).name, error.what());
    }
    return 0;
  };
  plugin.destroy = [](mjData* d, int i) { delete &instanceIn<Instance>(d, i); };
  if constexpr (requires { &Instance::compute; }) {
    plugin.compute = [](const mjModel* m, mjData* d, int i, int) {
      instanceIn<Instance>(d, i).compute(view(m), view(d));
    };
  }
  return plugin;
}

}  // namespace supple
