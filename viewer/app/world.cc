#include "viewer/app/world.h"

#include <fmt/format.h>

#include <mutex>
#include <stdexcept>

namespace supple::viewer {
namespace {

constexpr int kMessageSize = 2000;

std::mutex handler_mutex;
int handler_users = 0;
void (*earlier_handler)(const char*) = nullptr;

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

void saveWorld(const World& world, const std::filesystem::path& path) {
  char error[kMessageSize] = "";
  if (!mj_copyBack(world.spec.get(), world.model.get()))
    throw std::runtime_error(mjs_getError(world.spec.get()));
  if (mj_saveXML(world.spec.get(), path.c_str(), error, sizeof error) != 0)
    throw std::runtime_error(error);
}

std::string nameOf(const mjModel& m, mjtObj type, int id, const char* kind) {
  const char* name = mj_id2name(&m, type, id);
  return name ? name : fmt::format("{} {}", kind, id);
}

ThrowingErrors::ThrowingErrors() {
  const std::lock_guard lock(handler_mutex);
  if (handler_users++ > 0) return;
  earlier_handler = mju_user_error;
  mju_user_error = [](const char* message) { throw std::runtime_error(message); };
}

ThrowingErrors::~ThrowingErrors() {
  const std::lock_guard lock(handler_mutex);
  if (--handler_users == 0) mju_user_error = earlier_handler;
}

}  // namespace supple::viewer
