// Cameras and lights.
#include "compiler/build/build.h"

namespace supple {
namespace {

void storeOptics(Model& m, const Camera& camera, float near) {
  const bool distorts = std::ranges::any_of(camera.distortion, [](float k) { return k != 0; });
  if (distorts && camera.proj == mjPROJ_ORTHOGRAPHIC)
    fail("an orthographic camera cannot have distortion");
  auto& intrinsic = m.cam_intrinsic[camera.id];
  if (camera.sensor_size[0] <= 0 || camera.sensor_size[1] <= 0) {
    for (const float* given : {camera.focal_length, camera.focal_pixel, camera.principal_length,
                               camera.principal_pixel}) {
      if (given[0] != 0 || given[1] != 0)
        fail("a focal length or principal point needs a sensorsize");
    }
    if (camera.proj != mjPROJ_ORTHOGRAPHIC && camera.fovy >= 180)
      fail("fovy must be under 180 degrees");
    intrinsic = {near, near, 0, 0};
    return;
  }
  for (int i : upTo(2)) {
    const float pixel =
        camera.sensor_size[i] / static_cast<float>(std::max(camera.resolution[i], 1));
    intrinsic[i] =
        camera.focal_pixel[i] != 0 ? camera.focal_pixel[i] * pixel : camera.focal_length[i];
    intrinsic[2 + i] = camera.principal_pixel[i] != 0 ? camera.principal_pixel[i] * pixel
                                                      : camera.principal_length[i];
  }
  m.cam_fovy[camera.id] = atan2(0.5 * camera.sensor_size[1], double{intrinsic[1]}) * 360 / kPi;
}

}  // namespace

void storeCamerasAndLights(Build& build) {
  Model& m = build.m;

  build.storePlain<Camera>(&mjModel::ncam);
  build.each<Camera>([&](Camera& camera) {
    const Placement& placed = build.placements.at(&camera);
    m.cam_bodyid[camera.id] = placed.body->id;
    m.cam_targetbodyid[camera.id] = build.optionalId(mjOBJ_BODY, *camera.targetbody);
    m.cam_pos[camera.id] = placed.pose.pos;
    m.cam_quat[camera.id] = placed.pose.quat;
    m.cam_output[camera.id] = camera.output;
    storeOptics(m, camera, build.spec.visual.map.znear);
  });

  build.storePlain<Light>(&mjModel::nlight);
  build.each<Light>([&](Light& light) {
    const Placement& placed = build.placements.at(&light);

    m.light_bodyid[light.id] = placed.body->id;
    m.light_targetbodyid[light.id] = build.optionalId(mjOBJ_BODY, *light.targetbody);
    m.light_pos[light.id] = placed.pose * Vec3d::load(light.pos);
    m.light_dir[light.id] = placed.pose.quat * directionOf(Vec3d::load(light.dir), "dir");
    m.light_texid[light.id] = build.optionalId(mjOBJ_TEXTURE, *light.texture);
  });
}

}  // namespace supple
