// The time of impact is found by conservative advancement (Mirtich 1996). With d the distance, n
// the normal, v the relative velocity of the pivots and w the most speed that turning adds, the
// geoms cannot meet within the time
//   dt = d / (w - v . n)
// The contact points at the impact are then carried back to the start of the step, each side with
// its own body. So a contact has the normal and the lever arms of the real impact, and geoms that
// only pass near each other get none.
#include "engine/collision/sweep/sweep.h"

#include <supple/callbacks.h>

#include <optional>

#include "engine/collision/colliders.h"
#include "engine/collision/collision.h"
#include "engine/collision/contact_parameters.h"
#include "engine/collision/ray/ray.h"
#include "engine/collision/sweep/lookahead.h"
#include "engine/data/sleep.h"
#include "engine/data/stages.h"

namespace supple {
namespace {

// A geom turns about the anchor of its nearest joint, which moves in a straight line. For a body
// with one joint, that is just what the integrator does.
struct GeomSweep {
  Vec3d pivot, velocity, spin;
  double turning_speed;  // the most speed that turning adds to the geom's surface

  double speed() const { return norm(velocity) + turning_speed; }
  Quatd turn(double time) const { return fromRotationVector(spin * time); }
  Vec3d velocityAt(const Vec3d& point) const { return velocity + cross(spin, point - pivot); }
};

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

const GeomSweep* sweepGeoms(const Model& m, const WorldData& d, const double* velocity,
                            Arena& arena) {
  auto* twists = arena.array<Motion<double>>(m.nbody);
  twists[kWorld] = {};
  for (int b : rootToLeaves(m)) {
    twists[b] = twists[m.body_parentid[b]];
    for (int i : dofsOf(m, b)) twists[b] += d.cdof[i] * velocity[i];
  }
  auto* sweeps = arena.filled<GeomSweep>(m.ngeom);
  for (int g : upTo(m.ngeom)) {
    const int body = m.geom_bodyid[g], dof = lastDof(m, body);
    if (dof < 0) continue;
    const Vec3d pivot = d.xanchor[m.dof_jntid[dof]], spin = twists[body].angular;
    sweeps[g] = {pivot, twists[body].at(pivot - d.subtree_com[m.body_rootid[body]]), spin,
                 surfaceSpeed(m, d, g, spin) + norm(cross(spin, d.geom_xpos[g] - pivot))};
  }
  return sweeps;
}

// Two geoms that are moved along their sweeps. Their poses in mjData are put back when it ends.
class SweptPair {
 public:
  SweptPair(const Model& m, WorldData& d, const ContactPair& candidate, const GeomSweep* sweeps)
      : m_(m),
        d_(d),
        pair_(candidate),
        geoms_{candidate.pair.first, candidate.pair.second},
        sweeps_{sweeps[geoms_[0]], sweeps[geoms_[1]]},
        positions_{d.geom_xpos[geoms_[0]], d.geom_xpos[geoms_[1]]},
        axes_{d.geom_xmat[geoms_[0]], d.geom_xmat[geoms_[1]]},
        relative_velocity_(sweeps_[1].velocity - sweeps_[0].velocity),
        turning_speed_(sweeps_[0].turning_speed + sweeps_[1].turning_speed),
        margin_(candidate.margin - skin(m)),
        speed_(norm(relative_velocity_) + turning_speed_) {}
  SweptPair(const SweptPair&) = delete;
  SweptPair& operator=(const SweptPair&) = delete;
  ~SweptPair() {
    for (int side : upTo(2)) {
      d_.geom_xpos[geoms_[side]] = positions_[side];
      d_.geom_xmat[geoms_[side]] = axes_[side];
    }
  }

  // When they are first about `slack` deeper than they are now. No advance is so short that it
  // stalls on geoms that slide or roll, nor so long that it could miss more than a corner.
  std::optional<double> impactTime(double slack, double least_advance) {
    constexpr int kMostAdvances = 500, kMostBisections = 30;
    const double h = m_.opt.timestep;
    if (!(speed_ * h > slack)) return {};
    Gap now = gapAt(0);
    const double level = min(now.distance, margin_) - slack;
    double early = 0;
    while (early < h && now.distance - now.closing * (h - early) < level) {
      const double safe = (now.distance - level) / now.closing;
      double late = min(h, early + max(safe, max(least_advance / speed_, h / kMostAdvances)));
      now = gapAt(late);
      constexpr double kArrived = 0.1;  // in slacks, short of the level
      if (now.distance < level + kArrived * slack) {
        for (int i = 0; i < kMostBisections && now.distance < level - slack; i++) {
          const double middle = 0.5 * (early + late);
          const Gap there = gapAt(middle);
          if (there.distance > level) {
            early = middle;
          } else {
            late = middle;
            now = there;
          }
        }
        return late;
      }
      early = late;
    }
    return {};
  }

  // Gives true if the step would take any of the new contacts deeper than `slack`.
  bool addContacts(double time, double slack, bool with_outer_points,
                   ArenaList<mjContact>& contacts) {
    moveTo(time);
    const double first = m_.geom_rbound[geoms_[0]], second = m_.geom_rbound[geoms_[1]];
    const double size = 2 * (first > 0 ? min(first, second) : second);
    Manifold manifold(margin_ + min(size, speed_ * m_.opt.timestep));
    if (m_.geom_type[geoms_[1]] == mjGEOM_SDF) {
      collideWithField(m_, d_, geoms_[0], geoms_[1], manifold);
    } else if (Collider* collider = colliderFor(m_.geom_type[geoms_[0]], m_.geom_type[geoms_[1]])) {
      collider(Shape(m_, d_, geoms_[0]), Shape(m_, d_, geoms_[1]), scratchArena(d_), manifold);
    }
    const bool can_tip = manifold.size() > 0 && manifold.size() < 3;
    const bool is_fast = speed_ * m_.opt.timestep > 0.5 * size;
    if (with_outer_points && can_tip && is_fast) {
      addOuterPoints(first > 0 && first < second ? 0 : 1, manifold);
    }
    bool crossed = false;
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

      constexpr double kTooDeep = 0.75;  // in slacks; the search stops a little short of one
      crossed |= max(distance - margin_, 0) + rate * m_.opt.timestep < -kTooDeep * slack;
      const ContactPoint midpoint{-INFINITY, (points[0] + points[1]) * 0.5, impact.normal,
                                  impact.tangent};
      mjContact contact;
      writeContacts(m_, pair_, {&midpoint, 1}, &contact);
      contact.dist = distance;
      contact.adhesion = 0;
      const Vec3d span = points[1] - points[0];
      const Vec3d nonzero_span = isZero(span) ? impact.normal * mjMINVAL : span;
      nonzero_span.store(contact.span);
      contacts.push(contact);
    }
    return crossed;
  }

 private:
  struct Gap {
    double distance, closing;  // the distance falls no faster than this from here on
  };

  void moveTo(double time) {
    for (int side : upTo(2)) {
      const GeomSweep& sweep = sweeps_[side];
      const Mat3d turn = sweep.turn(time).matrix();
      d_.geom_xpos[geoms_[side]] =
          sweep.pivot + sweep.velocity * time + turn * (positions_[side] - sweep.pivot);
      d_.geom_xmat[geoms_[side]] = turn * axes_[side];
    }
  }

  // A hard blow at one point can set a geom turning so fast that the rest of it goes through within
  // the step. So its outermost points around the contact are stopped too, if the other is in their
  // way.
  void addOuterPoints(int side, Manifold& manifold) const {
    const Shape shape(m_, d_, geoms_[side]);
    if (shape.type == mjGEOM_SPHERE || shape.type == mjGEOM_SDF) return;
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

  Gap gapAt(double time) {
    if (time > 0) moveTo(time);
    double ends[6];
    const double limit = max(margin_, 0) + speed_ * m_.opt.timestep;
    const double distance = geomDistance(m_, d_, geoms_[0], geoms_[1], limit, ends);
    const bool convex =
        m_.geom_type[geoms_[0]] != mjGEOM_HFIELD && m_.geom_type[geoms_[1]] != mjGEOM_SDF;
    constexpr double kTouching = 1e-10;  // m; nearer points give no reliable normal
    if (!convex || distance >= limit || abs(distance) < kTouching) return {distance, speed_};
    const Vec3d normal = (Vec3d::load(ends + 3) - Vec3d::load(ends)) / distance;
    return {distance, max(turning_speed_ - dot(relative_velocity_, normal), 0)};
  }

  const Model& m_;
  WorldData& d_;
  const ContactPair pair_;
  const int geoms_[2];
  const GeomSweep sweeps_[2];
  const Vec3d positions_[2];
  const Mat3d axes_[2];
  const Vec3d relative_velocity_;
  const double turning_speed_, margin_, speed_;
};

struct Impact {
  ContactPair candidate;
  double time, slack;
};

void findImpacts(const Model& m, WorldData& d, const GeomSweep* sweeps, double leniency,
                 Scratch& scratch, ArenaList<Impact>& impacts) {
  auto* travel = scratch.array<double>(m.ngeom);
  bool any_fast = false;
  for (int g : upTo(m.ngeom)) {
    travel[g] = m.opt.timestep * sweeps[g].speed();
    if (!(travel[g] < mjMAXVAL)) return;  // the step has diverged, and will say so
    any_fast |= travel[g] > 0 && 4 * travel[g] > Cushion(m, g, g).slack;
  }
  if (!any_fast) return;
  ArenaList<GeomPair> candidates(scratch.arena(), 256);
  findCandidates(m, d, scratch, candidates, travel);

  for (int i : upTo(std::ssize(candidates) + m.npair)) {
    const ContactPair candidate = pairAt(m, candidates, i);
    const auto [a, b] = candidate.pair;
    if (pairAsleep(d, m.geom_bodyid[a], m.geom_bodyid[b])) continue;
    const Cushion cushion(m, a, b);
    const double slack = min(cushion.slack * (1 + leniency), cushion.depth);
    const double reach = travel[a] + travel[b];
    if (reach <= slack || !spheresOverlap(m, d, candidate.pair, candidate.margin + reach)) continue;
    const auto time = SweptPair(m, d, candidate, sweeps).impactTime(slack, 0.5 * cushion.thickness);
    if (!time) continue;
    if (candidate.explicit_pair < 0 && mjcb_contactfilter &&
        mjcb_contactfilter(raw(m), raw(d), a, b)) {
      continue;
    }
    impacts.push({candidate, *time, slack});
  }
}

// An impact changes a geom's course, so what it would have hit much further on must wait for the
// next sweep.
bool addEarliest(const Model& m, WorldData& d, const GeomSweep* sweeps, std::span<Impact> impacts,
                 bool with_outer_points, Arena& arena, ArenaList<mjContact>& contacts) {
  std::ranges::sort(impacts, {}, [](const Impact& impact) {
    return std::pair(impact.time, impact.candidate.pair);
  });
  auto* stopped_at = arena.filled<double>(m.ngeom, INFINITY);
  bool crossed = false;
  for (const auto& [candidate, time, slack] : impacts) {
    const auto diverted = [&, now = time](int g) {
      return now > stopped_at[g] &&
             (now - stopped_at[g]) * norm(sweeps[g].velocity) > 2 * m.geom_rbound[g];
    };
    const auto [a, b] = candidate.pair;
    if (diverted(a) || diverted(b)) continue;
    if (!SweptPair(m, d, candidate, sweeps).addContacts(time, slack, with_outer_points, contacts))
      continue;
    crossed = true;
    for (int g : {a, b}) stopped_at[g] = min(stopped_at[g], time);
  }
  return crossed;
}

void appendContacts(const Model& m, WorldData& d, std::span<const mjContact> found) {
  Scratch scratch(d);
  const int count = d.ncon;
  const mjContact* old = scratch.copy(d.contact, count);
  dropContacts(d);
  d.contact = workspace(d).contacts.array<mjContact>(count + found.size());
  std::ranges::copy(found, std::copy_n(old, count, d.contact));
  d.ncon = count + static_cast<int>(found.size());
  d.maxuse_con = std::max(d.maxuse_con, d.ncon);
  alignFriction(m, d, count);
  setSurfaceVelocities(m, d, count);
}

bool touch(const WorldData& d, GeomPair pair) {
  return std::ranges::any_of(std::span(d.contact, d.ncon), [&](const mjContact& contact) {
    return contact.exclude == kActive && contact.geom[0] == pair.first &&
           contact.geom[1] == pair.second;
  });
}

// The geoms close at the speed v, and nearly meet after the share t of the step h. A row with the
// damping b / h and the stiffness k / h^2 takes away (1 - t) v if it is as deep as
//   depth = (1 - t - b) h v / k,   or (1 - t - t (b + k)) h v / k if it is implicit.
// Gives false if they do not meet at this point.
bool soften(const Model& m, const GeomSweep* sweeps, mjContact& contact) {
  constexpr double kShareOfGap = 0.98;
  const double h = m.opt.timestep;
  const GeomSweep& first = sweeps[contact.geom[0]];
  const GeomSweep& second = sweeps[contact.geom[1]];
  const Vec3d points[2] = {pointOn(contact, 0), pointOn(contact, 1)};
  const Vec3d approach = first.velocityAt(points[0]) - second.velocityAt(points[1]);
  const double travel = h * dot(Vec3d::load(contact.frame), approach);
  const double gap = kShareOfGap * max(contact.dist - contact.includemargin, 0);
  if (!(gap < travel)) return false;

  const auto [time, ratio] = contact.solref;
  const double t = gap / travel;
  const double b = time > 0 ? 2 * h / time : -h * ratio;
  const double k = time > 0 ? square(h / max(time * ratio, mjMINVAL)) : -h * h * time;
  const double removed = needs(m, kImplicitStiffness) ? t * (b + k) : b;
  contact.dist = contact.includemargin - (k > 0 ? (1 - t - removed) * travel / k : 0);
  // It acts nearer to the faster geom.
  const double share = second.speed() / (first.speed() + second.speed());
  (points[0] + (points[1] - points[0]) * share).store(contact.pos);
  Vec3d{}.store(contact.span);
  return true;
}

}  // namespace

bool addSpeculativeContacts(const Model& m, WorldData& d, const double* velocity, double leniency) {
  if (disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) return false;
  Scratch scratch(d);
  const GeomSweep* sweeps = sweepGeoms(m, d, velocity, scratch.arena());
  ArenaList<Impact> impacts(scratch.arena(), 16);
  findImpacts(m, d, sweeps, leniency, scratch, impacts);
  ArenaList<mjContact> found(scratch.arena(), 4 * impacts.size());
  if (impacts.size() == 0 || !addEarliest(m, d, sweeps, impacts, true, scratch.arena(), found)) {
    return false;
  }
  appendContacts(m, d, found);
  return true;
}

void addSoftSpeculativeContacts(const Model& m, WorldData& d) {
  if (disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) return;
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  const GeomSweep* sweeps = sweepGeoms(m, d, d.qvel, arena);
  const auto isFast = [&](int g) {
    return sweeps[g].speed() * m.opt.timestep > halfThickness(m, g);
  };
  ArenaList<Impact> impacts(arena, 16);
  findImpacts(m, d, sweeps, 0, scratch, impacts);
  ArenaList<Impact> sudden(arena, impacts.size());
  for (const Impact& impact : impacts) {
    const GeomPair pair = impact.candidate.pair;
    if ((isFast(pair.first) || isFast(pair.second)) && !touch(d, pair)) sudden.push(impact);
  }
  ArenaList<mjContact> found(arena, 4 * sudden.size());
  addEarliest(m, d, sweeps, sudden, false, arena, found);
  ArenaList<mjContact> softened(arena, found.size());
  for (mjContact& contact : found) {
    if (soften(m, sweeps, contact)) softened.push(contact);
  }
  if (softened.size() > 0) appendContacts(m, d, softened);
}

bool dropSpeculativeContacts(WorldData& d) {
  const int before = d.ncon;
  while (d.ncon > 0 && isSpeculative(d.contact[d.ncon - 1])) d.ncon--;
  return d.ncon < before;
}

}  // namespace supple
