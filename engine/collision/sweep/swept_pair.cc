// The time of impact is found by conservative advancement (Mirtich 1996). With d the distance, n
// the normal, v the relative velocity of the pivots and w the most speed that turning adds, the
// geoms cannot meet within the time
//   dt = d / (w - v . n)
// The contact points at the impact are then carried back to the start of the step, each side with
// its own body. So a contact has the normal and the lever arms of the real impact, and geoms that
// only pass near each other get none.
#include "engine/collision/sweep/swept_pair.h"

#include "engine/collision/colliders.h"
#include "engine/collision/collision.h"
#include "engine/collision/mesh/concave_gap.h"
#include "engine/collision/ray/ray.h"
#include "engine/collision/seams.h"
#include "engine/collision/sweep/crossing.h"

namespace supple {
namespace {

// The most that a spin about a geom's center moves its surface along the normal.
double surfaceSpeed(const Model& m, const WorldData& d, int geom, const Vec3d& spin) {
  const double tumble = norm(cross(spin, d.geom_xmat[geom].column(2)));
  switch (m.geom_type[geom]) {
    case mjGEOM_SPHERE: return 0;
    case mjGEOM_CAPSULE: return m.geom_size[geom].y * tumble;
    case mjGEOM_CYLINDER: return m.geom_rbound[geom] * tumble;
    default: return m.geom_rbound[geom] * norm(spin);
  }
}

}  // namespace

GeomSweep::GeomSweep(const Model& m, const WorldData& d, int geom, const Vec3d& pivot,
                     const Vec3d& velocity, const Vec3d& spin)
    : pivot(pivot),
      velocity(velocity),
      spin(spin),
      turning_speed(surfaceSpeed(m, d, geom, spin) + norm(cross(spin, d.geom_xpos[geom] - pivot))) {
}

SweptPair::SweptPair(const Model& m, WorldData& d, const ContactPair& candidate,
                     const GeomSweep& first, const GeomSweep& second)
    : m_(m),
      d_(d),
      pair_(candidate),
      geoms_{candidate.pair.first, candidate.pair.second},
      sweeps_{first, second},
      positions_{d.geom_xpos[geoms_[0]], d.geom_xpos[geoms_[1]]},
      axes_{d.geom_xmat[geoms_[0]], d.geom_xmat[geoms_[1]]},
      relative_velocity_(sweeps_[1].velocity - sweeps_[0].velocity),
      turning_speed_(sweeps_[0].turning_speed + sweeps_[1].turning_speed),
      margin_(candidate.margin - skin(m)),
      speed_(norm(relative_velocity_) + turning_speed_) {}

std::optional<double> SweptPair::impactTime(double slack, double least_advance, double depth) {
  constexpr int kMostAdvances = 500;
  constexpr int kMostAimed = 6;
  const double h = m_.opt.timestep;
  if (!(speed_ * h > slack)) return {};
  Gap now = firstGap();
  const double level = min(min(now.distance, margin_) - slack, -depth);
  constexpr double kArrived = 0.1;  // in slacks, short of the level
  const double arrival = level + kArrived * slack;
  const double aim = level - 0.5 * slack;  // anywhere within a slack past the level will do
  int aimed = 0;
  for (double early = 0; early < h && now.distance - now.closing * (h - early) < level;) {
    const double safe = (now.distance - aim) / now.closing;
    // Along a known normal a few advances all but arrive, and a longer one would go far too deep.
    const bool aims = now.closing < speed_ && aimed++ < kMostAimed;
    const double shortest = max(aims ? 0 : least_advance / speed_, h / kMostAdvances);
    const double late = min(h, early + max(safe, shortest));
    const double before = now.distance;
    now = gapAt(late, arrival);
    if (now.distance < arrival) return narrow({early, before}, {late, now.distance}, level, slack);
    early = late;
  }
  return {};
}

// The distance is often near a straight line, but that of a concave mesh can jump, and no bracket
// then comes within the slack. So false position takes turns with bisection.
double SweptPair::narrow(Moment early, Moment late, double level, double slack) {
  constexpr double kLeastSlack = 1e-9;  // m
  const double aim = level - 0.5 * slack;
  for (bool halves = false;
       late.distance < level - slack && (late.time - early.time) * speed_ > max(slack, kLeastSlack);
       halves = !halves) {
    const double share = halves ? 0.5 : (early.distance - aim) / (early.distance - late.distance);
    const double time = early.time + share * (late.time - early.time);
    const double distance = gapAt(time, level).distance;
    (distance > level ? early : late) = {time, distance};
  }
  return late.time;
}

void SweptPair::addContacts(double time, bool with_outer_points,
                            ArenaList<SweptContact>& contacts) {
  moveTo(time);
  const double first = m_.geom_rbound[geoms_[0]], second = m_.geom_rbound[geoms_[1]];
  const double size = 2 * (first > 0 ? min(first, second) : second);
  // The triangles of a concave mesh that are within reach soon become very many.
  constexpr double kShareOfWall = 0.5;
  const double wall = min(halfWall(m_, geoms_[0], geoms_[1]), halfWall(m_, geoms_[1], geoms_[0]));
  const double most = min(size, kShareOfWall * wall);
  Manifold manifold(margin_ + min(most, speed_ * m_.opt.timestep));
  if (meetAsFields(m_, geoms_[0], geoms_[1])) {
    collideWithField(m_, d_, geoms_[0], geoms_[1], manifold);
  } else if (Collider* collider = colliderFor(m_.geom_type[geoms_[0]], m_.geom_type[geoms_[1]])) {
    collider(Shape(m_, d_, geoms_[0]), Shape(m_, d_, geoms_[1]), scratchArena(d_), manifold);
    for (int side : upTo(2)) mendSeam(side, manifold);
  }
  const bool can_tip = manifold.size() > 0 && manifold.size() < 3;
  const bool is_fast = speed_ * m_.opt.timestep > 0.5 * size;
  if (with_outer_points && can_tip && is_fast) {
    addOuterPoints(first > 0 && first < second ? 0 : 1, manifold);
  }
  for (const ContactPoint& impact : manifold) {
    Vec3d points[2], origins[2];  // moved back without turning, and with
    for (int side : upTo(2)) {
      const GeomSweep& sweep = sweeps_[side];
      points[side] =
          impact.pos + impact.normal * ((side - 0.5) * impact.distance) - sweep.velocity * time;
      origins[side] = sweep.pivot + sweep.turn(-time) * (points[side] - sweep.pivot);
    }
    const double rate =
        dot(impact.normal, sweeps_[1].velocityAt(points[1]) - sweeps_[0].velocityAt(points[0]));
    // Undoing a long turn gains less room than its rate promises.
    double distance = impact.distance - rate * time;
    const double room = dot(impact.normal, origins[1] - origins[0]);
    if (room > margin_) distance = min(distance, room);

    const ContactPoint midpoint{-INFINITY, (points[0] + points[1]) * 0.5, impact.normal,
                                impact.tangent};
    mjContact contact;
    writeContacts(m_, pair_, {&midpoint, 1}, &contact);
    contact.dist = distance;
    contact.adhesion = 0;
    const Vec3d span = points[1] - points[0];
    const Vec3d nonzero_span = isZero(span) ? impact.normal * mjMINVAL : span;
    nonzero_span.store(contact.span);
    contacts.push({contact, -rate});
  }
}

void SweptPair::moveBack() {
  for (int side : upTo(2)) {
    d_.geom_xpos[geoms_[side]] = positions_[side];
    d_.geom_xmat[geoms_[side]] = axes_[side];
  }
}

void SweptPair::moveTo(double time) {
  for (int side : upTo(2)) {
    const GeomSweep& sweep = sweeps_[side];
    const Mat3d turn = sweep.turn(time).matrix();
    d_.geom_xpos[geoms_[side]] =
        sweep.pivot + sweep.velocity * time + turn * (positions_[side] - sweep.pivot);
    d_.geom_xmat[geoms_[side]] = turn * axes_[side];
  }
}

// The piece's neighbors have not been moved with it.
void SweptPair::mendSeam(int side, Manifold& manifold) const {
  const int piece = geoms_[side];
  const int other = geoms_[1 - side];
  if (manifold.size() == 0 || !isPiece(m_, piece) || hasQuirk(m_.opt, quirk::kSeamsCatch)) return;
  const Mat3d turn = d_.geom_xmat[piece] * axes_[side].transposed();
  Seam seam({m_, d_, geoms_[0]}, {m_, d_, geoms_[1]}, side, scratchArena(d_));
  for (int g : upTo(m_.ngeom)) {
    const bool meets = (m_.geom_contype[g] & m_.geom_conaffinity[other]) ||
                       (m_.geom_contype[other] & m_.geom_conaffinity[g]);
    if (!meets || !areNeighbors(m_, piece, g) || !isPiece(m_, g)) continue;
    const Vec3d arm = d_.geom_xpos[g] - positions_[side];
    if (norm(arm) > m_.geom_rbound[piece] + m_.geom_rbound[g] + kFlush) continue;
    seam.addNeighbor({m_, g, d_.geom_xpos[piece] + turn * arm, turn * d_.geom_xmat[g]});
  }
  seam.mend(manifold);
}

// A hard blow at one point can set a geom turning so fast that the rest of it goes through within
// the step. So its outermost points around the contact are stopped too, if the other is in their
// way.
void SweptPair::addOuterPoints(int side, Manifold& manifold) const {
  const Shape shape(m_, d_, geoms_[side]);
  if (shape.type == mjGEOM_SPHERE || shape.type == mjGEOM_SDF ||
      !std::isinf(halfWall(m_, geoms_[side], geoms_[1 - side])))
    return;
  assert(manifold.size() > 0);
  const ContactPoint impact = *manifold.begin();
  const Vec3d ahead = side ? -impact.normal : impact.normal, across = tangentTo(ahead);
  const int other = geoms_[1 - side];
  const double size = 2 * m_.geom_rbound[geoms_[side]];
  for (const Vec3d& aside : {across, -across, cross(ahead, across), cross(across, ahead)}) {
    const Vec3d point = shape.support(ahead + aside * 2.0) + ahead * shape.rounding();
    double distance = dot(impact.pos - point, ahead) + 0.5 * impact.distance;
    if (m_.geom_type[other] != mjGEOM_PLANE) {
      const Hit hit = hitGeom(m_, d_, other, {point - ahead * size, ahead});
      if (hit.t < 0) continue;
      distance = max(distance, hit.t - size);
    }
    const Vec3d pos = point + ahead * (0.5 * distance);
    constexpr double kSamePoint = 1e-3;  // as a share of the size
    const auto same = [&](const ContactPoint& old) {
      return norm(old.pos - pos) < kSamePoint * size;
    };
    if (std::ranges::none_of(manifold, same)) manifold.add({distance, pos, impact.normal, {}});
  }
}

// The gap along any direction is a lower bound on the distance, and along a true normal is equal.
void SweptPair::startFrom(const Overlap<double>& overlap) {
  constexpr double kDepthShare = 0.01, kDepthSlack = 1e-5;  // by which a patch may be off; m
  const auto [distance, normal] = overlap;
  if (std::isinf(distance) || m_.geom_type[geoms_[0]] <= mjGEOM_HFIELD ||
      meetAsFields(m_, geoms_[0], geoms_[1]))
    return;
  const Shape shapes[2] = {{m_, d_, geoms_[0]}, {m_, d_, geoms_[1]}};
  const double gap = dot(shapes[1].support(-normal) - shapes[0].support(normal), normal) -
                     shapes[0].rounding() - shapes[1].rounding();
  if (distance - gap <= kDepthShare * abs(distance) + kDepthSlack) {
    first_gap_ = {gap, closingAlong(normal, shapes, 0)};
  } else if (needSurfaces(shapes[0], shapes[1]) && distance <= margin_) {
    first_gap_ = {distance, speed_};
  }
}

SweptPair::Gap SweptPair::firstGap() {
  if (!first_gap_) first_gap_ = gapAt(0, margin_);
  return *first_gap_;
}

SweptPair::Gap SweptPair::gapAt(double time, double enough) {
  if (time > 0) {
    moveTo(time);
  } else {
    moveBack();
  }
  const double limit = max(margin_, 0) + speed_ * m_.opt.timestep;
  const int first_type = m_.geom_type[geoms_[0]];
  const bool is_field = meetAsFields(m_, geoms_[0], geoms_[1]);
  const Shape shapes[2] = {{m_, d_, geoms_[0]}, {m_, d_, geoms_[1]}};
  if (is_field || !needSurfaces(shapes[0], shapes[1])) {
    double ends[6];
    const double distance = geomDistance(m_, d_, geoms_[0], geoms_[1], limit, ends);
    constexpr double kTouching = 1e-10;  // m; nearer points give no reliable normal
    if (first_type == mjGEOM_HFIELD || is_field || distance >= limit || abs(distance) < kTouching)
      return {distance, speed_};
    return {distance,
            closingAlong((Vec3d::load(ends + 3) - Vec3d::load(ends)) / distance, shapes, time)};
  }

  const auto [distance, normal] =
      gapOfConcave(shapes[0], shapes[1], limit, margin_, min(enough, margin_), scratchArena(d_));
  return {distance, normal ? closingAlong(*normal, shapes, time) : speed_};
}

// A point at r from its pivot moves along n, within the time t that is left, by at most
//   t n . v + t (n x w) . r + t^2 / 2 |n x w| |w x r|        w: the spin
// So the point that then leads is the support point along  n + t n x w.  The lead of a shape is
// convex in t, so its mean speed over any shorter time is no greater.
double SweptPair::closingAlong(const Vec3d& normal, const Shape* shapes, double time) const {
  const double left = m_.opt.timestep - time;
  if (!(left > 0)) return speed_;
  double turning = 0;
  for (int side : upTo(2)) {
    const GeomSweep& sweep = sweeps_[side];
    if (sweep.turning_speed == 0) continue;
    const Shape& shape = shapes[side];
    const Vec3d ahead = side ? -normal : normal;
    const Vec3d swerve = cross(ahead, sweep.spin);
    const Vec3d pivot = sweep.pivot + sweep.velocity * time;
    const Vec3d leading = shape.support(ahead + swerve * left);
    const double lead =
        dot(leading - shape.support(ahead), ahead) / left + dot(leading - pivot, swerve);
    const double fastest =
        norm(cross(sweep.spin, shape.pos - pivot)) +
        norm(sweep.spin) * leverOf(shape.type, shape.size, m_.geom_rbound[geoms_[side]]);
    turning += min(lead + 0.5 * left * norm(swerve) * fastest, sweep.turning_speed);
  }
  return max(turning - dot(relative_velocity_, normal), 0);
}

}  // namespace supple
