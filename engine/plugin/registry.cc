#include "engine/plugin/registry.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <memory>
#include <mutex>
#include <set>

#include "engine/base/system.h"
#include "engine/data/plugins.h"
#include "engine/plugin/builtin.h"

namespace supple {
namespace {

// A copy that owns its strings, since the caller's may be temporary.
struct Entry {
  explicit Entry(const mjpPlugin& given) : plugin(given), name(given.name) {
    keys.assign(given.attributes, given.attributes + given.nattribute);
    for (const std::string& key : keys) key_pointers.push_back(key.c_str());
    plugin.name = name.c_str();
    plugin.attributes = key_pointers.data();
  }

  bool sameAs(const Entry& other) const {
    // The members from the flags on are plain numbers and pointers, with no padding.
    constexpr size_t kCode = offsetof(mjpPlugin, capabilityflags);
    const auto code = [](const Entry& entry) {
      return reinterpret_cast<const char*>(&entry.plugin) + kCode;
    };
    return keys == other.keys && !std::memcmp(code(*this), code(other), sizeof(mjpPlugin) - kCode);
  }

  mjpPlugin plugin;
  std::string name;
  std::vector<std::string> keys;
  std::vector<const char*> key_pointers;
};

class Registry {
 public:
  Registry() {
    for (const auto describe : kBuiltinPlugins) add(describe());
  }

  int add(const mjpPlugin& plugin) {
    auto entry = std::make_unique<Entry>(plugin);
    const std::lock_guard lock(adding_);
    if (const int slot = find(plugin.name); slot >= 0) {
      if (entry->sameAs(*entries_[slot])) return slot;
      fail("another plugin named '{}' is already registered", plugin.name);
    }
    if (count_ == kSlots) fail("no more than {} plugins can be registered", kSlots);
    entries_[count_] = std::move(entry);
    return count_++;
  }

  int find(std::string_view name) const {
    for (int slot : upTo(count())) {
      if (entries_[slot]->name == name) return slot;
    }
    return -1;
  }

  int count() const { return count_; }
  const mjpPlugin* at(int slot) const {
    return slot >= 0 && slot < count() ? &entries_[slot]->plugin : nullptr;
  }

 private:
  static constexpr int kSlots = 1024;
  std::unique_ptr<Entry> entries_[kSlots];
  std::atomic<int> count_ = 0;
  std::mutex adding_;
};

// Never destroyed, since a program's own static objects may hold data until it exits.
Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

}  // namespace

void loadPluginLibrary(const char* path) {
  if (!path) fail("the path of the plugin library is null");
  os::loadLibrary(path);
}

void loadPluginFolder(const char* folder, mjfPluginLibraryLoadCallback callback) {
  if (!folder) fail("the folder of plugin libraries is null");
  std::set<std::filesystem::path> libraries;
  std::error_code missing;  // programs pass a folder that need not exist
  for (const auto& file : std::filesystem::directory_iterator(folder, missing)) {
    if (file.path().extension() == os::libraryExtension()) libraries.insert(file.path());
  }
  for (const auto& library : libraries) {
    const int first = registry().count();
    os::loadLibrary(library);
    const int added = registry().count() - first;
    if (callback) callback(library.filename().string().c_str(), added ? first : -1, added);
  }
}

int pluginCount() { return registry().count(); }

const mjpPlugin* pluginAtSlot(int slot) { return registry().at(slot); }

int registerPlugin(const mjpPlugin& plugin) {
  if (!plugin.name || !*plugin.name) fail("a plugin needs a name");
  if (plugin.nattribute < 0 || (plugin.nattribute > 0 && !plugin.attributes) ||
      std::count(plugin.attributes, plugin.attributes + plugin.nattribute, nullptr)) {
    fail("the plugin '{}' must list as many attributes as nattribute says", plugin.name);
  }
  return registry().add(plugin);
}

int slotOfPlugin(std::string_view name) { return registry().find(name); }

// The values follow each other in the order of the keys, each ended by a zero.
const char* configText(const mjModel& m, int instance, std::string_view key) {
  const mjpPlugin& plugin = pluginOf(m, instance);
  const char* value = m.plugin_attr + m.plugin_attradr[instance];
  for (int i : upTo(plugin.nattribute)) {
    if (key == plugin.attributes[i]) return value;
    value += std::strlen(value) + 1;
  }
  return nullptr;
}

}  // namespace supple
