#include "viewer/app/document.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/base/range.h"
#include "viewer/scene/geometry.h"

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
      // A loader gives data in the state that it wants.
      const Keep keep = pending_path_ != shown_path_ ? Keep::kNothing
                        : shown_path_.empty()        ? Keep::kView
                                                     : Keep::kViewAndState;
      session.adopt(pending_.get(), keep);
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

std::string cameraText(const mjvGLCamera& camera) {
  const auto text = [](Vec3d v) {
    // To a micrometer, and with no -0.
    const auto tidy = [](double value) { return std::round(value * 1e6) / 1e6 + 0.0; };
    return fmt::format("{} {} {}", tidy(v.x), tidy(v.y), tidy(v.z));
  };
  const Vec3d up = vectorAt(camera.up), right = cross(vectorAt(camera.forward), up);
  const double height = camera.frustum_top - camera.frustum_bottom;
  const double fovy =
      camera.orthographic ? height : 2 * std::atan2(height / 2, camera.frustum_near) * 180 / mjPI;
  return fmt::format("<camera pos=\"{}\" xyaxes=\"{} {}\" fovy=\"{:.5g}\"{}/>\n",
                     text(vectorAt(camera.pos)), text(right), text(up), fovy,
                     camera.orthographic ? " projection=\"orthographic\"" : "");
}

}  // namespace supple::viewer
