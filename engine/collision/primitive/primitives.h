// The colliders that have no loops, for one world or for lanes. A shape has `pos`, `axes` and
// `size`, and a manifold has `margin` and add(distance, point on the first, normal, tangent).
// A point that a world does not have is at an infinite distance.
//
// Each reduces its shapes to spheres, of center c and radius r (0 for a corner), at their nearest
// points (Ericson, Real-Time Collision Detection, ch. 5). The distance is then
//   n . (c - o) - r          to a plane through o with normal n
//   |c2 - c1| - r1 - r2      between two spheres
//   sdf(c) - r               to a box or a cylinder, whose signed distance is sdf
#pragma once

#include <supple/enums.h>

#include <utility>

#include "engine/math/spatial/vec3.h"

namespace supple::primitives {

// How flat parts meet. Within an angle of the first sine, faces and edges lie against each other.
// Below the second, in rad, rounding would choose the lowest point of a rim.
constexpr double kFlushAngle = 0.09, kLevelAngle = 1e-6;
constexpr int kCapSides = 16;  // of the polygon that stands for a cylinder's cap

constexpr double kUprightSine = 1e-12;  // a cylinder that leans less has no lowest point on its rim
// Squared sines. Segments nearer to parallel than the first touch along their overlap, and the
// second keeps the closest points of parallel lines finite.
constexpr double kParallelSegments = 2e-12, kParallelLines = 1e-14;

template <class T, class Sink>
void addSphereOnPlane(const auto& plane, const Vec3<T>& center, T radius, Sink& manifold,
                      const Vec3<T>& tangent = {}) {
  const Vec3<T> normal = plane.axes.column(2);
  const T height = dot(center - plane.pos, normal);
  manifold.add(height - radius, center - normal * height, normal, tangent);
}

void planeSphere(const auto& plane, const auto& sphere, auto& manifold) {
  addSphereOnPlane(plane, sphere.pos, sphere.size.x, manifold);
}

// Friction is aligned with the capsule, so that a pair can make it a skate.
void planeCapsule(const auto& plane, const auto& capsule, auto& manifold) {
  const auto axis = capsule.axes.column(2);
  for (auto end : {capsule.size.y, -capsule.size.y}) {
    addSphereOnPlane(plane, capsule.pos + axis * end, capsule.size.x, manifold, axis);
  }
}

// With S the diagonal of its semi-axes and n in its frame, its lowest point is -S^2 n / |S n|.
template <class T>
Vec3<T> lowestOfEllipsoid(const auto& ellipsoid, const Vec3<T>& normal) {
  const Vec3<T> up = scale(ellipsoid.size, ellipsoid.axes.toLocal(normal));
  return ellipsoid.pos - ellipsoid.axes * (scale(ellipsoid.size, up) / norm(up));
}

void planeEllipsoid(const auto& plane, const auto& ellipsoid, auto& manifold) {
  addSphereOnPlane(plane, lowestOfEllipsoid(ellipsoid, plane.axes.column(2)), {}, manifold);
}

template <class T>
struct CylinderLean {
  Vec3<T> axis;   // toward the lower cap
  Vec3<T> spoke;  // from the center of a cap to its lowest point
  T sine;
};

template <class T>
CylinderLean<T> leanOf(const auto& cylinder, const Vec3<T>& up, double upright_sine) {
  const Vec3<T> z = cylinder.axes.column(2);
  const Vec3<T> axis = select(dot(z, up) > 0.0, -z, z);
  // Twice across the axis, so that rounding cannot tip it out of the cap.
  const Vec3<T> downhill = cross(axis, cross(axis, up));
  const T sine = norm(downhill);
  const Vec3<T> way =
      select(sine > upright_sine, downhill / max(sine, kTiny), cylinder.axes.column(0));
  return {axis, way * cylinder.size.x, sine};
}

// The lowest point of each rim, and two more that make a triangle on the lower one.
void planeCylinder(const auto& plane, const auto& cylinder, auto& manifold) {
  const auto normal = plane.axes.column(2);
  const auto [axis, spoke, sine] = leanOf(cylinder, normal, kUprightSine);
  const auto lower = cylinder.pos + axis * cylinder.size.y;
  if (!any(dot(lower + spoke - plane.pos, normal) <= manifold.margin)) return;

  const auto across = cross(spoke, axis) * (std::numbers::sqrt3 / 2);
  for (const auto& point : {lower + spoke, cylinder.pos - axis * cylinder.size.y + spoke,
                            lower - spoke * 0.5 + across, lower - spoke * 0.5 - across}) {
    addSphereOnPlane(plane, point, {}, manifold);
  }
}

// The lower end of each diagonal.
void planeBox(const auto& plane, const auto& box, auto& manifold) {
  const auto normal = plane.axes.column(2);
  const auto x = box.axes.column(0) * box.size.x, y = box.axes.column(1) * box.size.y,
             z = box.axes.column(2) * box.size.z;
  for (const auto& corner : {-x - y - z, x - y - z, y - x - z, x + y - z}) {
    addSphereOnPlane(plane, box.pos + select(dot(corner, normal) > 0.0, -corner, corner), {},
                     manifold);
  }
}

// Two spheres, each with its shape's radius, centered somewhere on its core.
template <class T>
void addSpheres(const auto& a, const Vec3<T>& center_a, const auto& b, const Vec3<T>& center_b,
                auto& manifold, MaskOf<T> present = T(0.0) < T(1.0)) {
  const Vec3<T> offset = center_b - center_a;
  const T radii = a.size.x + b.size.x;
  if (!any(present && squaredNorm(offset) <= square(radii + manifold.margin))) return;
  const T length = norm(offset);
  Vec3<T> normal = offset / max(length, kTiny);
  if (any(length < mjMINVAL)) [[unlikely]] {
    normal =
        select(length < mjMINVAL, normalized(cross(a.axes.column(2), b.axes.column(2))), normal);
  }
  manifold.add(select(present, length - radii, T(INFINITY)), center_a + normal * a.size.x, normal,
               Vec3<T>{});
}

template <class T>
Vec3<T> nearestOnCore(const auto& capsule, const Vec3<T>& point) {
  const Vec3<T> axis = capsule.axes.column(2);
  return capsule.pos +
         axis * clamp(dot(point - capsule.pos, axis), -capsule.size.y, capsule.size.y);
}

void sphereSphere(const auto& a, const auto& b, auto& manifold) {
  addSpheres(a, a.pos, b, b.pos, manifold);
}

void sphereCapsule(const auto& sphere, const auto& capsule, auto& manifold) {
  addSpheres(sphere, sphere.pos, capsule, nearestOnCore(capsule, sphere.pos), manifold);
}

// The nearest points of two segments, as distances from their centers along unit axes. With
// c = u1 . u2, the lines are nearest at  s = (u1 . offset - c u2 . offset) / (1 - c^2).  Each is
// then clamped to its segment, and the other found again.
template <class T>
std::pair<T, T> nearestOnSegments(const Vec3<T>& offset, const Vec3<T>& axis1, T half1,
                                  const Vec3<T>& axis2, T half2) {
  const T cosine = dot(axis1, axis2), along1 = dot(axis1, offset), along2 = -dot(axis2, offset);
  const T free = (along1 + cosine * along2) / max(1.0 - cosine * cosine, kParallelLines);
  const T second = clamp(along2 + cosine * clamp(free, -half1, half1), -half2, half2);
  return {clamp(along1 + cosine * second, -half1, half1), second};
}

// Parallel capsules touch at both ends of their overlap.
void capsuleCapsule(const auto& a, const auto& b, auto& manifold) {
  const auto offset = b.pos - a.pos, axis_a = a.axes.column(2), axis_b = b.axes.column(2);
  const auto [along_a, along_b] = nearestOnSegments(offset, axis_a, a.size.y, axis_b, b.size.y);
  const auto middle = dot(offset, axis_a);
  const auto low = max(middle - b.size.y, -a.size.y), high = min(middle + b.size.y, a.size.y);
  const auto parallel = squaredNorm(cross(axis_a, axis_b)) < kParallelSegments && low < high;
  addSpheres(a, a.pos + axis_a * along_a, b, b.pos + axis_b * along_b, manifold, !parallel);
  if (!any(parallel)) return;
  for (auto end : {high, low}) {
    const auto center = a.pos + axis_a * end;
    addSpheres(a, center, b, nearestOnCore(b, center), manifold, parallel);
  }
}

// From a point to a solid, in the solid's frame.
template <class T>
struct SignedDistance {
  T distance;
  Vec3<T> outward;
};

template <class T>
Vec3<T> overhang(const Vec3<T>& point, const Vec3<T>& half) {
  return point - min(max(point, -half), half);
}

template <class T>
SignedDistance<T> fromBox(const Vec3<T>& point, const Vec3<T>& half) {
  const Vec3<T> outside = overhang(point, half);
  const T length = norm(outside);
  const SignedDistance<T> apart{length, outside / max(length, kTiny)};
  if (!any(length <= mjMINVAL)) return apart;
  const Vec3<T> past = abs(point) - half;
  const auto on_x = past.x >= past.y && past.x >= past.z;
  const auto on_y = !on_x && past.y >= past.z;
  const auto side = [](auto chosen, T x) { return select(chosen, copysign(T(1.0), x), T(0.0)); };
  const Vec3<T> face{side(on_x, point.x), side(on_y, point.y), side(!on_x && !on_y, point.z)};
  return {select(length > mjMINVAL, length, largest(past)),
          select(length > mjMINVAL, apart.outward, face)};
}

template <class T>
SignedDistance<T> fromCylinder(const Vec3<T>& point, const Vec3<T>& size) {
  const Vec3<T> spoke{point.x, point.y, 0.0}, axial{0.0, 0.0, copysign(T(1.0), point.z)};
  const Vec3<T> radial = normalized(spoke);
  const T past_side = norm(spoke) - size.x, past_cap = abs(point.z) - size.y;
  const auto at_rim = past_side > 0.0 && past_cap > 0.0;
  const T to_rim = sqrt(square(past_side) + square(past_cap));
  return {select(at_rim, to_rim, max(past_side, past_cap)),
          select(at_rim, (radial * past_side + axial * past_cap) / max(to_rim, kTiny),
                 select(past_side > past_cap, radial, axial))};
}

template <class T>
void addSphereAt(const Vec3<T>& center, T radius, const auto& solid,
                 const SignedDistance<T>& from_solid, auto& manifold) {
  if (!any(from_solid.distance - radius <= manifold.margin)) return;
  const Vec3<T> normal = solid.axes * -from_solid.outward;
  manifold.add(from_solid.distance - radius, center + normal * radius, normal, Vec3<T>{});
}

void sphereCylinder(const auto& sphere, const auto& cylinder, auto& manifold) {
  const auto center = cylinder.axes.toLocal(sphere.pos - cylinder.pos);
  addSphereAt(sphere.pos, sphere.size.x, cylinder, fromCylinder(center, cylinder.size), manifold);
}

void sphereBox(const auto& sphere, const auto& box, auto& manifold) {
  const auto center = box.axes.toLocal(sphere.pos - box.pos);
  addSphereAt(sphere.pos, sphere.size.x, box, fromBox(center, box.size), manifold);
}

}  // namespace supple::primitives
