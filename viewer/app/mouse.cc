#include "viewer/app/mouse.h"

#include "viewer/scene/geometry.h"

namespace supple::viewer {
namespace {

constexpr double kDoubleClickSeconds = 0.4, kDoubleClickPixels = 6, kZoomPerNotch = -0.03;

}  // namespace

void Mouse::handle(const Event& event, bool over_scene, Area area, const mjvScene& scene,
                   Session& session) {
  if (event.kind == Event::kKey || event.kind == Event::kButton)
    shift_ = event.modifiers & GLFW_MOD_SHIFT;
  if (event.kind == Event::kMove) {
    if (held_ >= 0)
      drag((event.x - x_) / area.height, (event.y - y_) / area.height, scene, session);
    x_ = event.x;
    y_ = event.y;
  } else if (event.kind == Event::kButton && !event.down && event.code == held_) {
    held_ = -1;
    session.perturb.active = 0;
  } else if (!over_scene || !session.world) {
    return;
  } else if (event.kind == Event::kButton && event.down && held_ < 0) {
    press(event, area, scene, session);
  } else if (event.kind == Event::kScroll) {
    mjv_moveCamera(&session.m(), mjMOUSE_ZOOM, 0, kZoomPerNotch * event.y, &session.camera);
  }
}

void Mouse::press(const Event& event, Area area, const mjvScene& scene, Session& session) {
  const bool twice = event.code == last_press_.code &&
                     event.time - last_press_.time < kDoubleClickSeconds &&
                     std::hypot(x_ - last_press_.x, y_ - last_press_.y) < kDoubleClickPixels;
  last_press_ = {.code = twice ? -1 : event.code, .x = x_, .y = y_, .time = event.time};
  if (twice) return doubleClick(event, area, scene, session);
  held_ = event.code;
  mjvPerturb& perturb = session.perturb;
  if (!(event.modifiers & GLFW_MOD_CONTROL) || perturb.select <= 0 ||
      held_ > GLFW_MOUSE_BUTTON_RIGHT)
    return;
  mjv_initPerturb(&session.m(), &session.d(), &scene, &perturb);
  perturb.active = held_ == GLFW_MOUSE_BUTTON_LEFT ? mjPERT_ROTATE : mjPERT_TRANSLATE;
}

void Mouse::doubleClick(const Event& event, Area area, const mjvScene& scene,
                        Session& session) const {
  Vec3d point{};
  int flex = -1, skin = -1;
  const int body =
      mjv_select(&session.m(), &session.d(), &session.options, area.width / area.height,
                 (x_ - area.left) / area.width, 1 - (y_ - area.top) / area.height, &scene, &point.x,
                 nullptr, &flex, &skin);
  if (event.code == GLFW_MOUSE_BUTTON_LEFT) {
    session.select(body);
    session.perturb.flexselect = flex;
    session.perturb.skinselect = skin;
    if (body > 0) (bodyPose(session.d(), body).inverse() * point).store(session.perturb.localpos);
  } else if (event.code == GLFW_MOUSE_BUTTON_RIGHT && body >= 0) {
    point.store(session.camera.lookat);
    if (body > 0 && (event.modifiers & GLFW_MOD_CONTROL)) {
      session.camera.type = mjCAMERA_TRACKING;
      session.camera.trackbodyid = body;
    }
  }
}

void Mouse::drag(double dx, double dy, const mjvScene& scene, Session& session) const {
  const int action = held_ == GLFW_MOUSE_BUTTON_LEFT
                         ? (shift_ ? mjMOUSE_ROTATE_H : mjMOUSE_ROTATE_V)
                     : held_ == GLFW_MOUSE_BUTTON_RIGHT ? (shift_ ? mjMOUSE_MOVE_H : mjMOUSE_MOVE_V)
                                                        : mjMOUSE_ZOOM;
  if (session.perturb.active) {
    mjv_movePerturb(&session.m(), &session.d(), action, dx, dy, &scene, &session.perturb);
  } else {
    mjv_moveCamera(&session.m(), action, dx, dy, &session.camera);
  }
}

}  // namespace supple::viewer
