// The model's place in the room, for headsets: room = translate + scale * rotate * model.
#include <algorithm>

#include "engine/base/error.h"
#include "generated/api.h"
#include "viewer/scene/camera.h"

namespace supple {
namespace viewer {
namespace {

struct Placement {
  explicit Placement(const mjvScene& scene) {
    if (!scene.enabletransform) return;
    if (scene.scale < mjMINVAL) fail("the scene's scale must be positive");
    pose = {vectorAt(scene.translate), normalized(quatAt(scene.rotate))};
    scale = scene.scale;
  }

  Pose pose;
  double scale = 1;
};

Eye eyeInRoom(const mjvScene& scene) {
  const mjvGLCamera mean = api::mjv_averageCamera(scene.camera, scene.camera + 1);
  return {vectorAt(mean.pos), vectorAt(mean.forward), vectorAt(mean.up)};
}

void storeEye(const Eye& eye, double* pos, double* forward, double* up) {
  storeIfWanted(eye.pos, pos);
  storeIfWanted(eye.forward, forward);
  storeIfWanted(eye.up, up);
}

}  // namespace

Eye eyeInModel(const mjvScene& scene) {
  const Placement model(scene);
  const Pose back = model.pose.inverse();
  const Eye eye = eyeInRoom(scene);
  return {back * eye.pos / model.scale, back.quat * eye.forward, back.quat * eye.up};
}

}  // namespace viewer

using namespace viewer;

void api::mjv_room2model(mjtNum* modelpos, mjtNum* modelquat, const mjtNum* roompos,
                         const mjtNum* roomquat, const mjvScene* scn) {
  const Placement model(*scn);
  const Pose pose = model.pose.inverse() * Pose{vectorAt(roompos), quatAt(roomquat)};
  (pose.pos / model.scale).store(modelpos);
  pose.quat.store(modelquat);
}

void api::mjv_model2room(mjtNum* roompos, mjtNum* roomquat, const mjtNum* modelpos,
                         const mjtNum* modelquat, const mjvScene* scn) {
  const Placement model(*scn);
  const Pose pose = model.pose * Pose{vectorAt(modelpos) * model.scale, quatAt(modelquat)};
  pose.pos.store(roompos);
  pose.quat.store(roomquat);
}

void api::mjv_cameraInModel(mjtNum* headpos, mjtNum* forward, mjtNum* up, const mjvScene* scn) {
  storeEye(eyeInModel(*scn), headpos, forward, up);
}

void api::mjv_cameraInRoom(mjtNum* headpos, mjtNum* forward, mjtNum* up, const mjvScene* scn) {
  storeEye(eyeInRoom(*scn), headpos, forward, up);
}

void api::mjv_moveModel(const mjModel* m, int action, mjtNum reldx, mjtNum reldy,
                        const mjtNum* roomup, mjvScene* scn) {
  if (!scn->enabletransform) return;
  // Drags are worked out with z up and y ahead, then turned into the room.
  const Vec3d up = normalized(vectorAt(roomup)), ahead = Vec3d::axis(1);
  const Vec3d right = normalized(cross(eyeInRoom(*scn).forward, up));
  const Mat3d level = Mat3d::fromColumns(right, cross(up, right), up);
  switch (action) {
    case mjMOUSE_NONE: break;
    case mjMOUSE_ROTATE_V:
    case mjMOUSE_ROTATE_H: {
      const Vec3d turn = level * dragRotation(action, reldx, reldy, ahead) * kPi;
      normalized(fromRotationVector(turn) * quatAt(scn->rotate)).store(scn->rotate);
      break;
    }
    case mjMOUSE_MOVE_V:
    case mjMOUSE_MOVE_H:
    case mjMOUSE_MOVE_V_REL:
    case mjMOUSE_MOVE_H_REL: {
      const Vec3d shift = level * dragDisplacement(action, reldx, reldy, ahead) * m->stat.extent;
      (vectorAt(scn->translate) + shift).store(scn->translate);
      break;
    }
    case mjMOUSE_ZOOM:
      scn->scale = std::clamp(scn->scale + 3 * std::log1p(scn->scale / 3) * reldy, 0.01, 100.0);
      break;
    default: fail("mouse action {} cannot move a model", action);
  }
}

}  // namespace supple
