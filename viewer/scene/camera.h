#pragma once

#include <supple/scene_types.h>

#include "viewer/scene/geometry.h"

namespace supple::viewer {

// The point between a scene's eyes, in the model's coordinates.
Eye eyeInModel(const mjvScene& scene);

// A drag as a motion in the world: in the level axes of a view toward `forward`.
Vec3d dragDisplacement(int action, double dx, double dy, const Vec3d& forward);

// A drag as a rotation vector, in turns of unit gain.
Vec3d dragRotation(int action, double dx, double dy, const Vec3d& forward);

// From the middle of the frustum to its side, on the near plane.
inline double halfWidth(const mjvGLCamera& camera, double aspect) {
  if (camera.frustum_width > 0) return camera.frustum_width;
  return 0.5 * aspect * (camera.frustum_top - camera.frustum_bottom);
}

}  // namespace supple::viewer
