#pragma once

#include "viewer/app/session.h"
#include "viewer/app/window.h"

namespace supple::viewer {

// What the mouse does in the scene: steering the camera, selecting and dragging.
class Mouse {
 public:
  // Where the scene is, in pixels from the upper left.
  struct Area {
    double left, top, width, height;
  };

  // `over_scene` says whether the pointer is clear of the panels. Needs the session's lock.
  void handle(const Event& event, bool over_scene, Area area, const mjvScene& scene,
              Session& session);

 private:
  void press(const Event& event, Area area, const mjvScene& scene, Session& session);
  void doubleClick(const Event& event, Area area, const mjvScene& scene, Session& session) const;
  void drag(double dx, double dy, const mjvScene& scene, Session& session) const;

  double x_ = 0, y_ = 0;
  int held_ = -1;  // the button of the drag under way
  bool shift_ = false;
  Event last_press_{.code = -1};
};

}  // namespace supple::viewer
