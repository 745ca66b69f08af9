// The instances of plugins, and the links to them.
#include "engine/data/plugins.h"

#include "compiler/assets/isosurface.h"
#include "compiler/build/build.h"
#include "engine/plugin/registry.h"

namespace supple {
namespace {

int slotOf(const Plugin& instance) {
  const int slot = slotOfPlugin(*instance.plugin_name);
  if (slot < 0) fail("no plugin named '{}' is registered", *instance.plugin_name);
  return slot;
}

const mjpPlugin& codeOf(const Plugin& instance) { return *mjp_getPluginAtSlot(slotOf(instance)); }

const Plugin& linkedInstance(const Build& build, const mjsPlugin& link) {
  const auto* instance = link.name->empty() ? link.element : &build.find(mjOBJ_PLUGIN, *link.name);
  if (!instance) fail("it needs a plugin or an instance");
  return static_cast<const Plugin&>(*instance);
}

const Plugin& capableInstance(const Build& build, const mjsPlugin& link,
                              mjtPluginCapabilityBit capability) {
  const Plugin& instance = linkedInstance(build, link);
  if (!link.plugin_name->empty() && *link.plugin_name != *instance.plugin_name) {
    fail("the instance '{}' is not of the plugin '{}'", instance.name, *link.plugin_name);
  }
  const mjpPlugin& code = codeOf(instance);
  const bool complete = capability == mjPLUGIN_SDF
                            ? code.sdf_distance && code.sdf_gradient
                            : code.compute && (capability != mjPLUGIN_SENSOR || code.nsensordata);
  if (!(code.capabilityflags & capability) || !complete) {
    fail("the plugin '{}' does not compute {}", code.name,
         capability == mjPLUGIN_ACTUATOR  ? "actuator forces"
         : capability == mjPLUGIN_SENSOR  ? "sensors"
         : capability == mjPLUGIN_PASSIVE ? "passive forces"
                                          : "shapes");
  }
  return instance;
}

// In the order of the plugin's keys.
std::vector<const char*> configValues(const Plugin& instance) {
  const mjpPlugin& code = codeOf(instance);
  const std::span keys(code.attributes, code.nattribute);
  for (const auto& [key, value] : instance.config) {
    if (!std::ranges::count(keys, key))
      fail("the plugin '{}' has no key '{}'{}", code.name, key,
           suggestion(key, {keys.begin(), keys.end()}));
  }
  std::vector<const char*> values;
  for (const char* key : keys) {
    const auto found = instance.config.find(key);
    values.push_back(found == instance.config.end() ? "" : found->second.c_str());
  }
  return values;
}

void dropUnusedInstances(Build& build) {
  std::set<const Plugin*> used;
  forEachKind([&]<class N>() {
    if constexpr (kLinksToPlugin<N>) {
      build.each<N>([&](const N& node) {
        if (node.plugin.active) used.insert(&linkedInstance(build, node.plugin));
      });
    }
  });
  const auto unused = [&](const Plugin* instance) {
    return (instance->name.empty() || instance->is_pattern) && !used.contains(instance);
  };
  for (Plugin* instance : build.all<Plugin>()) {
    if (unused(instance)) instance->id = -1;
  }
  if (std::erase_if(build.all<Plugin>(), unused)) build.number();
}

}  // namespace

MeshData meshFromPlugin(const Build& build, const Mesh& mesh) {
  const Plugin& instance = capableInstance(build, mesh.plugin, mjPLUGIN_SDF);
  const mjpPlugin& code = codeOf(instance);
  if (!code.sdf_aabb || !code.sdf_staticdistance) {
    fail("the plugin '{}' needs sdf_aabb and sdf_staticdistance to make a mesh", code.name);
  }
  if (!isZero(Vec3d::load(mesh.scale) - Vec3d{1, 1, 1}) || !isZero(Vec3d::load(mesh.refpos)) ||
      !isZero(Quatd::load(mesh.refquat).vector())) {
    fail("a mesh from a plugin cannot have scale, refpos or refquat");
  }
  std::vector<const char*> keys(code.attributes, code.attributes + code.nattribute);
  std::vector<double> numbers(keys.size());
  if (code.sdf_attribute)
    code.sdf_attribute(numbers.data(), keys.data(), configValues(instance).data());

  double box[6] = {};
  code.sdf_aabb(box, numbers.data());
  const Vec3d half = Vec3d::load(box + 3);
  const double total = half.x + half.y + half.z;
  if (!(largest(-half) < 0) || !std::isfinite(total)) fail("the plugin gives it an empty box");
  constexpr double kCellsAlongAllAxes = 300;
  std::array<int, 3> samples{};
  for (int i : upTo(3))
    samples[i] = std::max(static_cast<int>(kCellsAlongAllAxes / total * half[i]), 2) + 1;
  const auto distance = [&](const Vec3d& p) {
    return code.sdf_staticdistance(std::array{p.x, p.y, p.z}.data(), numbers.data());
  };
  return meshIsosurface(distance, Bounds::around(Vec3d::load(box), half), samples);
}

void storePlugins(Build& build) {
  Model& m = build.m;
  dropUnusedInstances(build);
  build.draft.setCount(&mjModel::nplugin, build.all<Plugin>().size());
  build.each<Plugin>([&](const Plugin& instance) {
    std::string values;
    for (const char* value : configValues(instance)) (values += value) += '\0';
    if (values.empty()) values += '\0';
    m.plugin[instance.id] = slotOf(instance);
    m.plugin_attradr[instance.id] = build.draft.extend(&mjModel::npluginattr, values.size());
    std::ranges::copy(values, m.plugin_attr + m.plugin_attradr[instance.id]);
  });
}

int instanceId(const Build& build, const mjsPlugin& link, mjtPluginCapabilityBit capability) {
  return link.active ? capableInstance(build, link, capability).id : -1;
}

int64_t linkPluginSensor(Build& build, const Sensor& sensor) {
  Model& m = build.m;
  const int instance = m.sensor_plugin[sensor.id] =
      capableInstance(build, sensor.plugin, mjPLUGIN_SENSOR).id;
  const mjpPlugin& code = pluginOf(*raw(m), instance);
  m.sensor_needstage[sensor.id] = sensorStage(code);
  build.draft.fillReserved();
  const int count = code.nsensordata(raw(m), instance, sensor.id);
  if (count < 0) fail("the plugin '{}' gives it a negative size", code.name);
  return count;
}

void storePluginStates(Build& build) {
  Model& m = build.m;
  build.each<Plugin>([&](const Plugin& instance) {
    const mjpPlugin& code = codeOf(instance);
    if (code.nstate) build.draft.fillReserved();
    const int count = code.nstate ? code.nstate(raw(m), instance.id) : 0;
    if (count < 0) fail("the plugin '{}' gives its state a negative size", code.name);
    m.plugin_statenum[instance.id] = count;
    m.plugin_stateadr[instance.id] = build.draft.extend(&mjModel::npluginstate, count);
  });
}

}  // namespace supple
