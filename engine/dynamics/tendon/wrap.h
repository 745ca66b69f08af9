// The shortest path between two points past a sphere or an endless cylinder along z. Both reduce to
// a circle: a sphere in the plane of the two points and its center, a cylinder seen along its axis.
#pragma once

#include "engine/dynamics/tendon/planar.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

template <Scalar T>
struct Obstacle {
  T radius;
  bool sphere;
  bool by_half_plane;  // see quirk::kHalfPlaneSideSites
};

template <Scalar T>
struct ArcOf {
  Vec3<T> enter, leave;
  T length;
  T turn;  // the angle through which the path turns
};
using Arc = ArcOf<double>;

// A path from a to b, which are outside a circle about the origin.
template <Scalar T>
class PathPastCircle {
 public:
  using Mask = MaskOf<T>;
  using Point = Vec2Of<T>;

  PathPastCircle(Point a, Point b, T radius) : a_(a), b_(b), radius_(radius) {
    const Point span = b - a;
    nearest_ = a + span * clamp(-dot(a, span) / max(dot(span, span), T(kTiny)), 0, 1);
    is_clear_ = dot(nearest_, nearest_) > radius * radius;
  }

  // The polyline from a through the side to b winds about the center by the sum of two angles. The
  // path goes the long way round if that is over half a turn, and else only if it is in the way.
  void goAround(Mask lanes, const Point* side) {
    const T short_turn = select(cross(a_, b_) < 0.0, T(-1.0), T(1.0));
    const Mask long_way =
        side ? cross(a_, *side) * cross(*side, b_) > 0.0 && cross(a_, *side) * short_turn < 0.0
             : everywhere<T>(false);
    lanes = lanes && (long_way || !is_clear_);
    if (!any(lanes)) return;
    const T turn = select(long_way, -short_turn, short_turn);
    const Point from = tangentPoint(a_, radius_, turn);
    const Point to = tangentPoint(b_, radius_, -turn);
    const T swept = atan2(turn * cross(from, to), dot(from, to));
    // Just below zero is rounding, and an arc of a whole turn cannot occur.
    const Mask past_half = swept < 0.0 && (long_way || dot(from, to) < 0.0);
    touch(lanes, from, to, select(past_half, swept + 2 * kPi, max(swept, T(0.0))));
  }

  // Of the two ways round, it takes the one toward the side.
  void goAroundByHalfPlane(Mask lanes, Point side) {
    lanes = lanes && !(is_clear_ && dot(side, nearest_) >= 0.0);
    T best_score = -INFINITY;
    for (const double turn : {1.0, -1.0}) {
      if (!any(lanes)) return;
      const Point from = tangentPoint(a_, radius_, turn);
      const Point to = tangentPoint(b_, radius_, -turn);
      const T score = dot(unit(from + to), side);
      const Mask better = lanes && score > best_score && !legsCross(from, to);
      if (!any(better)) continue;
      best_score = select(better, score, best_score);
      const T swept = atan2(turn * cross(from, to), dot(from, to));
      touch(better, from, to, select(swept < 0.0, swept + 2 * kPi, swept));
    }
  }

  // The path is caught on the rim, where it reflects as light would. With i the angle of incidence,
  // the point is i - asin(r sin i / |p|) round from each end p, and those two turns add up to the
  // angle between the ends. That sum is convex in i, so Newton's method from above is safe.
  void goThrough(Mask lanes) {
    constexpr double kAngleTolerance = kSinglePrecision<T> ? 1e-6 : 1e-12;  // radians
    constexpr int kMostIterations = 50;
    lanes = lanes && is_clear_;
    if (!any(lanes)) return;
    const T ratios[2] = {radius_ / norm(a_), radius_ / norm(b_)};
    const T opening = atan2(abs(cross(a_, b_)), dot(a_, b_));
    // Start where the sum's tangent at 0 reaches the opening.
    T incidence = min(opening / (2.0 - ratios[0] - ratios[1]), T(kPi / 2));
    Point round_from_a{1.0, 0.0};
    Mask searching = lanes;
    for (int iteration = 0; iteration < kMostIterations && any(searching); iteration++) {
      const Point ray{cos(incidence), sin(incidence)};
      Point at_ends[2];
      T slope = 2.0;
      for (int end = 0; end < 2; end++) {
        at_ends[end] = {sqrt(1.0 - square(ratios[end] * ray.y)), ratios[end] * ray.y};
        slope -= ratios[end] * ray.x / max(at_ends[end].x, T(kTiny));
      }
      const Point both = at_ends[0].turnedBy(at_ends[1]);
      const T excess = 2.0 * incidence - atan2(both.y, both.x) - opening;
      round_from_a = select(searching, ray.turnedBy({at_ends[0].x, -at_ends[0].y}), round_from_a);
      searching = searching && excess >= kAngleTolerance;
      incidence -= select(searching, excess / slope, T(0.0));
    }
    round_from_a.y = copysign(round_from_a.y, cross(a_, b_));
    const Point point = a_.turnedBy(round_from_a) * ratios[0];
    touch(lanes, point, point, 0.0);
  }

  Mask touches = everywhere<T>(false);
  Point enter{}, leave{};
  T angle = 0.0;

 private:
  void touch(Mask lanes, Point from, Point to, T swept) {
    touches = touches || lanes;
    enter = select(lanes, from, enter);
    leave = select(lanes, to, leave);
    angle = select(lanes, swept, angle);
  }

  Mask legsCross(Point from, Point to) const {
    const T determinant = cross(from - a_, to - b_);
    const Mask meet = abs(determinant) >= mjMINVAL;
    const T inverse = 1.0 / select(meet, determinant, T(1.0));
    const T s = cross(b_ - a_, to - b_) * inverse;
    const T t = cross(b_ - a_, from - a_) * inverse;
    return meet && min(s, t) >= 0.0 && max(s, t) <= 1.0;
  }

  const Point a_, b_;
  const T radius_;
  Point nearest_;  // to the center, of the straight line
  Mask is_clear_;
};

// Points are in the obstacle's frame. The path goes round as the polyline through `side` does,
// which may be null; if that is inside the obstacle, the path must pass through. It sets `arc` in
// the worlds whose path is not straight, and gives those.
template <Scalar T>
[[gnu::noinline, gnu::flatten]] MaskOf<T> wrapAround(const Obstacle<T>& obstacle,
                                                     const Vec3<T>& start, const Vec3<T>& finish,
                                                     const Vec3<T>* side, ArcOf<T>& arc) {
  using Mask = MaskOf<T>;
  Vec3<T> u = Vec3<T>::axis(0);
  Vec3<T> v = Vec3<T>::axis(1);
  if (obstacle.sphere) {
    u = normalized(start);
    const Vec3<T> normal = cross(start, finish);
    const Mask in_line = squaredNorm(normal) < square(mjMINVAL);
    v = normalized(cross(normal, u));
    if (any(in_line)) v = select(in_line, tangentTo(u), v);
  }
  const auto project = [&](const Vec3<T>& p) { return Vec2Of<T>{dot(p, u), dot(p, v)}; };
  const Vec2Of<T> a = project(start);
  const Vec2Of<T> b = project(finish);
  const T radius = obstacle.radius;
  const Mask outside = min(dot(a, a), dot(b, b)) > radius * radius && dot(a - b, a - b) >= mjMINVAL;
  if (!any(outside)) return outside;

  const Vec2Of<T> planar_side = side ? project(*side) : Vec2Of<T>{};
  const Mask through =
      side ? outside && squaredNorm(*side) < radius * radius : everywhere<T>(false);
  PathPastCircle<T> path(a, b, radius);
  path.goThrough(through);
  if (side && obstacle.by_half_plane) {
    path.goAroundByHalfPlane(outside && !through, planar_side);
  } else {
    path.goAround(outside && !through, side ? &planar_side : nullptr);
  }
  if (!any(path.touches)) return path.touches;

  ArcOf<T> found{u * path.enter.x + v * path.enter.y, u * path.leave.x + v * path.leave.y,
                 radius * path.angle, path.angle};
  if (!obstacle.sphere) {
    // Unrolled, the path is straight: it climbs in proportion to its length seen from above.
    const T lead = norm(path.enter - a);
    const T tail = norm(path.leave - b);
    const T slope = (finish.z - start.z) / (lead + found.length + tail);
    found.enter.z = start.z + slope * lead;
    found.leave.z = finish.z - slope * tail;
    const T stretch = sqrt(1.0 + slope * slope);
    found.length *= stretch;
    found.turn = found.turn / stretch;
  }
  if (any(through && path.touches)) {
    const Vec3<T> arriving = found.enter - start;
    const Vec3<T> leaving = finish - found.leave;
    const T bend = atan2(norm(cross(arriving, leaving)), dot(arriving, leaving));
    found.turn = select(through, bend, found.turn);
  }
  arc = {select(path.touches, found.enter, arc.enter), select(path.touches, found.leave, arc.leave),
         select(path.touches, found.length, arc.length),
         select(path.touches, found.turn, arc.turn)};
  return path.touches;
}

}  // namespace supple
