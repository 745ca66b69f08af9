#include "engine/collision/ray/ray.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

// Calls visit(t, the worlds that have it) where the ray crosses |scale(x - center, weights)| = 1.
// With p and v the ray's origin and direction so scaled, |p + t v| = 1 at
//   t = (-p . v +- sqrt(v . v - |p x v|^2)) / (v . v)
template <class T, class Visit>
void crossQuadric(const RayOf<T>& ray, const Vec3<T>& center, const Vec3<T>& weights, Visit visit) {
  const Vec3<T> p = scale(ray.origin - center, weights);
  const Vec3<T> v = scale(ray.direction, weights);
  const T speed = dot(v, v);
  const T discriminant = speed - squaredNorm(cross(p, v));
  const MaskOf<T> crosses = discriminant >= 0.0 && speed >= mjMINVAL;
  if (!any(crosses)) return;
  const T root = sqrt(max(discriminant, 0.0));
  const T inverse = 1.0 / max(speed, mjMINVAL);
  for (const T& side : {-root, root}) visit((side - dot(p, v)) * inverse, crosses);
}

// Calls visit(t, outward, the worlds that have it) at the two planes at +-half along an axis.
template <class T, class Visit>
void crossSlab(const RayOf<T>& ray, int axis, T half, Visit visit) {
  const MaskOf<T> crosses = abs(ray.direction[axis]) >= mjMINVAL;
  if (!any(crosses)) return;
  const T rate = select(crosses, ray.direction[axis], T(1.0));
  for (double side : {-1.0, 1.0})
    visit((side * half - ray.origin[axis]) / rate, Vec3<T>::axis(axis) * side, crosses);
}

// Only the front is seen, and only the drawn part.
template <class T>
void hitPlane(const Vec3<T>& size, const RayOf<T>& ray, HitOf<T>& hit) {
  const T t = -ray.origin.z / min(ray.direction.z, -mjMINVAL);
  const Vec3<T> reach = abs(ray.at(t));
  hit.offer(t, Vec3<T>::axis(2),
            ray.direction.z <= -mjMINVAL && (size.x <= 0.0 || reach.x <= size.x) &&
                (size.y <= 0.0 || reach.y <= size.y));
}

template <class T>
void hitEllipsoid(const Vec3<T>& weights, const RayOf<T>& ray, HitOf<T>& hit) {
  crossQuadric(ray, {}, weights, [&](T t, MaskOf<T> lanes) {
    hit.offer(t, scale(ray.at(t), scale(weights, weights)), lanes);
  });
}

template <class T>
void hitCapsuleOrCylinder(const Vec3<T>& size, const RayOf<T>& ray, bool round_ends,
                          HitOf<T>& hit) {
  const T inverse = 1.0 / size.x;
  MaskOf<T> in_tube = square(ray.origin.x) + square(ray.origin.y) <= square(size.x);
  crossQuadric(ray, {}, {inverse, inverse, 0.0}, [&](T t, MaskOf<T> lanes) {
    const Vec3<T> point = ray.at(t);
    hit.offer(t, {point.x, point.y, 0.0}, lanes && abs(point.z) <= size.y);
    in_tube = in_tube || lanes;
  });
  if (!any(in_tube)) return;
  if (!round_ends) {
    return crossSlab(ray, 2, size.y, [&](T t, const Vec3<T>& outward, MaskOf<T> lanes) {
      const Vec3<T> point = ray.at(t);
      hit.offer(t, outward,
                in_tube && lanes && square(point.x) + square(point.y) <= square(size.x));
    });
  }
  for (double side : {-1.0, 1.0}) {
    const Vec3<T> center{0.0, 0.0, side * size.y};
    crossQuadric(ray, center, {inverse, inverse, inverse}, [&](T t, MaskOf<T> lanes) {
      hit.offer(t, ray.at(t) - center, in_tube && lanes && side * ray.at(t).z >= size.y);
    });
  }
}

template <class T>
void hitBox(const Vec3<T>& half, const RayOf<T>& ray, HitOf<T>& hit) {
  unrolled<3>([&](int i) {
    crossSlab(ray, i, half[i], [&](T t, const Vec3<T>& outward, MaskOf<T> lanes) {
      const Vec3<T> past = abs(ray.at(t)) - half;
      hit.offer(t, outward, lanes && past[(i + 1) % 3] <= 0.0 && past[(i + 2) % 3] <= 0.0);
    });
  });
}

}  // namespace

template <Scalar T>
[[gnu::flatten]] HitOf<T> hitPrimitive(int type, const Vec3<T>& size, const RayOf<T>& ray) {
  HitOf<T> hit;
  switch (type) {
    case mjGEOM_PLANE: hitPlane(size, ray, hit); break;
    case mjGEOM_SPHERE: hitEllipsoid(Vec3<T>{1.0, 1.0, 1.0} / size.x, ray, hit); break;
    case mjGEOM_ELLIPSOID:
      hitEllipsoid({1.0 / size.x, 1.0 / size.y, 1.0 / size.z}, ray, hit);
      break;
    case mjGEOM_CAPSULE:
    case mjGEOM_CYLINDER: hitCapsuleOrCylinder(size, ray, type == mjGEOM_CAPSULE, hit); break;
    case mjGEOM_BOX: hitBox(size, ray, hit); break;
    default: fail("geom type {} is not a primitive", type);
  }
  return hit;
}
SUPPLE_INSTANTIATE(hitPrimitive);

}  // namespace supple
