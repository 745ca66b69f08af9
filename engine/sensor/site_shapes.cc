#include "engine/sensor/site_shapes.h"

#include "engine/collision/collision.h"
#include "engine/collision/sdf/distance_field.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

int meshOf(const Model& m, int site) {
  const int mesh = m.site_dataid[site];
  if (mesh < 0 || m.mesh_graphadr[mesh] < 0) fail("site {} has no mesh with a convex hull", site);
  return mesh;
}

// Calls visit(outward normal, height of the point above it) for each face of a hull.
template <class Visit>
void forEachFace(const Model& m, int mesh, const Vec3d& point, Visit visit) {
  const Hull hull(m, mesh);
  const int* graph = m.mesh_graph + m.mesh_graphadr[mesh];
  const int* corners = hull.neighbors + hull.size + int64_t{3} * graph[1];
  const auto corner = [&](int64_t i) { return Vec3d::load(hull.points[corners[i]].data()); };
  for (int64_t face : upTo(graph[1])) {
    const Vec3d first = corner(3 * face);
    const Vec3d normal = cross(corner(3 * face + 1) - first, corner(3 * face + 2) - first);
    if (isZero(normal)) continue;
    const Vec3d unit = normal / norm(normal);
    visit(unit, dot(unit, point - first));
  }
}

FieldSample highestFace(const Model& m, int mesh, const Vec3d& point) {
  FieldSample highest{-INFINITY, {}};
  forEachFace(m, mesh, point, [&](const Vec3d& normal, double height) {
    if (height > highest.distance) highest = {height, normal};
  });
  return highest;
}

// The nearest point of an ellipsoid to p is q_i = r_i^2 p_i / (r_i^2 + t), where t is the greatest
// root of sum (q_i / r_i)^2 = 1 (Eberly 2013). The sum falls as t rises, so bisection finds it.
FieldSample fromEllipsoid(const Vec3d& radii, Vec3d p) {
  constexpr double kOffPlane = 1e-9;  // in radii; on a plane of symmetry the root may be a pole
  constexpr int kHalvings = 100;
  const int shortest = longestAxis(-radii);
  p[shortest] = std::copysign(max(abs(p[shortest]), kOffPlane * radii[shortest]), p[shortest]);
  const Vec3d squares = scale(radii, radii);
  const auto normalAt = [&](double past_pole) {
    Vec3d normal;
    for (int i : upTo(3)) normal[i] = p[i] / (squares[i] - squares[shortest] + past_pole);
    return normal;
  };
  double low = 0;
  double high = norm(scale(radii, p));
  for ([[maybe_unused]] int i : upTo(kHalvings)) {
    const double middle = 0.5 * (low + high);
    (norm(scale(radii, normalAt(middle))) > 1 ? low : high) = middle;
  }
  const Vec3d normal = normalAt(high);
  return {(high - squares[shortest]) * norm(normal), normal / norm(normal)};
}

// In world coordinates.
FieldSample distanceFrom(const WorldData& d, const Shape& shape, const Vec3d& point) {
  const Model& m = shape.model;
  const Vec3d local = shape.toLocal(point);
  FieldSample sample = shape.type == mjGEOM_MESH ? highestFace(m, shape.data, local)
                       : shape.type == mjGEOM_ELLIPSOID
                           ? fromEllipsoid(shape.size, local)
                           : fromPrimitive(shape.type, shape.size, local);
  sample.normal = shape.axes * sample.normal;
  if (shape.type != mjGEOM_MESH || sample.distance <= m.opt.ccd_tolerance) return sample;
  double ends[6];
  const double distance =
      shapeDistance(d, Shape(m, mjGEOM_SPHERE, point, Vec3d{}), shape, mjMAXVAL, ends);
  return {distance, normalized(point - Vec3d::load(ends + 3))};
}

}  // namespace

Shape siteShape(const Model& m, const WorldData& d, int site) {
  Shape shape(m, m.site_type[site], d.site_xpos[site], m.site_size[site]);
  shape.axes = d.site_xmat[site];
  if (shape.type != mjGEOM_MESH) return shape;
  shape.data = meshOf(m, site);
  shape.hull = Hull(m, shape.data);
  shape.pos = shape.toWorld(m.mesh_pos[shape.data]);
  const Mat3d turn = m.mesh_quat[shape.data].matrix();
  shape.axes = Mat3d::fromColumns(shape.axes * turn.column(0), shape.axes * turn.column(1),
                                  shape.axes * turn.column(2));
  return shape;
}

double siteReach(const Model& m, int site) {
  const Vec3d size = abs(m.site_size[site]);
  const double offset = m.site_type[site] == mjGEOM_MESH ? norm(m.mesh_pos[meshOf(m, site)]) : 0;
  return offset + size.x + size.y + size.z;
}

bool meshSiteContains(const Model& m, int site, const Vec3d& point) {
  const int mesh = meshOf(m, site);
  return highestFace(m, mesh, m.mesh_quat[mesh].inverse() * (point - m.mesh_pos[mesh])).distance <
         0;
}

bool meshSiteIsHit(const Model& m, int site, const Vec3d& point, const Vec3d& direction) {
  const int mesh = meshOf(m, site);
  const Quatd to_mesh = m.mesh_quat[mesh].inverse();
  const Vec3d heading = to_mesh * direction;
  double enter = 0;
  double leave = INFINITY;
  forEachFace(m, mesh, to_mesh * (point - m.mesh_pos[mesh]),
              [&](const Vec3d& normal, double height) {
                const double rate = dot(normal, heading);
                if (rate < 0) enter = max(enter, -height / rate);
                if (rate > 0) leave = min(leave, -height / rate);
                if (rate == 0 && height > 0) leave = -1;
              });
  return enter <= leave;
}

// The distance from a convex shape is a convex function, so it is greatest at an extreme point of
// `inner`. Where those are few, each is tried. A curved shape is climbed from many sides: its
// farthest point along the distance's gradient is never nearer than the point before.
double protrusion(const WorldData& d, const Shape& inner, const Shape& outer) {
  double most = -INFINITY;
  const auto offer = [&](const Vec3d& point) {
    const FieldSample sample = distanceFrom(d, outer, point);
    most = max(most, sample.distance);
    return sample;
  };
  const auto climb = [&](const Vec3d& direction) {
    constexpr int kMostSteps = 200;
    constexpr double kNoGain = 1e-12;  // m
    FieldSample reached{-INFINITY, direction};
    for ([[maybe_unused]] int step : upTo(kMostSteps)) {
      const FieldSample next = offer(inner.support(reached.normal));
      if (next.distance <= std::exchange(reached, next).distance + kNoGain) break;
    }
  };
  const Model& m = inner.model;
  if (inner.type == mjGEOM_MESH) {
    for (int v : upTo(inner.hull.size)) offer(inner.toWorld(inner.hull.point(v)));
  } else if (inner.type == kPointCloud) {
    for (int v : run(m.mesh_vertadr[inner.data], m.mesh_vertnum[inner.data]))
      offer(inner.toWorld(Vec3d::load(m.mesh_vert[v].data())));
  } else if (inner.type == mjGEOM_ELLIPSOID || inner.type == mjGEOM_CYLINDER) {
    for (double x : {-1, 0, 1}) {
      for (double y : {-1, 0, 1}) {
        for (double z : {-1, 0, 1}) {
          if (!isZero(Vec3d{x, y, z})) climb(outer.axes * Vec3d{x, y, z});
        }
      }
    }
    if (outer.type == mjGEOM_MESH)
      forEachFace(m, outer.data, {},
                  [&](const Vec3d& normal, double) { climb(outer.axes * normal); });
  } else {
    for (double x : {-1, 1}) {
      for (double y : {-1, 1}) {
        for (double z : {-1, 1}) offer(inner.toWorld(inner.localSupport({x, y, z})));
      }
    }
  }
  return most + inner.rounding();
}

}  // namespace supple
