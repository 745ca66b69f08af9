#include "viewer/app/world.h"

#include <fmt/format.h>

#include <atomic>
#include <mutex>
#include <stdexcept>

namespace supple::viewer {
namespace {

constexpr int kMessageSize = 2000;

std::mutex handler_mutex;
int handler_users = 0;
mjfLogHandler earlier_handler = nullptr;
std::atomic<int> throwing_everywhere = 0;
thread_local int throwing_here = 0;

void throwOrPassOn(const mjLogMessage* message) {
  if (message->level >= mjLOG_ERROR && throwing_here + throwing_everywhere > 0)
    throw std::runtime_error(message->subject);
  // Another thread may be between installing this and noting the earlier one.
  std::unique_lock lock(handler_mutex);
  const mjfLogHandler handler = earlier_handler;
  lock.unlock();
  handler(message);
}

World compiled(mjSpec* parsed, const char* error) {
  const std::shared_ptr<mjSpec> spec(parsed, mj_deleteSpec);
  if (!spec) throw std::runtime_error(error);
  mjModel* model = mj_compile(spec.get(), nullptr);
  if (!model) throw std::runtime_error(mjs_getError(spec.get()));
  World world = worldOf(model);
  world.spec = spec;
  return world;
}

}  // namespace

World worldOf(mjModel* model) {
  const std::shared_ptr<mjModel> owner(model, mj_deleteModel);
  // Freeing data reads its model.
  return {owner, {mj_makeData(model), [owner](mjData* data) { mj_deleteData(data); }}};
}

World loadWorld(const std::filesystem::path& path) {
  if (path.extension() == ".mjb") {
    mjModel* model = mj_loadModel(path.c_str(), nullptr);
    if (!model) throw std::runtime_error(path.string() + " cannot be read as a binary model");
    return worldOf(model);
  }
  char error[kMessageSize] = "";
  try {
    return compiled(mj_parseWithVisuals(path.c_str(), nullptr, error, sizeof error), error);
  } catch (const std::runtime_error& problem) {
    World world = compiled(mj_parse(path.c_str(), nullptr, nullptr, error, sizeof error), error);
    mju_warning("The visuals are left out. %s", problem.what());
    return world;
  }
}

void saveWorld(const World& world, const std::filesystem::path& path, bool binary) {
  char error[kMessageSize] = "";
  if (binary) {
    if (path.extension() != ".mjb")
      throw std::runtime_error("cannot write " + path.string() + ": the name must end in .mjb");
    if (mj_encode(nullptr, world.model.get(), path.c_str(), nullptr, nullptr, error, sizeof error) <
        0)
      throw std::runtime_error(error);
    return;
  }
  if (!mj_copyBack(world.spec.get(), world.model.get()))
    throw std::runtime_error(mjs_getError(world.spec.get()));
  if (mj_saveXML(world.spec.get(), path.c_str(), error, sizeof error) != 0)
    throw std::runtime_error(error);
}

void loadPlugins(const std::filesystem::path& path) {
  // A bare name would be looked for among the system's libraries.
  const std::filesystem::path whole = absolute(path);
  is_directory(whole) ? mj_loadAllPluginLibraries(whole.c_str(), nullptr)
                      : mj_loadPluginLibrary(whole.c_str());
}

std::string nameOf(const mjModel& m, mjtObj type, int id, const char* kind) {
  const char* name = mj_id2name(&m, type, id);
  return name ? name : fmt::format("{} {}", kind, id);
}

ThrowingErrors::ThrowingErrors(Reach reach) : reach_(reach) {
  reach == kAllThreads ? throwing_everywhere++ : throwing_here++;
  const std::lock_guard lock(handler_mutex);
  if (handler_users++ > 0) return;
  const mjfLogHandler present = mju_setLogHandler(throwOrPassOn);
  if (present != throwOrPassOn) earlier_handler = present;
}

ThrowingErrors::~ThrowingErrors() {
  reach_ == kAllThreads ? throwing_everywhere-- : throwing_here--;
  const std::lock_guard lock(handler_mutex);
  if (--handler_users > 0) return;
  // A handler that the program has set meanwhile stays.
  const mjfLogHandler present = mju_setLogHandler(earlier_handler);
  if (present != throwOrPassOn) mju_setLogHandler(present);
}

}  // namespace supple::viewer
