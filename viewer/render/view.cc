#include "viewer/render/view.h"

#include "generated/api.h"
#include "viewer/scene/camera.h"

namespace supple::viewer {

View View::of(const mjvGLCamera& camera, const mjvScene& scene, mjrRect viewport) {
  const Pose room{vectorAt(camera.pos)};
  Pose model;
  api::mjv_room2model(&model.pos.x, &model.quat.w, &room.pos.x, &room.quat.w, &scene);
  const Vec3d forward = normalized(model.quat * vectorAt(camera.forward));
  const Vec3d right = normalized(cross(forward, model.quat * vectorAt(camera.up)));
  const double shrink = scene.enabletransform ? 1 / scene.scale : 1;
  const double unit = camera.orthographic ? shrink : 1 / camera.frustum_near;
  const double half_width = halfWidth(camera, 1.0 * viewport.width / viewport.height);
  return {model.pos,
          forward,
          right,
          cross(right, forward),
          (camera.frustum_center - half_width) * unit,
          (camera.frustum_center + half_width) * unit,
          camera.frustum_bottom * unit,
          camera.frustum_top * unit,
          camera.frustum_near * shrink,
          camera.frustum_far * shrink,
          camera.orthographic != 0};
}

View View::mirroredIn(const Plane& mirror) const {
  View image = *this;
  image.eye = eye - mirror.normal * (2 * mirror(eye));
  for (Vec3d* axis : {&image.forward, &image.right, &image.up}) *axis = mirror.mirror(*axis);
  return image;
}

Projection View::projection(double near_z, double far_z) const {
  const Plane one{{}, 1}, along = Plane::through(eye, forward), w = parallel ? one : along;
  const auto across = [&](const Vec3d& axis, double low, double high) {
    return (Plane::through(eye, axis) * 2 + w * -(high + low)) * (1 / (high - low));
  };
  // 0 on the near plane and w on the far one.
  const Plane share = (along + one * -near) * ((parallel ? 1 : far) / (far - near));
  return {across(right, left_edge, right_edge), across(up, bottom_edge, top_edge),
          w * near_z + share * (far_z - near_z), w};
}

}  // namespace supple::viewer
