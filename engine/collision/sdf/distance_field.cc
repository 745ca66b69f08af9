#include "engine/collision/sdf/distance_field.h"

#include "engine/base/user_code.h"
#include "engine/collision/mesh/surface.h"
#include "engine/data/plugins.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

FieldSample fromSphere(const Vec3d& offset, double radius) {
  return {norm(offset) - radius, normalized(offset)};
}

FieldSample fromBox(const Vec3d& p, const Vec3d& half) {
  const Vec3d past = abs(p) - half;
  const Vec3d side{std::copysign(1.0, p.x), std::copysign(1.0, p.y), std::copysign(1.0, p.z)};
  if (largest(past) > mjMINVAL) return fromSphere(scale(max(past, Vec3d{}), side), 0);
  const int axis = longestAxis(past);
  return {past[axis], Vec3d::axis(axis) * side[axis]};
}

// In a plane through its axis, a cylinder is a rectangle.
FieldSample fromCylinder(const Vec3d& p, const Vec3d& size) {
  const FieldSample radial = fromSphere({p.x, p.y, 0}, 0);
  const auto [distance, normal] = fromBox({radial.distance, 0, p.z}, {size.x, INFINITY, size.y});
  return {distance, radial.normal * normal.x + Vec3d{0, 0, normal.z}};
}

// With k = |p / radii|, the distance is about (k - 1) / |grad k|. That is exact on the surface,
// and to first order near it.
FieldSample fromEllipsoid(const Vec3d& p, const Vec3d& radii) {
  const Vec3d weights{1 / radii.x, 1 / radii.y, 1 / radii.z};
  const Vec3d uphill = scale(scale(p, weights), weights);
  const double level = norm(scale(p, weights));
  constexpr double kAtCenter = 1e-9;  // in radii; the gradient has no direction there
  if (level < kAtCenter) return {largest(-radii), Vec3d::axis(0)};
  return {level * (level - 1) / norm(uphill), normalized(uphill)};
}

// A box is its center and its half sizes.
double squaredGap(const Vec3d& p, const std::array<double, 6>& box) {
  return squaredNorm(max(abs(p - Vec3d::load(box.data())) - Vec3d::load(box.data() + 3), Vec3d{}));
}

FieldSample fromMesh(const Surface& surface, const Vec3d& p) {
  const auto near = surface.nearest(p, INFINITY);
  if (!near) return {INFINITY, {}};
  const double distance = near->isBehind() ? -near->distance : near->distance;
  return {distance, near->distance > Surface::kTouching ? near->offset / distance : near->normal};
}

}  // namespace

DistanceField::DistanceField(const Model& m, const WorldData& d, int geom)
    : m_(m), d_(d), geom_(geom) {
  if (m.geom_type[geom] == mjGEOM_SDF && m.geom_plugin[geom] >= 0) {
    plugin_ = &pluginOf(*raw(m), m.geom_plugin[geom]);
  }
}

FieldSample DistanceField::at(const Vec3d& point) const {
  const Mat3d& axes = d_.geom_xmat[geom_];
  const auto [distance, normal] = atLocal(axes.toLocal(point - d_.geom_xpos[geom_]));
  return {distance, axes * normal};
}

double DistanceField::distanceAt(const Vec3d& point, double enough) const {
  const Vec3d local = d_.geom_xmat[geom_].toLocal(point - d_.geom_xpos[geom_]);
  if (m_.geom_type[geom_] >= mjGEOM_MESH) {
    const int root = m_.mesh_bvhadr[m_.geom_dataid[geom_]];
    const double gap = sqrt(squaredGap(local, m_.bvh_aabb[root]));
    if (gap > max(enough, 0)) return gap;
  }
  if (!plugin_) return atLocal(local).distance;
  double numbers[3];
  local.store(numbers);
  return runUserCode(plugin_->sdf_distance, numbers, raw(d_), m_.geom_plugin[geom_]);
}

FieldSample DistanceField::atLocal(const Vec3d& p) const {
  if (plugin_) {
    double point[3], gradient[3];
    p.store(point);
    runUserCode(plugin_->sdf_gradient, gradient, point, raw(d_), m_.geom_plugin[geom_]);
    return {runUserCode(plugin_->sdf_distance, point, raw(d_), m_.geom_plugin[geom_]),
            normalized(Vec3d::load(gradient))};
  }
  if (m_.geom_type[geom_] >= mjGEOM_MESH) return fromMesh({m_, m_.geom_dataid[geom_]}, p);
  if (m_.geom_type[geom_] == mjGEOM_HFIELD)
    fail("geom {} is of a type that has no distance field", geom_);
  return fromPrimitive(m_.geom_type[geom_], m_.geom_size[geom_], p);
}

FieldSample fromPrimitive(int type, const Vec3d& size, const Vec3d& p) {
  switch (type) {
    case mjGEOM_PLANE: return {p.z, Vec3d::axis(2)};
    case mjGEOM_SPHERE: return fromSphere(p, size.x);
    case mjGEOM_CAPSULE: return fromSphere({p.x, p.y, p.z - clamp(p.z, -size.y, size.y)}, size.x);
    case mjGEOM_ELLIPSOID: return fromEllipsoid(p, size);
    case mjGEOM_CYLINDER: return fromCylinder(p, size);
    default: return fromBox(p, size);
  }
}

}  // namespace supple
