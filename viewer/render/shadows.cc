#include "viewer/render/shadows.h"

#include <algorithm>
#include <limits>

namespace supple::viewer {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();
constexpr double kWidestSpot = 75 * kDegree;

struct Interval {
  double low = kEndless, high = -kEndless;

  static Interval around(double middle, double half) { return {middle - half, middle + half}; }
  bool empty() const { return !(low < high); }
  Interval operator&(const Interval& b) const { return {max(low, b.low), min(high, b.high)}; }
  Interval operator|(const Interval& b) const { return {min(low, b.low), max(high, b.high)}; }

  // Widens to a grid that seldom changes, so that the edges of shadows hold still.
  Interval steadied() const {
    const double cell = std::exp2(std::ceil(std::log2(high - low))) / 8;
    const double width = cell * (std::ceil((high - low) / cell) + 0.25), step = width / 64;
    const double start = step * (std::floor(low / step) - 1);
    return {start, start + width + step * (high > start + width)};
  }
};

// The space around the nearest caster in view, wider the farther off that is.
Sphere regionOfInterest(std::span<const Sphere> casters, const View& camera, double reach) {
  double depth = kEndless;
  for (const Sphere& caster : casters) {
    const double along = camera.depth(caster.center);
    const double aside = norm(caster.center - camera.eye - camera.forward * along);
    if (along > 0 && aside < caster.radius + camera.heightAt(caster.center))
      depth = min(depth, along);
  }
  if (depth == kEndless) depth = 0;
  const Vec3d center = camera.eye + camera.forward * depth;
  return {center, max(3 * reach, 3 * max(depth, camera.heightAt(center)))};
}

// The slopes at which a spot sees a disk, in one plane through its axis.
Interval slopesTo(double aside, double along, double radius) {
  const double distance = std::hypot(aside, along);
  const Interval angles = distance <= radius
                              ? Interval::around(0, kPi)
                              : Interval::around(atan2(aside, along), std::asin(radius / distance));
  return {tan(std::clamp(angles.low, -kWidestSpot, kWidestSpot)),
          tan(std::clamp(angles.high, -kWidestSpot, kWidestSpot))};
}

}  // namespace

std::optional<View> shadowView(const mjvLight& light, std::span<const Sphere> casters,
                               const View& camera, double reach) {
  const bool parallel = light.type == mjLIGHT_DIRECTIONAL;
  const Vec3d eye = parallel ? Vec3d{} : vectorAt(light.pos),
              forward = normalized(vectorAt(light.dir));
  const Vec3d up = tangentTo(forward), right = cross(forward, up);
  const Mat3d axes{{right, up, forward}};
  const auto outline = [&](const Sphere& sphere, int axis) {
    const Vec3d center = axes * (sphere.center - eye);
    return parallel ? Interval::around(center[axis], sphere.radius)
                    : slopesTo(center[axis], center.z, sphere.radius);
  };

  const Sphere region = regionOfInterest(casters, camera, reach);
  const Interval cone =
      Interval::around(0, parallel ? kEndless : tan(min(light.cutoff * kDegree, kWidestSpot)));
  const Interval limits[] = {outline(region, 0) & cone, outline(region, 1) & cone};
  Interval across, upward, depths;
  for (const Sphere& caster : casters) {
    const Interval x = outline(caster, 0) & limits[0], y = outline(caster, 1) & limits[1];
    if (x.empty() || y.empty()) continue;
    across = across | x;
    upward = upward | y;
    depths = depths | Interval::around(dot(caster.center - eye, forward), 1.01 * caster.radius);
  }
  if (!parallel) depths.low = max(depths.low, depths.high / 1000);
  if (depths.empty()) return std::nullopt;
  across = across.steadied();
  upward = upward.steadied();
  return View{eye,        forward,     right,      up,          across.low, across.high,
              upward.low, upward.high, depths.low, depths.high, parallel};
}

}  // namespace supple::viewer
