// What belongs to the whole library: plugins, the cache of assets, and the log.
#include <dlfcn.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include "engine/base/error.h"
#include "engine/plugin/registry.h"
#include "generated/tools.h"
#include "python/bindings/module.h"

namespace supple::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;

// A plugin's calls of the C API must reach this module's engine, and not the shared library's.
void offerSymbols() {
  Dl_info self;
  if (dladdr(reinterpret_cast<void*>(&offerSymbols), &self))
    dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

void bindPlugins(nb::module_& module) {
  module.def(
      "mj_loadPluginLibrary",
      [](const Path& path) {
        offerSymbols();
        loadPluginLibrary(path.c_str());
      },
      "path"_a, "Loads a shared library, which registers its plugins.");
  module.def(
      "mj_loadAllPluginLibraries",
      [](const Path& folder) {
        offerSymbols();
        loadPluginFolder(folder.c_str(), nullptr);
      },
      "directory"_a, "Loads each shared library in a folder.");
}

void bindCache(nb::module_& module) {
  const nb::class_<mjCache> type(module, "_MjCache");
  module.def("mj_getCache", api::mj_getCache, nb::rv_policy::reference,
             "The cache of assets that all compilations share.");
  const auto bind = [&]<class Result, class Cache>(const char* name, Result (*function)(Cache*),
                                                   const char* doc) {
    module.def(name, function, "cache"_a, doc);
  };
  bind("mj_getCacheSize", api::mj_getCacheSize, "The bytes that it holds.");
  bind("mj_getCacheCapacity", api::mj_getCacheCapacity, "The most bytes that it holds.");
  bind("mj_clearCache", api::mj_clearCache, "Empties it.");
  module.def("mj_setCacheCapacity", api::mj_setCacheCapacity, "cache"_a, "size"_a,
             "Sets the most bytes that it holds, and gives that. 0 turns it off.");
}

void bindLog(nb::module_& module) {
  nb::class_<mjLogConfig>(module, "MjLogConfig", "What is done with messages.")
      .def(nb::init<>())
      .def_static("get", mju_getLogConfig, "A copy of the settings in use.")
      .def(
          "set", [](const mjLogConfig& self) { mju_setLogConfig(self); }, "Puts these to use.")
      .def_rw("logto_console", &mjLogConfig::logto_console)
      .def_rw("logto_file", &mjLogConfig::logto_file)
      .def_rw("topics", &mjLogConfig::topics)
      .def_prop_rw(
          "logfile", [](const mjLogConfig& self) { return decoded(self.logfile); },
          [](mjLogConfig& self, const Path& path) {
            if (path.native().size() >= sizeof self.logfile)
              throw nb::value_error("the path is too long");
            copyMessage(path.c_str(), self.logfile, sizeof self.logfile);
          });
  module.def("mju_writeLog", mju_writeLog, "type"_a, "msg"_a, "Appends a message to the log file.");
}

}  // namespace

void bindLibrary(nb::module_& module) {
  bindPlugins(module);
  bindCache(module);
  bindLog(module);
}

}  // namespace supple::python
