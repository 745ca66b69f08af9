#pragma once

#include <future>

#include "viewer/app/session.h"
#include "viewer/app/watcher.h"

namespace supple::viewer {

// Where a session's world comes from. It loads in the background, and again when its files change.
// A load that fails leaves the last good world in place.
class Document {
 public:
  void open(const std::filesystem::path& path);
  void open(std::function<World()> loader);
  void reload() { wanted_ = static_cast<bool>(loader_); }

  // Starts and finishes loads. Takes the session's lock when it needs it.
  void poll(Session& session);

  bool loading() const { return wanted_ || pending_.valid(); }
  bool reloadable() const { return static_cast<bool>(loader_); }
  // Of the file that the world was loaded from, or empty.
  const std::filesystem::path& path() const { return shown_path_; }

 private:
  std::function<World()> loader_;
  std::filesystem::path path_, pending_path_, shown_path_;
  Watcher watcher_;
  bool wanted_ = false;
  std::future<World> pending_;
};

// The state as an MJCF keyframe.
std::string keyframeText(const mjModel& m, const mjData& d);
// A view as an MJCF camera in the world body.
std::string cameraText(const mjvGLCamera& camera);

}  // namespace supple::viewer
