// From the camera that the user steers to the eyes of a scene.
#include "viewer/scene/camera.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/data/quirks.h"
#include "generated/api.h"

namespace supple {
namespace viewer {
namespace {

Eye orbitingEye(const mjvCamera& camera) {
  const double heading = camera.azimuth * kDegree, tilt = camera.elevation * kDegree;
  const Vec3d level{cos(heading), sin(heading), 0}, vertical = Vec3d::axis(2);
  const Vec3d forward = level * cos(tilt) + vertical * sin(tilt);
  return {vectorAt(camera.lookat) - forward * camera.distance, forward,
          vertical * cos(tilt) - level * sin(tilt)};
}

bool orbits(const mjvCamera& camera) {
  if (camera.type < mjCAMERA_FREE || camera.type > mjCAMERA_FIXED)
    fail("a camera of type {} has no pose of its own", camera.type);
  return camera.type != mjCAMERA_FIXED;
}

Eye eyeOf(const mjData* d, const mjvCamera& camera) {
  if (orbits(camera)) return orbitingEye(camera);
  if (!d || camera.fixedcamid < 0) fail("a fixed camera needs data and a camera id");
  const Mat3d axes = matrixAt(d->cam_xmat, camera.fixedcamid);
  return {vectorAt(d->cam_xpos, camera.fixedcamid), -axes.column(2), axes.column(1)};
}

// A free or tracking camera that is orthographic shows what a perspective one does at `lookat`.
bool zoomsByDistance(const mjModel& m, const mjvCamera& camera) {
  return orbits(camera) && camera.orthographic && !hasQuirk(m.opt, quirk::kFixedOrthographicHeight);
}

// Such a camera stays behind the model, so that zooming in clips nothing.
Eye renderingEye(const mjModel& m, const mjData* d, const mjvCamera& camera) {
  Eye eye = eyeOf(d, camera);
  if (!zoomsByDistance(m, camera)) return eye;
  const Vec3d target = vectorAt(camera.lookat);
  eye.pos = target - eye.forward * (norm(target - vectorAt(m.stat.center)) + 2 * m.stat.extent);
  return eye;
}

// Fills in the frustum alone.
mjvGLCamera lensOf(const mjModel& m, const mjvCamera& camera) {
  const int id = camera.fixedcamid;
  const bool fixed = !orbits(camera);
  if (fixed) checkId(id, m.ncam, "camera");
  mjvGLCamera lens{};
  const float near = lens.frustum_near = m.vis.map.znear * m.stat.extent;
  lens.frustum_far = m.vis.map.zfar * m.stat.extent;
  const bool by_model =
      hasQuirk(m.opt, quirk::kFixedOrthographicHeight) && m.vis.global.orthographic;
  const int free =
      by_model || zoomsByDistance(m, camera) ? mjPROJ_ORTHOGRAPHIC : mjPROJ_PERSPECTIVE;
  lens.projection = fixed ? m.cam_projection[id] : free;
  lens.orthographic = lens.projection == mjPROJ_ORTHOGRAPHIC;
  if (fixed)
    std::copy_n(m.cam_distortion + int64_t{mjNDISTCOEF} * id, mjNDISTCOEF, lens.distortion);

  if (fixed && !lens.orthographic && m.cam_sensorsize[2 * id + 1] > 0) {
    // The sensor, scaled from the focal length out to the near plane.
    const float *sensor = m.cam_sensorsize + 2 * id, *focal = m.cam_intrinsic + 4 * id,
                *principal = focal + 2;
    lens.frustum_width = near / focal[0] * sensor[0] / 2;
    lens.frustum_center = near / focal[0] * principal[0];
    lens.frustum_top = near / focal[1] * (sensor[1] / 2 - principal[1]);
    lens.frustum_bottom = -near / focal[1] * (sensor[1] / 2 + principal[1]);
  } else {
    const double fovy = fixed ? m.cam_fovy[id] : m.vis.global.fovy;
    lens.frustum_top = lens.orthographic ? fovy / 2 : near * tan(fovy / 2 * kDegree);
    if (zoomsByDistance(m, camera)) lens.frustum_top = camera.distance * tan(fovy / 2 * kDegree);
    lens.frustum_bottom = -lens.frustum_top;
  }
  return lens;
}

double frustumHeight(const mjvGLCamera& camera) {
  const double height = camera.frustum_top - camera.frustum_bottom;
  if (camera.orthographic) return height;
  if (camera.frustum_near < mjMINVAL) fail("the scene has no camera yet; call mjv_updateScene");
  return height / camera.frustum_near;
}

Vec3d alignedTo(const Vec3d& forward, const Vec3d& v) {
  const Vec3d ahead = normalized(Vec3d{forward.x, forward.y, 0});
  return {v.x * ahead.y + v.y * ahead.x, v.y * ahead.y - v.x * ahead.x, v.z};
}

void pan(const mjModel& m, int action, double dx, double dy, mjvCamera& camera) {
  const Eye eye = orbitingEye(camera);
  Vec3d shift;
  if (action == mjMOUSE_MOVE_V || action == mjMOUSE_MOVE_H) {
    // The point looked at stays under the pointer.
    const mjvGLCamera lens = lensOf(m, camera);
    const double height = frustumHeight(lens) * (lens.orthographic ? 1 : camera.distance);
    shift = dragDisplacement(action, dx, dy, eye.forward) * -height;
  } else {
    shift = eye.right() * dx + (action == mjMOUSE_MOVE_V_REL ? eye.up : eye.forward) * dy;
  }
  (vectorAt(camera.lookat) + shift).store(camera.lookat);
}

void orbit(double dx, double dy, mjvCamera& camera) {
  camera.azimuth = std::remainder(camera.azimuth - 180 * dx, 360);
  camera.elevation = std::clamp(camera.elevation - 180 * dy, -89.0, 89.0);
}

// Orbits about the eye.
void turn(double dx, double dy, mjvCamera& camera) {
  const Vec3d eye = orbitingEye(camera).pos;
  orbit(dx, dy, camera);
  (eye + orbitingEye(camera).forward * camera.distance).store(camera.lookat);
}

}  // namespace

Vec3d dragDisplacement(int action, double dx, double dy, const Vec3d& forward) {
  const bool vertical = action == mjMOUSE_MOVE_V || action == mjMOUSE_MOVE_V_REL;
  return alignedTo(forward, vertical ? Vec3d{dx, 0, -dy} : Vec3d{dx, -dy, 0});
}

Vec3d dragRotation(int action, double dx, double dy, const Vec3d& forward) {
  return alignedTo(forward, action == mjMOUSE_ROTATE_V ? Vec3d{dy, 0, dx} : Vec3d{dy, dx, 0});
}

}  // namespace viewer

using namespace viewer;

void api::mjv_cameraFrame(mjtNum* headpos, mjtNum* forward, mjtNum* up, mjtNum* right,
                          const mjData* d, const mjvCamera* cam) {
  const Eye eye = eyeOf(d, *cam);
  storeIfWanted(eye.pos, headpos);
  storeIfWanted(eye.forward, forward);
  storeIfWanted(eye.up, up);
  storeIfWanted(eye.right(), right);
}

void api::mjv_cameraFrustum(float* zver, float* zhor, float* zclip, const mjModel* m,
                            const mjvCamera* cam) {
  const mjvGLCamera lens = lensOf(*m, *cam);
  if (zver) {
    zver[0] = lens.frustum_top;
    zver[1] = -lens.frustum_bottom;
  }
  if (zhor) {
    zhor[0] = lens.frustum_width - lens.frustum_center;
    zhor[1] = lens.frustum_width + lens.frustum_center;
  }
  if (zclip) {
    zclip[0] = lens.frustum_near;
    zclip[1] = lens.frustum_far;
  }
}

mjvGLCamera api::mjv_camera2GLCamera(const mjModel* m, const mjData* d, const mjvCamera* cam) {
  mjvGLCamera camera = lensOf(*m, *cam);
  const Eye eye = renderingEye(*m, d, *cam);
  eye.pos.store(camera.pos);
  eye.forward.store(camera.forward);
  eye.up.store(camera.up);
  return camera;
}

void api::mjv_updateCamera(const mjModel* m, const mjData* d, mjvCamera* cam, mjvScene* scn) {
  if (!cam || cam->type == mjCAMERA_USER) return;
  if (cam->type == mjCAMERA_TRACKING) {
    checkId(cam->trackbodyid, m->nbody, "body");
    vectorAt(d->subtree_com, cam->trackbodyid).store(cam->lookat);
  }
  const mjvGLCamera middle = api::mjv_camera2GLCamera(m, d, cam);
  const Eye eye = renderingEye(*m, d, *cam);
  const double spacing = orbits(*cam) ? m->vis.global.ipd : m->cam_ipd[cam->fixedcamid];
  for (int side : upTo(2)) {
    scn->camera[side] = middle;
    (eye.pos + eye.right() * ((side - 0.5) * spacing)).store(scn->camera[side].pos);
  }
  scn->enabletransform = 0;
}

mjvGLCamera api::mjv_averageCamera(const mjvGLCamera* cam1, const mjvGLCamera* cam2) {
  if (cam1->orthographic != cam2->orthographic) fail("the two eyes differ in projection");
  mjvGLCamera mean = *cam1;
  const Vec3d forward = normalized(vectorAt(cam1->forward) + vectorAt(cam2->forward));
  const Vec3d up = vectorAt(cam1->up) + vectorAt(cam2->up);
  ((vectorAt(cam1->pos) + vectorAt(cam2->pos)) * 0.5).store(mean.pos);
  forward.store(mean.forward);
  normalized(up - forward * dot(up, forward)).store(mean.up);
  using C = mjvGLCamera;
  for (float C::*edge : {&C::frustum_center, &C::frustum_width, &C::frustum_bottom, &C::frustum_top,
                         &C::frustum_near, &C::frustum_far}) {
    mean.*edge = (cam1->*edge + cam2->*edge) / 2;
  }
  return mean;
}

mjtNum api::mjv_frustumHeight(const mjvScene* scn) {
  return (frustumHeight(scn->camera[0]) + frustumHeight(scn->camera[1])) / 2;
}

void api::mjv_alignToCamera(mjtNum* res, const mjtNum* vec, const mjtNum* forward) {
  alignedTo(vectorAt(forward), vectorAt(vec)).store(res);
}

void api::mjv_moveCamera(const mjModel* m, int action, mjtNum reldx, mjtNum reldy, mjvCamera* cam) {
  if (cam->type == mjCAMERA_FIXED || cam->type == mjCAMERA_USER) return;
  const double extent = m->stat.extent;
  switch (action) {
    case mjMOUSE_NONE: break;
    case mjMOUSE_ROTATE_V:
    case mjMOUSE_ROTATE_H: orbit(reldx, reldy, *cam); break;
    case mjMOUSE_TURN_V: turn(0, reldy, *cam); break;
    case mjMOUSE_TURN_H: turn(reldx, 0, *cam); break;
    case mjMOUSE_MOVE_V:
    case mjMOUSE_MOVE_H:
    case mjMOUSE_MOVE_V_REL:
    case mjMOUSE_MOVE_H_REL:
      if (cam->type == mjCAMERA_FREE) pan(*m, action, reldx, reldy, *cam);
      break;
    case mjMOUSE_ZOOM:
      cam->distance -= 9 * extent * std::log1p(cam->distance / (3 * extent)) * reldy;
      cam->distance = std::clamp(cam->distance, 0.01 * extent, 100 * extent);
      break;
    default: fail("{} is not a mouse action", action);
  }
}

}  // namespace supple
