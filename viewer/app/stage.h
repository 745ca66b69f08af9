#pragma once

#include "viewer/app/session.h"

namespace supple::viewer {

// The session's world as a scene, and the means to draw it.
class Stage {
 public:
  Stage();
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  // Needs the session's lock. `font_scale` is in percent.
  void update(Session& session, int font_scale, bool show_targets);
  // Needs no lock, so physics goes on meanwhile.
  void draw(mjrRect viewport);

  // Part of what has been drawn, as RGB with the lowest row first.
  std::vector<mjtByte> read(mjrRect area) const;
  // Writes part of what has been drawn as a PNG file.
  void save(mjrRect area, const std::filesystem::path& path) const;

  const mjvScene& scene() const { return scene_; }
  const mjrContext& context() const { return context_; }

 private:
  mjvScene scene_;
  mjrContext context_;
  Overlays overlays_;
  int generation_ = -1;
};

// Adds a ghost of each body that an orientation actuator drives, turned as it is told to be.
void addTargets(const mjModel& m, const mjData& d, mjvScene& scene);

}  // namespace supple::viewer
