#include "engine/collision/convex/convex.h"

#include "engine/collision/colliders.h"
#include "engine/collision/convex/feature.h"

namespace supple {
namespace {

// The sine of the angle within which faces and edges count as lying flat against each other.
constexpr double kFlushAngle = 0.09;
// Two edges lie along each other only if they are much closer to parallel than that.
constexpr double kParallelAngle = 0.002;

bool isSmooth(const Shape& shape) {
  return shape.type == mjGEOM_SPHERE || shape.type == mjGEOM_ELLIPSOID;
}

// Cuts `patch` to the part over `base`. False if they meet at only one point.
bool clipToBase(Feature& patch, Feature& base) {
  if (base.isFace()) {
    patch.clipTo(base, base.normal);
    return true;
  }
  const Vec3d line = normalized(base.corners[1] - base.corners[0]);
  if (norm(cross(line, normalized(patch.corners[1] - patch.corners[0]))) > kParallelAngle)
    return false;
  patch.clip(line, dot(line, base.corners[1]));
  patch.clip(-line, -dot(line, base.corners[0]));
  base.normal = normalized(base.normal - line * dot(base.normal, line));
  return true;
}

// Gives the number of touches written to `found`.
int findPatch(const Shape& first, const Shape& second, const Vec3d& normal, double margin,
              ContactPoint* found) {
  if (isSmooth(first) || isSmooth(second)) return 0;
  Feature on_first = featureFacing(first, normal, kFlushAngle);
  if (on_first.size == 1) return 0;
  Feature on_second = featureFacing(second, -normal, kFlushAngle);
  if (on_second.size == 1) return 0;

  const bool first_is_base =
      !on_second.isFace() ||
      (on_first.isFace() && dot(on_first.normal + on_second.normal, normal) >= 0);
  Feature &base = first_is_base ? on_first : on_second,
          &patch = first_is_base ? on_second : on_first;
  if (!clipToBase(patch, base)) return 0;

  const double rounding = first.rounding() + second.rounding();
  const double patch_rounding = (first_is_base ? second : first).rounding();
  // The face's own normal is steadier than the direction of least overlap, which may be an edge's.
  const Vec3d patch_normal = first_is_base ? base.normal : -base.normal;
  int count = 0;
  for (int i : upTo(patch.size)) {
    const double distance = dot(patch.corners[i] - base.corners[0], base.normal) - rounding;
    if (distance > margin) continue;
    found[count++] = {distance,
                      patch.corners[i] - base.normal * (patch_rounding + 0.5 * distance),
                      patch_normal,
                      {}};
  }
  return keepCorners({found, static_cast<size_t>(count)});
}

}  // namespace

void addPatch(const Shape& first, const Shape& second, const ContactPoint& closest,
              Manifold& manifold) {
  ContactPoint patch[sizeof(Feature::corners) / sizeof(Vec3d)];
  const int count = disabled(first.model, mjDSBL_MULTICCD)
                        ? 0
                        : findPatch(first, second, closest.normal, manifold.margin, patch);
  // A patch that misses the deepest point is on the wrong features.
  if (count < 2 || abs(patch[0].distance - closest.distance) > 0.01 * abs(closest.distance) + 1e-5)
    return manifold.add(closest);
  for (int i : upTo(count)) manifold.add(patch[i]);
}

void convexConvex(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold) {
  if (const auto closest = closestPoints(first, second, manifold.margin, scratch)) {
    addPatch(first, second, *closest, manifold);
  }
}

}  // namespace supple
