// Seen along the axes, the path runs on common tangents of circles. A circle's radius r is signed:
// positive if the path keeps it on its left. The tangent from one circle to the next, whose centers
// differ by c and whose radii by dr, has the length l = sqrt(|c|^2 - dr^2), and the heading
//   angle(c) - atan2(dr, l)
// Headings count whole turns, so the arc on a circle is the change of heading there, times its
// sign. The path is taut when no circle that it touches has a negative arc, and no other circle
// would have a positive one.
#include "engine/dynamics/tendon/chain.h"

#include "engine/data/workspace.h"
#include "engine/dynamics/tendon/planar.h"

namespace supple {
namespace {

Vec2 fromAbove(const Vec3d& point) { return {point.x, point.y}; }

// The two ends are circles too, of no radius unless the first is a spool.
struct Circle {
  double arc() const { return copysign(1.0, radius) * (leaving - arriving); }
  Vec2 touchedAt(double heading) const {
    return center + Vec2{sin(heading), -cos(heading)} * radius;
  }

  Vec2 center;
  double radius;
  Vec2 waypoint;  // the polyline through these shows on which side the path passes each circle
  int cylinder = -1;
  bool touched = true;
  double arriving = 0, leaving = 0;  // headings; if it is not touched, as they last were
};

double tangentLength(const Circle& from, const Circle& to) {
  const Vec2 span = to.center - from.center;
  return sqrt(max(dot(span, span) - square(to.radius - from.radius), 0));
}

double tangentHeading(const Circle& from, const Circle& to, double near) {
  const Vec2 span = to.center - from.center;
  const double tilt = atan2(to.radius - from.radius, tangentLength(from, to));
  return unwrapped(atan2(span.y, span.x) - tilt, near);
}

class PlanarPath {
 public:
  PlanarPath(const Chain& chain, Arena& arena)
      : chain_(chain), room_(arena.array<Circle>(chain.cylinders.size() + 2)) {}

  void pullTautFrom(const Circle& start) {
    listCircles(start);
    touchAll();
    // Each circle leaves and comes back a few times at most.
    for ([[maybe_unused]] int change : upTo(4 * std::ssize(circles_))) {
      if (!releaseOne() && !catchOne()) break;
    }
  }

  // The first and the last are always touched.
  std::span<const Circle> circles() const { return circles_; }
  bool touchesIdlers() const { return next(0) < last(); }

 private:
  int last() const { return static_cast<int>(circles_.size()) - 1; }
  int next(int i) const {
    while (!circles_[++i].touched) continue;
    return i;
  }
  int previous(int i) const {
    while (!circles_[--i].touched) continue;
    return i;
  }

  // No path can touch an idler that holds one of its ends, or that lies inside another cylinder.
  bool isOutOfReach(int k, const Circle& start) const {
    const Cylinder& idler = chain_.cylinders[k];
    const auto distance = [&](Vec2 point) { return norm(point - fromAbove(idler.center)); };
    if (distance(start.center) + abs(start.radius) <= idler.radius) return true;
    if (distance(fromAbove(chain_.finish)) <= idler.radius) return true;
    return std::ranges::any_of(chain_.cylinders, [&](const Cylinder& other) {
      const double room = other.radius - idler.radius - distance(fromAbove(other.center));
      return room > 0 || (room == 0 && &other < &idler);
    });
  }

  void listCircles(const Circle& start) {
    Circle* end = room_;
    *end++ = start;
    for (int k = chain_.winding ? 1 : 0; k < std::ssize(chain_.cylinders); k++) {
      if (isOutOfReach(k, start)) continue;
      const auto& [center, radius, side] = chain_.cylinders[k];
      const Vec2 waypoint = fromAbove(center) + unit(fromAbove(side - center)) * radius;
      *end++ = {fromAbove(center), radius, waypoint, k};
    }
    *end++ = {fromAbove(chain_.finish), 0, fromAbove(chain_.finish)};
    circles_ = {room_, end};
  }

  // By the polyline, from the waypoint before a circle to the one after it.
  double windingAbout(int k) const {
    const auto toward = [&](int i) { return circles_[i].waypoint - circles_[k].center; };
    return angleFrom(toward(k - 1), toward(k)) + angleFrom(toward(k), toward(k + 1));
  }

  void join(int from, int to, double near) {
    circles_[from].leaving = tangentHeading(circles_[from], circles_[to], near);
    circles_[to].arriving = circles_[from].leaving;
  }

  // An arc is the polyline's winding, less what lies between the waypoints and the tangents.
  void touchAll() {
    for (int k : run(1, last() - 1))
      circles_[k].radius = copysign(circles_[k].radius, windingAbout(k));
    join(0, 1, 0);
    for (int k : run(1, last() - 1)) {
      const Circle& circle = circles_[k];
      const auto beyond = [&](int neighbor, double heading) {
        return angleFrom(circles_[neighbor].waypoint - circle.center,
                         circle.touchedAt(heading) - circle.center);
      };
      const double leaving = tangentHeading(circle, circles_[k + 1], 0);
      const double turn = windingAbout(k) + beyond(k + 1, leaving) - beyond(k - 1, circle.arriving);
      join(k, k + 1, circle.arriving + turn);
    }
  }

  bool releaseOne() {
    int slackest = -1;
    double least = 0;
    for (int k : run(1, last() - 1)) {
      if (!circles_[k].touched || circles_[k].arc() >= least) continue;
      slackest = k;
      least = circles_[k].arc();
    }
    if (slackest < 0) return false;
    Circle& circle = circles_[slackest];
    circle.touched = false;
    join(previous(slackest), next(slackest), 0.5 * (circle.arriving + circle.leaving));
    return true;
  }

  bool catchOne() {
    int deepest = -1;
    double most = 0;
    for (int k : run(1, last() - 1)) {
      Circle& circle = circles_[k];
      if (circle.touched) continue;
      circle.arriving = tangentHeading(circles_[previous(k)], circle, circle.arriving);
      circle.leaving = tangentHeading(circle, circles_[next(k)], circle.leaving);
      if (circle.arc() <= most) continue;
      deepest = k;
      most = circle.arc();
    }
    if (deepest < 0) return false;
    circles_[deepest].touched = true;
    circles_[previous(deepest)].leaving = circles_[deepest].arriving;
    circles_[next(deepest)].arriving = circles_[deepest].leaving;
    return true;
  }

  const Chain& chain_;
  Circle* const room_;
  std::span<Circle> circles_;
};

// From the spool's center to the point by which its turns are counted.
Vec2 towardReference(const Chain& chain) {
  const Vec3d& reference = chain.cylinders.size() > 1 ? chain.cylinders[1].center : chain.finish;
  return fromAbove(reference - chain.cylinders[0].center);
}

// Tries both ways round. Gives false if the tendon is paid out, and else writes the spool's leg as
// seen from above.
bool leaveFromSpool(const Chain& chain, PlanarPath& path, Leg& leg) {
  const Vec2 center = fromAbove(chain.cylinders[0].center);
  const double radius = chain.cylinders[0].radius;
  const Vec2 anchor = fromAbove(chain.start) - center;
  const double winding = windingOf(chain);
  for (double turn : {copysign(1.0, winding), -copysign(1.0, winding)}) {
    path.pullTautFrom({center, turn * radius, center, 0});
    if (!path.touchesIdlers() && norm(fromAbove(chain.finish) - center) <= radius) continue;
    const Circle& spool = path.circles().front();
    const Vec2 leave = spool.touchedAt(spool.leaving) - center;
    const bool outside = dot(anchor, anchor) > radius * radius;
    const Vec2 enter = outside ? tangentPoint(anchor, radius, turn) : unit(anchor) * radius;
    const double angle =
        turn * (winding + angleFrom(towardReference(chain), leave) - angleFrom(anchor, enter));
    if (angle <= 0) continue;

    const auto placed = [&](Vec2 p) { return Vec3d{center.x + p.x, center.y + p.y, 0}; };
    leg = {Vec3d{-enter.y, enter.x, 0} * (turn / radius), norm(enter - anchor), true,
           Arc{placed(enter), placed(leave), radius * angle, angle}};
    return true;
  }
  return false;
}

// Writes the legs after the first circle as seen from above. Those of cylinders that are passed
// keep `touches` false.
void listLegs(std::span<const Circle> circles, std::span<Leg> legs) {
  const auto placed = [](Vec2 p) { return Vec3d{p.x, p.y, 0}; };
  for (const Circle* from = circles.data(); const Circle& circle : circles.subspan(1)) {
    if (!circle.touched) continue;
    const double angle = circle.cylinder < 0 ? 0 : circle.arc();
    const Arc arc{placed(circle.touchedAt(circle.arriving)),
                  placed(circle.touchedAt(circle.leaving)), abs(circle.radius) * angle, angle};
    Leg& leg = circle.cylinder < 0 ? legs.back() : legs[circle.cylinder];
    leg = {
        {cos(circle.arriving), sin(circle.arriving), 0}, tangentLength(*from, circle), true, arc};
    from = &circle;
  }
}

// Unrolled, the path is straight: it climbs in proportion to its length seen from above.
void climb(const Chain& chain, std::span<Leg> legs) {
  double level_length = 0;
  for (const Leg& leg : legs) level_length += leg.length + leg.arc.length;
  const double rise = chain.finish.z - chain.start.z;
  const double slope = rise / max(level_length, mjMINVAL);
  const double stretch = sqrt(1 + slope * slope);
  for (Vec3d reached = chain.start; Leg & leg : legs) {
    leg.arc.enter = leg.touches ? leg.arc.enter : reached;
    leg.arc.enter.z = reached.z + slope * leg.length;
    reached = leg.touches ? leg.arc.leave : reached;
    reached.z = leg.arc.enter.z + slope * leg.arc.length;
    leg.arc.leave = reached;
    leg.heading = Vec3d{leg.heading.x, leg.heading.y, slope} / stretch;
    leg.length *= stretch;
    leg.arc.length *= stretch;
    leg.arc.turn /= stretch;
  }
  if (level_length < mjMINVAL) legs.back().length = abs(rise);
}

}  // namespace

double windingOf(const Chain& chain) {
  const Vec2 anchor = fromAbove(chain.start - chain.cylinders[0].center);
  return unwrapped(angleFrom(anchor, towardReference(chain)), chain.winding.value_or(0));
}

void followChain(const Chain& chain, Leg* legs, Arena& arena) {
  const Scratch scratch(arena);
  const std::span<Leg> all(legs, chain.cylinders.size() + 1);
  std::ranges::fill(all, Leg{});
  PlanarPath path(chain, arena);
  if (!chain.winding || !leaveFromSpool(chain, path, all[0])) {
    const Vec3d& waypoint = chain.winding ? chain.cylinders[0].center : chain.start;
    path.pullTautFrom({fromAbove(chain.start), 0, fromAbove(waypoint)});
  }
  listLegs(path.circles(), all);
  for (int k : downFrom(std::ssize(chain.cylinders))) {
    if (!all[k].touches) all[k].heading = all[k + 1].heading;
  }
  climb(chain, all);
}

}  // namespace supple
