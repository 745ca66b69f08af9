// Sensors that query the shapes of the scene.
#include <algorithm>

#include "engine/collision/collision.h"
#include "engine/sensor/frame.h"
#include "engine/sensor/rangefinder.h"
#include "engine/sensor/site_shapes.h"

namespace supple {
namespace {

void readProjection(const Reading& reading) {
  const auto& [m, d, sensor, type, site, out] = reading;
  const int camera = m.sensor_refid[sensor];
  const Vec3d point = d.cam_xmat[camera].toLocal(d.site_xpos[site] - d.cam_xpos[camera]);
  const double depth = std::copysign(max(abs(point.z), mjMINVAL), -point.z);
  const auto focal = focalLengths(m, camera);
  out[0] = 0.5 * m.cam_resolution[camera][0] + focal[0] * point.x / depth;
  out[1] = 0.5 * m.cam_resolution[camera][1] - focal[1] * point.y / depth;
}

// Of a geom or a site, of a body's geoms, or of all those in its subtree.
double protrusionOf(const Reading& reading, const Shape& zone) {
  const auto& [m, d, sensor, type, id, out] = reading;
  const int kind = m.sensor_objtype[sensor];
  if (kind == mjOBJ_SITE) return protrusion(d, siteShape(m, d, id), zone);
  if (kind == mjOBJ_GEOM) return protrusion(d, Shape(m, d, id), zone);
  double most = -mjMAXVAL;
  // A subtree is a run of bodies.
  for (int b = id; b == id || (kind == mjOBJ_XBODY && b < m.nbody && m.body_parentid[b] >= id);
       b++) {
    for (int g : geomsOf(m, b)) most = max(most, protrusion(d, Shape(m, d, g), zone));
  }
  return most;
}

void readInsideSite(const Reading& reading) {
  const auto& [m, d, sensor, type, id, out] = reading;
  const int site = m.sensor_refid[sensor];
  if (const bool enclosed = m.sensor_intprm[sensor][0] != 0; enclosed) {
    *out = protrusionOf(reading, siteShape(m, d, site));
    return;
  }
  Vec3d point = ObjectFrame(m, d, m.sensor_objtype[sensor], id).pos;
  // A massless body has no center of its own, so that of its subtree stands in.
  if (m.sensor_objtype[sensor] == mjOBJ_BODY && id != kWorld && m.body_mass[id] < mjMINVAL) {
    point = d.subtree_com[id];
  }
  *out = siteContains(m, d, site, point);
}

Counter<1> shapesNamed(const Model& m, int type, int id) {
  return type == mjOBJ_BODY ? geomsOf(m, id) : run(id, 1);
}

void readDistance(const Reading& reading) {
  const auto& [m, d, sensor, type, id, out] = reading;
  double nearest = m.sensor_cutoff[sensor], segment[6] = {}, candidate[6];
  const int first = m.sensor_objtype[sensor];
  const int second = m.sensor_reftype[sensor];
  const auto shapeOf = [&](int kind, int shape) {
    return kind == mjOBJ_SITE ? siteShape(reading.m, reading.d, shape)
                              : Shape(reading.m, reading.d, shape);
  };
  for (int a : shapesNamed(m, first, id)) {
    for (int b : shapesNamed(m, second, m.sensor_refid[sensor])) {
      const double distance =
          first == mjOBJ_SITE || second == mjOBJ_SITE
              ? shapeDistance(d, shapeOf(first, a), shapeOf(second, b), nearest, candidate)
              : geomDistance(m, d, a, b, nearest, candidate);
      if (distance >= nearest) continue;
      nearest = distance;
      std::ranges::copy(candidate, segment);
    }
  }
  const Vec3d span = Vec3d::load(segment + 3) - Vec3d::load(segment);
  if (type == mjSENS_GEOMDIST) *out = nearest;
  if (type == mjSENS_GEOMNORMAL) (isZero(span) ? span : normalized(span)).store(out);
  if (type == mjSENS_GEOMFROMTO) std::ranges::copy(segment, out);
}

}  // namespace

int64_t countRays(const Model& m) {
  int64_t rays = 0;
  for (int s : upTo(m.nsensor)) {
    if (m.sensor_type[s] != mjSENS_RANGEFINDER) continue;
    const int id = m.sensor_objid[s];
    rays += m.sensor_objtype[s] == mjOBJ_SITE
                ? 1
                : int64_t{m.cam_resolution[id][0]} * m.cam_resolution[id][1];
  }
  return rays;
}

bool siteContains(const Model& m, const WorldData& d, int site, const Vec3d& point) {
  const Vec3d size = m.site_size[site], p = d.site_xmat[site].toLocal(point - d.site_xpos[site]);
  const double radial = std::hypot(p.x, p.y);
  switch (m.site_type[site]) {
    case mjGEOM_SPHERE: return norm(p) < size.x;
    case mjGEOM_CAPSULE: return std::hypot(radial, max(abs(p.z) - size.y, 0)) < size.x;
    case mjGEOM_CYLINDER: return radial < size.x && abs(p.z) < size.y;
    case mjGEOM_ELLIPSOID: return norm(Vec3d{p.x / size.x, p.y / size.y, p.z / size.z}) < 1;
    case mjGEOM_MESH: return meshSiteContains(m, site, p);
    default: return largest(abs(p) - size) < 0;
  }
}

bool readGeometrySensor(const Reading& reading) {
  switch (reading.type) {
    case mjSENS_CAMPROJECTION: readProjection(reading); break;
    case mjSENS_INSIDESITE: readInsideSite(reading); break;
    case mjSENS_GEOMDIST:
    case mjSENS_GEOMNORMAL:
    case mjSENS_GEOMFROMTO: readDistance(reading); break;
    default: return false;
  }
  return true;
}

}  // namespace supple
