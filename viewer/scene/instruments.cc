// Decorations for cameras, lights and the sensors that measure distance.
#include "generated/api.h"
#include "viewer/scene/builder.h"
#include "viewer/scene/camera.h"

namespace supple::viewer {
namespace {

constexpr double kLinePixels = 2;

mjvGLCamera lensOf(const Builder& b, int camera) {
  const mjvCamera fixed{.type = mjCAMERA_FIXED, .fixedcamid = camera};
  mjvGLCamera lens = api::mjv_camera2GLCamera(&b.m, &b.d, &fixed);
  const int* resolution = b.m.cam_resolution + 2 * camera;
  lens.frustum_width = halfWidth(lens, 1.0 * resolution[0] / std::max(resolution[1], 1));
  return lens;
}

// The point at a depth behind the image point (x, y), each from -1 to 1.
Vec3d pointInView(const mjvGLCamera& lens, double x, double y, double depth) {
  const Eye eye{vectorAt(lens.pos), vectorAt(lens.forward), vectorAt(lens.up)};
  const Vec3d offset =
      eye.right() * (lens.frustum_center + x * lens.frustum_width) +
      eye.up * std::lerp<double>(lens.frustum_bottom, lens.frustum_top, (y + 1) / 2);
  return eye.pos + eye.forward * depth +
         offset * (lens.orthographic ? 1 : depth / lens.frustum_near);
}

void addFrustum(Builder& b, int camera) {
  constexpr double kCorners[5][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}};
  const mjvGLCamera lens = lensOf(b, camera);
  const double near = lens.frustum_near, far = b.length(b.m.vis.scale.frustum);
  const auto corner = [&](int i, double depth) {
    return pointInView(lens, kCorners[i][0], kCorners[i][1], depth);
  };
  const auto addEdge = [&](const Vec3d& from, const Vec3d& to) {
    b.connect({mjOBJ_CAMERA, camera}, mjGEOM_LINE, kLinePixels, from, to,
              opaque(b.m.vis.rgba.frustum));
  };
  for (int i : upTo(4)) {
    addEdge(corner(i, near), corner(i, far));
    for (double depth : {near, far}) addEdge(corner(i, depth), corner(i + 1, depth));
  }
}

// The housing lies behind the pinhole, so the camera never sees itself.
void addCamera(Builder& b, int camera) {
  const mjModel& m = b.m;
  const Vec3d pos = vectorAt(b.d.cam_xpos, camera);
  const Mat3d axes = matrixAt(b.d.cam_xmat, camera);
  const double size = b.length(m.vis.scale.camera);
  const Subject subject{mjOBJ_CAMERA, camera};
  const Color color = colorAt(m.vis.rgba.camera);
  b.name(b.add(subject, mjGEOM_BOX, Vec3d{1, 0.8, 0.4} * size, pos + axes.column(2) * size, axes,
               color),
         mjLABEL_CAMERA);
  b.add(subject, mjGEOM_CYLINDER, Vec3d{0.4, 0.3, 0} * size, pos + axes.column(2) * (0.3 * size),
        axes, mix(color, {0, 0, 0, color[3]}, 0.5f));
  if (m.cam_resolution[2 * camera] > 1 || m.cam_resolution[2 * camera + 1] > 1)
    addFrustum(b, camera);
}

// One ray of a rangefinder. Its reading holds the fields of `layout`, in order.
void addRay(Builder& b, int layout, const double* reading, const Vec3d& origin,
            const Vec3d& direction, double length_per_depth) {
  const double* field[mjNRAYDATA] = {};
  for (int i : upTo(mjNRAYDATA)) {
    if (!(layout >> i & 1)) continue;
    field[i] = reading;
    reading += i == mjRAYDATA_DIST || i == mjRAYDATA_DEPTH ? 1 : 3;
  }
  double distance = -1;
  if (field[mjRAYDATA_DIST]) {
    distance = *field[mjRAYDATA_DIST];
  } else if (field[mjRAYDATA_DEPTH]) {
    distance = *field[mjRAYDATA_DEPTH] * length_per_depth;
  } else if (field[mjRAYDATA_POINT] && !isZero(vectorAt(field[mjRAYDATA_POINT]))) {
    distance = norm(vectorAt(field[mjRAYDATA_POINT]) - origin);
  }
  if (distance < 0) return;
  b.connect({}, mjGEOM_LINE, kLinePixels, origin, origin + direction * distance,
            colorAt(b.m.vis.rgba.rangefinder));
}

void addRangefinder(Builder& b, int sensor) {
  const mjModel& m = b.m;
  const int id = m.sensor_objid[sensor], layout = m.sensor_intprm[mjNSENS * sensor];
  const double* reading = b.d.sensordata + m.sensor_adr[sensor];
  if (m.sensor_objtype[sensor] == mjOBJ_SITE)
    return addRay(b, layout, reading, vectorAt(b.d.site_xpos, id),
                  matrixAt(b.d.site_xmat, id).column(2), 1);

  const mjvGLCamera lens = lensOf(b, id);
  const int columns = m.cam_resolution[2 * id], rows = m.cam_resolution[2 * id + 1];
  const int stride = m.sensor_dim[sensor] / std::max(rows * columns, 1);
  for (int pixel : upTo(rows * columns)) {
    const int row = pixel / columns, column = pixel % columns;
    const double x = (2 * column + 1.0) / columns - 1, y = 1 - (2 * row + 1.0) / rows;
    const Vec3d origin = pointInView(lens, x, y, 0), step = pointInView(lens, x, y, 1) - origin;
    addRay(b, layout, reading + pixel * stride, origin, normalized(step), norm(step));
  }
}

}  // namespace

void addCamerasAndLights(Builder& b) {
  const mjModel& m = b.m;
  if (b.shows(mjVIS_CAMERA)) {
    for (int camera : upTo(m.ncam)) addCamera(b, camera);
  }
  if (!b.shows(mjVIS_LIGHT)) return;
  for (int light : upTo(m.nlight)) {
    const Vec3d pos = vectorAt(b.d.light_xpos, light);
    const double size = b.length(m.vis.scale.light);
    b.name(b.connect({mjOBJ_LIGHT, light}, mjGEOM_CYLINDER, 0.8 * size,
                     pos - vectorAt(b.d.light_xdir, light) * (2 * size), pos,
                     colorAt(m.vis.rgba.light)),
           mjLABEL_LIGHT);
  }
}

void addSensors(Builder& b) {
  const mjModel& m = b.m;
  if (!b.shows(mjVIS_RANGEFINDER)) return;
  for (int sensor : upTo(m.nsensor)) {
    if (m.sensor_type[sensor] == mjSENS_RANGEFINDER) addRangefinder(b, sensor);
    if (m.sensor_type[sensor] == mjSENS_GEOMFROMTO) {
      const double* ends = b.d.sensordata + m.sensor_adr[sensor];
      b.connect({}, mjGEOM_LINE, kLinePixels, vectorAt(ends), vectorAt(ends, 1),
                colorAt(m.vis.rgba.rangefinder));
    }
  }
}

}  // namespace supple::viewer
