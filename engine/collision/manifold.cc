#include "engine/collision/manifold.h"

namespace supple {
namespace {

// On a level patch, rounding must not pick a point in the middle. A lean of this many radians, in a
// direction that no edge is likely to have, picks a corner.
constexpr double kLean = 1e-6;
// Points whose squared distance is less than this, in m^2, are one point.
constexpr double kCoincident = 1e-14;
// A point that adds less area than this share of the longest side's square is on that side.
constexpr double kCollinear = 1e-4;

}  // namespace

int keepCorners(std::span<ContactPoint> patch) {
  if (patch.size() < 2) return static_cast<int>(patch.size());
  int kept = 0;
  // Moves the best of the rest forward, unless its score is below `least`.
  const auto keepBest = [&](double least, auto score) {
    size_t best = 0;
    double highest = least;
    for (size_t i = kept; i < patch.size(); i++) {
      const double value = score(patch[i]);
      best = value > highest ? i : best;
      highest = max(value, highest);
    }
    if (!(highest > least)) return false;
    std::swap(patch[kept++], patch[best]);
    return true;
  };

  const Vec3d normal = patch[0].normal;
  const Vec3d tangent = tangentTo(normal);
  const Vec3d lean = tangent * (0.8 * kLean) + cross(normal, tangent) * (0.6 * kLean);
  keepBest(-INFINITY, [&](const ContactPoint& p) { return dot(p.pos, lean) - p.distance; });
  const Vec3d a = patch[0].pos;
  if (!keepBest(kCoincident, [&](const ContactPoint& p) { return squaredNorm(p.pos - a); }))
    return kept;
  const Vec3d b = patch[1].pos;

  const auto area = [&](const Vec3d& from, const Vec3d& to, const ContactPoint& p) {
    return dot(cross(to - from, p.pos - from), normal);
  };
  const double negligible = kCollinear * squaredNorm(b - a);
  if (!keepBest(negligible, [&](const ContactPoint& p) { return abs(area(a, b, p)); })) return kept;
  const Vec3d c = patch[2].pos;
  const double outward = area(a, b, patch[2]) > 0 ? -1 : 1;
  keepBest(negligible, [&](const ContactPoint& p) {
    return max(outward * area(a, b, p), max(outward * area(b, c, p), outward * area(c, a, p)));
  });
  return kept;
}

void addPatches(std::span<ContactPoint> points, const Shape& frame, bool is_smooth,
                Manifold& manifold) {
  constexpr double kPatchCosine = 0.99;  // 8 degrees
  while (!points.empty() && manifold.size() < mjMAXCONPAIR) {
    const Vec3d normal = std::ranges::min_element(points, {}, &ContactPoint::distance)->normal;
    const auto isInPatch = [&](const ContactPoint& contact) {
      return !(dot(contact.normal, normal) < kPatchCosine);
    };
    const auto others = std::partition(points.begin(), points.end(), isInPatch);
    // A geom's frame may have been overwritten, and a short normal is not even in its own patch.
    const auto patch_size = std::max<std::ptrdiff_t>(others - points.begin(), 1);
    const int corners = keepCorners(points.first(patch_size));
    for (const ContactPoint& contact : points.first(is_smooth ? 1 : corners))
      manifold.add({contact.distance, frame.toWorld(contact.pos), frame.axes * contact.normal, {}});
    points = points.subspan(patch_size);
  }
}

void addReversed(const Manifold& reversed, Manifold& manifold) {
  for (const ContactPoint& point : reversed)
    manifold.add({point.distance, point.pos, -point.normal, point.tangent});
}

}  // namespace supple
