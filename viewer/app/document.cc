#include "viewer/app/document.h"

#include <fmt/format.h>

#include "engine/base/range.h"

namespace supple::viewer {

void Document::open(const std::filesystem::path& path) {
  open([path] { return loadWorld(path); });
  path_ = path;
}

void Document::open(std::function<World()> loader) {
  loader_ = std::move(loader);
  path_.clear();
  wanted_ = true;
}

void Document::poll(Session& session) {
  if (pending_.valid()) {
    if (pending_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    const std::lock_guard lock(session.mutex);
    try {
      session.adopt(pending_.get(), session.world && pending_path_ == shown_path_);
      shown_path_ = pending_path_;
    } catch (const std::exception& failure) {
      session.complain(failure.what());
    }
  }
  if (!watcher_.changed() && !wanted_) return;
  wanted_ = false;
  pending_path_ = path_;
  // Before the load, so that a save during it is not missed.
  watcher_ = path_.empty() ? Watcher() : Watcher(path_);
  pending_ = std::async(std::launch::async, loader_);
  session.changed = true;
}

std::string keyframeText(const mjModel& m, const mjData& d) {
  std::string text = fmt::format("<key time=\"{}\"", d.time);
  const auto add = [&](const char* name, const mjtNum* values, int64_t count) {
    if (count == 0) return;
    text += fmt::format("\n     {}=\"", name);
    for (int i : upTo(count)) text += fmt::format("{}{}", values[i], i + 1 < count ? ' ' : '"');
  };
  add("qpos", d.qpos, m.nq);
  add("qvel", d.qvel, m.nv);
  add("act", d.act, m.na);
  add("ctrl", d.ctrl, m.nu);
  add("mpos", d.mocap_pos, 3 * m.nmocap);
  add("mquat", d.mocap_quat, 4 * m.nmocap);
  return text + "/>\n";
}

}  // namespace supple::viewer
