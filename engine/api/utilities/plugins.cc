// The C functions of plugin.h.
#include "engine/api/guard.h"
#include "engine/plugin/registry.h"

void mjp_defaultPlugin(mjpPlugin* plugin) { *plugin = {}; }

int mjp_registerPlugin(const mjpPlugin* plugin) {
  return supple::guard([&] {
    if (!plugin) supple::fail("the plugin is null");
    return supple::registerPlugin(*plugin);
  });
}

int mjp_pluginCount() { return supple::pluginCount(); }

const mjpPlugin* mjp_getPlugin(const char* name, int* slot) {
  const int found = name ? supple::slotOfPlugin(name) : -1;
  if (slot) *slot = found;
  return supple::pluginAtSlot(found);
}

const mjpPlugin* mjp_getPluginAtSlot(int slot) { return supple::pluginAtSlot(slot); }

const char* mj_getPluginConfig(const mjModel* m, int plugin_id, const char* attrib) {
  if (!m || !attrib || plugin_id < 0 || plugin_id >= m->nplugin) return nullptr;
  return supple::guard([&] { return supple::configText(*m, plugin_id, attrib); });
}

void mj_loadPluginLibrary(const char* path) {
  supple::guard([&] { supple::loadPluginLibrary(path); });
}

void mj_loadAllPluginLibraries(const char* directory, mjfPluginLibraryLoadCallback callback) {
  supple::guard([&] { supple::loadPluginFolder(directory, callback); });
}
