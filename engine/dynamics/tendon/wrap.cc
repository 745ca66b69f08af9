// Both obstacles reduce to a circle: a sphere in the plane of the two points and its center, a
// cylinder seen along its axis.
#include "engine/dynamics/tendon/wrap.h"

#include "engine/base/range.h"
#include "engine/dynamics/tendon/planar.h"

namespace supple {
namespace {

struct PlanarArc {
  Vec2 enter, leave;
  double length;
};

Vec2 nearestToOrigin(Vec2 a, Vec2 b) {
  const Vec2 span = b - a;
  return a + span * clamp(-dot(a, span) / dot(span, span), 0, 1);
}

bool segmentsCross(Vec2 a, Vec2 a_end, Vec2 b, Vec2 b_end) {
  const double determinant = cross(a_end - a, b_end - b);
  if (abs(determinant) < mjMINVAL) return false;
  const double s = cross(b - a, b_end - b) / determinant, t = cross(b - a, a_end - a) / determinant;
  return s >= 0 && s <= 1 && t >= 0 && t <= 1;
}

// The polyline from a through the side to b winds about the center by the sum of two angles. The
// path goes the long way round if that is over half a turn, and else only if it is in the way.
std::optional<PlanarArc> around(Vec2 a, Vec2 b, const Vec2* side, double radius) {
  double turn = cross(a, b) < 0 ? -1 : 1;
  const bool long_way = side && cross(a, *side) * cross(*side, b) > 0 && cross(a, *side) * turn < 0;
  if (long_way) {
    turn = -turn;
  } else if (const Vec2 nearest = nearestToOrigin(a, b); dot(nearest, nearest) > radius * radius) {
    return {};
  }
  const Vec2 enter = tangentPoint(a, radius, turn), leave = tangentPoint(b, radius, -turn);
  const double angle = atan2(turn * cross(enter, leave), dot(enter, leave));
  // Just below zero is rounding, and an arc of a whole turn cannot occur.
  const bool past_half = angle < 0 && (long_way || dot(enter, leave) < 0);
  return PlanarArc{enter, leave, radius * (past_half ? angle + 2 * kPi : max(angle, 0))};
}

std::optional<PlanarArc> aroundByHalfPlane(Vec2 a, Vec2 b, Vec2 side, double radius) {
  const Vec2 nearest = nearestToOrigin(a, b);
  if (dot(nearest, nearest) > radius * radius && dot(side, nearest) >= 0) return {};

  // Of the two ways round, take the one toward the side site.
  std::optional<PlanarArc> best;
  double best_score = -INFINITY, best_turn = 0;
  for (double turn : {1.0, -1.0}) {
    const Vec2 enter = tangentPoint(a, radius, turn), leave = tangentPoint(b, radius, -turn);
    const double score = dot(unit(enter + leave), side);
    if (score <= best_score || segmentsCross(a, enter, b, leave)) continue;
    best = {enter, leave, 0};
    best_score = score;
    best_turn = turn;
  }
  if (!best) return {};
  const double angle =
      atan2(best_turn * cross(best->enter, best->leave), dot(best->enter, best->leave));
  best->length = radius * (angle < 0 ? angle + 2 * kPi : angle);
  return best;
}

// The path is caught on the rim, where it reflects as light would. With z the sine of the angle of
// incidence, the point is asin z - asin(z r / |p|) round from each end p, and those two turns add
// up to the angle between the ends. That sum is convex in z, so Newton's method from above is safe.
std::optional<PlanarArc> through(Vec2 a, Vec2 b, double radius) {
  if (norm(nearestToOrigin(a, b)) <= radius) return {};
  const double ratio_a = radius / norm(a), ratio_b = radius / norm(b);
  const double opening = atan2(abs(cross(a, b)), dot(a, b));

  constexpr double kGreatestSine = 1 - 1e-7;  // at 1, the slope of asin is infinite
  constexpr double kAngleTolerance = 1e-12;   // radians
  constexpr int kMostIterations = 50;
  // Start where the sum's tangent at 0 reaches the opening.
  double z = min(opening / (2 - ratio_a - ratio_b), kGreatestSine);
  for ([[maybe_unused]] int iteration : upTo(kMostIterations)) {
    const double excess =
        2 * std::asin(z) - std::asin(ratio_a * z) - std::asin(ratio_b * z) - opening;
    if (excess < kAngleTolerance) break;
    z -= excess / (2 / sqrt(1 - z * z) - ratio_a / sqrt(1 - square(ratio_a * z)) -
                   ratio_b / sqrt(1 - square(ratio_b * z)));
  }
  const double turn = std::copysign(std::asin(z) - std::asin(ratio_a * z), cross(a, b));
  const Vec2 point = (a * cos(turn) + Vec2{-a.y, a.x} * sin(turn)) * ratio_a;
  return PlanarArc{point, point, 0};
}

}  // namespace

std::optional<Arc> wrapAround(const Obstacle& obstacle, const Vec3d& start, const Vec3d& finish,
                              const Vec3d* side) {
  Vec3d u = Vec3d::axis(0), v = Vec3d::axis(1);
  if (obstacle.sphere) {
    u = normalized(start);
    const Vec3d normal = cross(start, finish);
    v = norm(normal) < mjMINVAL ? tangentTo(u) : normalized(cross(normal, u));
  }
  const auto project = [&](const Vec3d& p) { return Vec2{dot(p, u), dot(p, v)}; };
  const Vec2 a = project(start), b = project(finish);
  const double radius = obstacle.radius;
  if (min(dot(a, a), dot(b, b)) <= radius * radius || dot(a - b, a - b) < mjMINVAL) return {};

  const Vec2 planar_side = side ? project(*side) : Vec2{};
  const bool inside = side && squaredNorm(*side) < radius * radius;
  const auto planar = inside ? through(a, b, radius)
                      : side && obstacle.by_half_plane
                          ? aroundByHalfPlane(a, b, planar_side, radius)
                          : around(a, b, side ? &planar_side : nullptr, radius);
  if (!planar) return {};

  Arc arc{u * planar->enter.x + v * planar->enter.y, u * planar->leave.x + v * planar->leave.y,
          planar->length, planar->length / radius};
  if (!obstacle.sphere) {
    // Unrolled, the path is straight: it climbs in proportion to its length seen from above.
    const double lead = norm(planar->enter - a), tail = norm(planar->leave - b);
    const double slope = (finish.z - start.z) / (lead + arc.length + tail);
    arc.enter.z = start.z + slope * lead;
    arc.leave.z = finish.z - slope * tail;
    const double stretch = sqrt(1 + slope * slope);
    arc.length *= stretch;
    arc.turn /= stretch;
  }
  if (inside) {
    const Vec3d arriving = arc.enter - start, leaving = finish - arc.leave;
    arc.turn = atan2(norm(cross(arriving, leaving)), dot(arriving, leaving));
  }
  return arc;
}

}  // namespace supple
