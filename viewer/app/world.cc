#include "viewer/app/world.h"

#include <fmt/core.h>

#include <mutex>
#include <stdexcept>

namespace supple::viewer {
namespace {

std::mutex handler_mutex;
int handler_users = 0;
void (*earlier_handler)(const char*) = nullptr;

}  // namespace

World worldOf(mjModel* model) {
  const std::shared_ptr<mjModel> owner(model, mj_deleteModel);
  // Freeing data reads its model.
  return {owner, {mj_makeData(model), [owner](mjData* data) { mj_deleteData(data); }}};
}

World loadWorld(const std::filesystem::path& path) {
  char error[2000] = "";
  mjModel* model = mj_loadXML(path.c_str(), nullptr, error, sizeof error);
  if (!model) throw std::runtime_error(error);
  return worldOf(model);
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
