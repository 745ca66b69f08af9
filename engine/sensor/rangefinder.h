// A rangefinder casts one ray from a site, or one for each pixel of a camera.
#pragma once

#include "engine/collision/ray/ray.h"
#include "engine/math/scalar/pack.h"
#include "engine/sensor/frame.h"
#include "engine/sensor/sensor.h"

namespace supple {

// In pixels.
inline std::array<double, 2> focalLengths(const Model& m, int camera) {
  const auto [width, height] = m.cam_resolution[camera];
  const auto& sensor = m.cam_sensorsize[camera];
  if (sensor[0] > 0 && sensor[1] > 0) {
    return {double{m.cam_intrinsic[camera][0]} / sensor[0] * width,
            double{m.cam_intrinsic[camera][1]} / sensor[1] * height};
  }
  const double focal = 0.5 * height / std::tan(m.cam_fovy[camera] * kPi / 360);
  return {focal, focal};
}

template <Scalar T>
struct CameraEye {
  CameraEye(const Model& m, const Data<T>& d, int camera) {
    const bool is_flat = m.cam_projection[camera] == mjPROJ_ORTHOGRAPHIC;
    const auto takeLens = [&](int i, const Model& own) {
      const auto [across, up] = focalLengths(own, camera);
      const double flat_pixel = own.cam_fovy[camera] / m.cam_resolution[camera][1];
      setLane(pixel[0], i, is_flat ? flat_pixel : 1 / across);
      setLane(pixel[1], i, is_flat ? flat_pixel : 1 / up);
    };
    if constexpr (kOneWorld<T>) {
      takeLens(0, m);
      pos = d.cam_xpos[camera];
      axes = d.cam_xmat[camera];
    } else {
      // Lanes place no cameras, and take only those that are fixed to their bodies.
      for (int i : upTo(kLanes<T>)) {
        const Model& own = modelOfLane(d, i);
        takeLens(i, own);
        setLane(pos, i, own.cam_pos[camera]);
        for (int row : upTo(3)) setLane(axes[row], i, own.cam_quat[camera].matrix()[row]);
      }
      const int body = m.cam_bodyid[camera];
      pos = d.xpos[body] + d.xmat[body] * pos;
      axes = d.xmat[body] * axes;
    }
  }

  Vec3<T> pos;
  Mat3<T> axes;
  T pixel[2];  // its width and height, at a depth of 1
};

// Writes the chosen mjtRayDataField values of one ray, and gives the end of what it wrote.
template <Scalar T>
T* writeRay(int fields, const RayOf<T>& ray, const HitOf<T>& hit, const Vec3<T>& forward, T* out) {
  const MaskOf<T> found = hit.t >= 0.0;
  const auto wants = [&](mjtRayDataField field) { return fields & 1 << field; };
  const auto vector = [&](const Vec3<T>& value) { value.store(std::exchange(out, out + 3)); };
  if (wants(mjRAYDATA_DIST)) *out++ = hit.t;
  if (wants(mjRAYDATA_DIR)) vector(select(found, ray.direction, Vec3<T>{}));
  if (wants(mjRAYDATA_ORIGIN)) vector(ray.origin);
  if (wants(mjRAYDATA_POINT)) vector(select(found, ray.at(hit.t), Vec3<T>{}));
  if (wants(mjRAYDATA_NORMAL)) vector(hit.normal);
  if (wants(mjRAYDATA_DEPTH)) *out++ = select(found, hit.t * dot(ray.direction, forward), T(-1.0));
  return out;
}

// cast(ray, body) gives the first hit on any other body.
template <Scalar T, class Cast>
void readRangefinder(const ReadingOf<T>& reading, Cast cast) {
  const auto& [m, d, sensor, type, id, out] = reading;
  const int fields = m.sensor_intprm[sensor][0];
  if (m.sensor_objtype[sensor] == mjOBJ_SITE) {
    checkId(id, m.nsite, "site");
    const RayOf<T> ray{d.site_xpos[id], d.site_xmat[id].column(2)};
    writeRay(fields, ray, cast(ray, m.site_bodyid[id]), ray.direction, out);
    return;
  }
  checkId(id, m.ncam, "camera");
  const CameraEye<T> eye(m, d, id);
  const Vec3<T> forward = -eye.axes.column(2);
  const auto [width, height] = m.cam_resolution[id];
  T* next = out;
  for (int row : upTo(height)) {
    for (int column : upTo(width)) {
      const T x = (column + 0.5 - 0.5 * width) * eye.pixel[0];
      const T y = (0.5 * height - row - 0.5) * eye.pixel[1];
      const RayOf<T> ray = m.cam_projection[id] == mjPROJ_ORTHOGRAPHIC
                               ? RayOf<T>{eye.pos + eye.axes * Vec3<T>{x, y, 0.0}, forward}
                               : RayOf<T>{eye.pos, eye.axes * normalized(Vec3<T>{x, y, -1.0})};
      next = writeRay(fields, ray, cast(ray, m.cam_bodyid[id]), forward, next);
    }
  }
}

}  // namespace supple
