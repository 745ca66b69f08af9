#include "engine/collision/sdf/distance_field.h"

#include "engine/base/user_code.h"
#include "engine/collision/mesh/surface.h"
#include "engine/data/plugins.h"
#include "engine/math/spatial/box_tree.h"
#include "engine/math/spatial/sloped.h"
#include "engine/plugin/shapes.h"

namespace supple {
namespace {

template <Scalar T>
FieldSampleOf<T> fromSphere(const Vec3<T>& offset, double radius) {
  return {norm(offset) - radius, normalized(offset)};
}

template <Scalar T>
FieldSampleOf<T> fromBox(const Vec3<T>& p, const Vec3d& half) {
  const T zero = 0.0;
  const T one = 1.0;
  const Vec3<T> past = abs(p) - half;
  const Vec3<T> side{copysign(one, p.x), copysign(one, p.y), copysign(one, p.z)};
  const T most = largest(past);
  const Vec3<T> overhang = max(past, Vec3<T>{zero, zero, zero});
  const MaskOf<T> past_edge = most > mjMINVAL && overhang.x + overhang.y + overhang.z > most;
  const Vec3<T> face = select(past.x >= most, Vec3<T>::axis(0),
                              select(past.y >= most, Vec3<T>::axis(1), Vec3<T>::axis(2)));
  if (!any(past_edge)) return {most, scale(face, side)};
  const FieldSampleOf<T> beyond = fromSphere(overhang, 0);
  return {select(past_edge, beyond.distance, most),
          scale(select(past_edge, beyond.normal, face), side)};
}

// In a plane through its axis, a cylinder is a rectangle.
template <Scalar T>
FieldSampleOf<T> fromCylinder(const Vec3<T>& p, const Vec3d& size) {
  const FieldSampleOf<T> radial = fromSphere<T>({p.x, p.y, 0.0}, 0);
  const auto [distance, normal] =
      fromBox<T>({radial.distance, 0.0, p.z}, {size.x, INFINITY, size.y});
  return {distance, {radial.normal.x * normal.x, radial.normal.y * normal.x, normal.z}};
}

// With k = |p / radii|, the distance is about (k - 1) / |grad k|. That is exact on the surface,
// and to first order near it.
template <Scalar T>
FieldSampleOf<T> fromEllipsoid(const Vec3<T>& p, const Vec3d& radii) {
  const Vec3d weights{1 / radii.x, 1 / radii.y, 1 / radii.z};
  const Vec3<T> uphill = scale(scale(p, weights), weights);
  const T level = norm(scale(p, weights));
  constexpr double kAtCenter = 1e-9;  // in radii; the gradient has no direction there
  const MaskOf<T> centered = level < kAtCenter;
  return {select(centered, T(largest(-radii)), level * (level - 1.0) / norm(uphill)),
          select(centered, Vec3<T>::axis(0), normalized(uphill))};
}

template <Scalar T>
[[gnu::flatten]] FieldSampleOf<T> fromSolid(int type, const Vec3d& size, const Vec3<T>& p) {
  switch (type) {
    case mjGEOM_PLANE: return {p.z, Vec3<T>::axis(2)};
    case mjGEOM_SPHERE: return fromSphere(p, size.x);
    case mjGEOM_CAPSULE:
      return fromSphere<T>({p.x, p.y, p.z - min(max(p.z, T(-size.y)), T(size.y))}, size.x);
    case mjGEOM_ELLIPSOID: return fromEllipsoid(p, size);
    case mjGEOM_CYLINDER: return fromCylinder(p, size);
    default: return fromBox(p, size);
  }
}

template <class Shape, Scalar T>
[[gnu::flatten]] FieldSampleOf<T> fromShape(const Shape& shape, const Vec3<T>& p) {
  const Sloped<T> found = withGradient([&](const auto&... x) { return shape.distance(x...); }, p);
  // A true distance has a unit gradient, wherever it has one.
  constexpr double kRounding = 1e-14;
  if (!any(!(abs(squaredNorm(found.gradient) - 1.0) < kRounding)))
    return {found.value, found.gradient};
  return {found.value, normalized(found.gradient)};
}

template <Scalar T>
FieldSampleOf<T> fromBuiltin(const shapes::Any& any, const Vec3<T>& p) {
  return std::visit([&](const auto& shape) { return fromShape(shape, p); }, any.shape);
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
    : m_(m), d_(d), geom_(geom), is_exact_(m.geom_type[geom] != mjGEOM_ELLIPSOID) {
  if (m.geom_type[geom] == mjGEOM_SDF && m.geom_plugin[geom] >= 0) {
    plugin_ = &pluginOf(*raw(m), m.geom_plugin[geom]);
    builtin_ = shapes::find(m, raw(d), m.geom_plugin[geom]);
    is_exact_ = builtin_ && builtin_->isExact();
  }
}

FieldSample DistanceField::at(const Vec3d& point) const {
  const Mat3d& axes = d_.geom_xmat[geom_];
  const auto [distance, normal] = atLocal(axes.toLocal(point - d_.geom_xpos[geom_]));
  return {distance, axes * normal};
}

FieldSampleOf<Pack> DistanceField::at(const Vec3<Pack>& points, Pack::Mask lanes) const {
  const Mat3d& axes = d_.geom_xmat[geom_];
  const Vec3<Pack> local = axes.toLocal(points - d_.geom_xpos[geom_]);
  const int type = m_.geom_type[geom_];
  if (builtin_ || (type < mjGEOM_MESH && type != mjGEOM_HFIELD)) {
    const FieldSampleOf<Pack> found =
        builtin_ ? fromBuiltin(*builtin_, local) : fromSolid(type, m_.geom_size[geom_], local);
    return {found.distance, axes * found.normal};
  }
  FieldSampleOf<Pack> found{0.0, Vec3d{}};
  forEachLane(lanes, [&](int i) {
    const auto [distance, normal] = atLocal(lane(local, i));
    setLane(found.distance, i, distance);
    setLane(found.normal, i, axes * normal);
  });
  return found;
}

double DistanceField::distanceAt(const Vec3d& point, double enough) const {
  const Vec3d local = d_.geom_xmat[geom_].toLocal(point - d_.geom_xpos[geom_]);
  const auto ofShape = [&](const auto& shape) { return shape.distance(local.x, local.y, local.z); };
  if (builtin_ && is_exact_) return std::visit(ofShape, builtin_->shape);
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
  if (builtin_) return fromBuiltin(*builtin_, p);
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
  return fromSolid(type, size, p);
}

}  // namespace supple
