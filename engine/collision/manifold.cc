#include "engine/collision/manifold.h"

namespace supple {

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

  // On a level patch, rounding must not pick a point in the middle. A slight lean picks a corner.
  const Vec3d normal = patch[0].normal;
  const Vec3d tangent = tangentTo(normal),
              lean = tangent * 0.8e-6 + cross(normal, tangent) * 0.6e-6;
  keepBest(-INFINITY, [&](const ContactPoint& t) { return dot(t.pos, lean) - t.distance; });
  const Vec3d a = patch[0].pos;
  if (!keepBest(1e-14, [&](const ContactPoint& t) { return squaredNorm(t.pos - a); })) return kept;
  const Vec3d b = patch[1].pos;

  const auto area = [&](const Vec3d& from, const Vec3d& to, const ContactPoint& t) {
    return dot(cross(to - from, t.pos - from), normal);
  };
  const double negligible = 1e-4 * squaredNorm(b - a);
  if (!keepBest(negligible, [&](const ContactPoint& t) { return abs(area(a, b, t)); })) return kept;
  const Vec3d c = patch[2].pos;
  const double outward = area(a, b, patch[2]) > 0 ? -1 : 1;
  keepBest(negligible, [&](const ContactPoint& t) {
    return max(outward * area(a, b, t), max(outward * area(b, c, t), outward * area(c, a, t)));
  });
  return kept;
}

}  // namespace supple
