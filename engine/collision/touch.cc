#include "engine/collision/touch.h"

#include <algorithm>

namespace supple {

int keepCorners(std::span<Touch> patch) {
  if (patch.empty()) return 0;
  int kept = 0;
  // Moves the best of the rest forward, unless its score is below `least`.
  const auto keepBest = [&](double least, auto score) {
    const auto rest = patch.subspan(kept);
    const auto best =
        std::max_element(rest.begin(), rest.end(),
                         [&](const Touch& a, const Touch& b) { return score(a) < score(b); });
    if (best == rest.end() || !(score(*best) > least)) return false;
    std::swap(patch[kept++], *best);
    return true;
  };

  // On a level patch, rounding must not pick a point in the middle. A slight lean picks a corner.
  const Vec3d normal = patch[0].normal;
  const Vec3d lean = tangentTo(normal) * 0.8e-6 + cross(normal, tangentTo(normal)) * 0.6e-6;
  keepBest(-INFINITY, [&](const Touch& t) { return dot(t.pos, lean) - t.distance; });
  const Vec3d a = patch[0].pos;
  if (!keepBest(1e-14, [&](const Touch& t) { return squaredNorm(t.pos - a); })) return kept;
  const Vec3d b = patch[1].pos;

  const auto area = [&](const Vec3d& from, const Vec3d& to, const Touch& t) {
    return dot(cross(to - from, t.pos - from), normal);
  };
  const double negligible = 1e-4 * squaredNorm(b - a);
  if (!keepBest(negligible, [&](const Touch& t) { return abs(area(a, b, t)); })) return kept;
  const Vec3d c = patch[2].pos;
  const double outward = area(a, b, patch[2]) > 0 ? -1 : 1;
  keepBest(negligible, [&](const Touch& t) {
    return max(outward * area(a, b, t), max(outward * area(b, c, t), outward * area(c, a, t)));
  });
  return kept;
}

}  // namespace supple
