// The plugins that models can name. Slots are never emptied, so reading takes no lock.
#pragma once

#include <supple/plugin.h>

#include <string_view>

namespace supple {

// Registering the very same plugin again gives its old slot.
int registerPlugin(const mjpPlugin& plugin);

void loadPluginLibrary(const char* path);
void loadPluginFolder(const char* folder, mjfPluginLibraryLoadCallback callback);

int pluginCount();
// Null if the slot is empty.
const mjpPlugin* pluginAtSlot(int slot);
// -1 if there is none.
int slotOfPlugin(std::string_view name);

// Null if the plugin has no such key.
const char* configText(const mjModel& m, int instance, std::string_view key);

}  // namespace supple
