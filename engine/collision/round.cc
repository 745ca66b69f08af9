// Spheres and capsules against each other, and a sphere against a cylinder.
#include "engine/collision/colliders.h"

namespace supple {
namespace {

// Two balls, each with its shape's radius, centered somewhere on its core.
void addBalls(const Shape& a, const Vec3d& center_a, const Shape& b, const Vec3d& center_b,
              Touches& touches) {
  const Vec3d offset = center_b - center_a;
  const double radii = a.size.x + b.size.x;
  if (squaredNorm(offset) > square(radii + touches.margin)) return;
  const double length = norm(offset);
  const Vec3d normal =
      length < mjMINVAL ? normalized(cross(a.zAxis(), b.zAxis())) : offset / length;
  touches.add(length - radii, center_a + normal * a.size.x, normal);
}

Vec3d nearestOnCore(const Shape& capsule, const Vec3d& point) {
  const Vec3d axis = capsule.zAxis();
  return capsule.pos +
         axis * clamp(dot(point - capsule.pos, axis), -capsule.size.y, capsule.size.y);
}

}  // namespace

void sphereSphere(const Shape& a, const Shape& b, Arena& /*scratch*/, Touches& touches) {
  addBalls(a, a.pos, b, b.pos, touches);
}

void sphereCapsule(const Shape& sphere, const Shape& capsule, Arena& /*scratch*/,
                   Touches& touches) {
  addBalls(sphere, sphere.pos, capsule, nearestOnCore(capsule, sphere.pos), touches);
}

void capsuleCapsule(const Shape& a, const Shape& b, Arena& /*scratch*/, Touches& touches) {
  const Vec3d offset = b.pos - a.pos, axis_a = a.zAxis(), axis_b = b.zAxis();
  if (1 - abs(dot(axis_a, axis_b)) < 1e-12) {
    // Parallel capsules touch at both ends of their overlap.
    const double middle = dot(offset, axis_a);
    const double low = max(middle - b.size.y, -a.size.y), high = min(middle + b.size.y, a.size.y);
    if (low < high) {
      for (double end : {high, low}) {
        const Vec3d center = a.pos + axis_a * end;
        addBalls(a, center, b, nearestOnCore(b, center), touches);
      }
      return;
    }
  }
  const SegmentPair nearest = nearestOnSegments(offset, axis_a, a.size.y, axis_b, b.size.y);
  addBalls(a, a.pos + axis_a * nearest.first, b, b.pos + axis_b * nearest.second, touches);
}

void sphereCylinder(const Shape& sphere, const Shape& cylinder, Arena& /*scratch*/,
                    Touches& touches) {
  const Vec3d center = cylinder.toLocal(sphere.pos);
  const Vec3d radial{center.x, center.y, 0}, axial{0, 0, std::copysign(1.0, center.z)};
  const double past_side = norm(radial) - cylinder.size.x,
               past_cap = abs(center.z) - cylinder.size.y;

  Vec3d outward = past_side > past_cap ? normalized(radial) : axial;
  double distance = max(past_side, past_cap);
  if (past_side > 0 && past_cap > 0) {
    distance = std::hypot(past_side, past_cap);
    outward = (normalized(radial) * past_side + axial * past_cap) / distance;
  }
  const Vec3d normal = cylinder.axes * -outward;
  touches.add(distance - sphere.size.x, sphere.pos + normal * sphere.size.x, normal);
}

}  // namespace supple
