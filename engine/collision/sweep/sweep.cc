// The time of impact is found by conservative advancement (Mirtich 1996). The touches at that time
// are then carried back to the start of the step, each side with its own body. So a contact has the
// normal and the lever arms of the real impact, and geoms that only pass near each other get none.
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
struct Flight {
  Vec3d pivot, velocity, spin;
  double swing;  // the most speed that turning adds to the geom's surface

  Quatd turn(double time) const { return fromRotationVector(spin * time); }
  Vec3d velocityAt(const Vec3d& point) const { return velocity + cross(spin, point - pivot); }
};

const Flight* planFlights(const Model& m, const WorldData& d, const double* velocity,
                          Arena& arena) {
  auto* twists = arena.array<Motion<double>>(m.nbody);
  twists[kWorld] = {};
  for (int b : rootToLeaves(m)) {
    twists[b] = twists[m.body_parentid[b]];
    for (int i : dofsOf(m, b)) twists[b] += d.cdof[i] * velocity[i];
  }
  auto* flights = arena.filled<Flight>(m.ngeom);
  for (int g : upTo(m.ngeom)) {
    const int body = m.geom_bodyid[g], dof = lastDof(m, body);
    if (dof < 0) continue;
    const Vec3d pivot = d.xanchor[m.dof_jntid[dof]], spin = twists[body].angular;
    const Vec3d axis = d.geom_xmat[g].column(2);
    const int type = m.geom_type[g];
    const double own = type == mjGEOM_SPHERE     ? 0
                       : type == mjGEOM_CAPSULE  ? m.geom_size[g].y * norm(cross(spin, axis))
                       : type == mjGEOM_CYLINDER ? m.geom_rbound[g] * norm(cross(spin, axis))
                                                 : m.geom_rbound[g] * norm(spin);
    flights[g] = {pivot, twists[body].at(pivot - d.subtree_com[m.body_rootid[body]]), spin,
                  own + norm(cross(spin, d.geom_xpos[g] - pivot))};
  }
  return flights;
}

// Two geoms on their way. Their poses in mjData are put back when it ends.
class Encounter {
 public:
  Encounter(const Model& m, WorldData& d, const ContactPair& meeting, const Flight* flights)
      : m_(m),
        d_(d),
        meeting_(meeting),
        geoms_{meeting.pair.first, meeting.pair.second},
        flights_{flights[geoms_[0]], flights[geoms_[1]]},
        positions_{d.geom_xpos[geoms_[0]], d.geom_xpos[geoms_[1]]},
        axes_{d.geom_xmat[geoms_[0]], d.geom_xmat[geoms_[1]]},
        drift_(flights_[1].velocity - flights_[0].velocity),
        swing_(flights_[0].swing + flights_[1].swing),
        margin_(meeting.margin - skin(m)),
        speed_(norm(drift_) + swing_) {}
  Encounter(const Encounter&) = delete;
  Encounter& operator=(const Encounter&) = delete;
  ~Encounter() {
    for (int side : upTo(2)) {
      d_.geom_xpos[geoms_[side]] = positions_[side];
      d_.geom_xmat[geoms_[side]] = axes_[side];
    }
  }

  // When they are first about `slack` deeper than they touch now. No stride is so short that it
  // stalls on geoms that slide or roll, nor so long that it could miss more than a corner.
  std::optional<double> impactTime(double slack, double stride) {
    constexpr int kMostStrides = 500, kMostHalvings = 30;
    const double h = m_.opt.timestep;
    if (!(speed_ * h > slack)) return {};
    Clearance now = clearanceAt(0);
    const double level = min(now.distance, margin_) - slack;
    double early = 0;
    while (early < h && now.distance - now.closing * (h - early) < level) {
      const double safe = (now.distance - level) / now.closing;
      double late = min(h, early + max(safe, max(stride / speed_, h / kMostStrides)));
      now = clearanceAt(late);
      if (now.distance < level + 0.1 * slack) {
        for (int i = 0; i < kMostHalvings && now.distance < level - slack; i++) {
          const double middle = 0.5 * (early + late);
          const Clearance there = clearanceAt(middle);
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
  bool addContacts(double time, double slack, ArenaList<mjContact>& contacts) {
    moveTo(time);
    const double first = m_.geom_rbound[geoms_[0]], second = m_.geom_rbound[geoms_[1]];
    const double size = 2 * (first > 0 ? min(first, second) : second);
    Manifold manifold(margin_ + min(size, speed_ * m_.opt.timestep));
    if (m_.geom_type[geoms_[1]] == mjGEOM_SDF) {
      collideWithField(m_, d_, geoms_[0], geoms_[1], manifold);
    } else if (Collider* collider = colliderFor(m_.geom_type[geoms_[0]], m_.geom_type[geoms_[1]])) {
      collider(Shape(m_, d_, geoms_[0]), Shape(m_, d_, geoms_[1]), scratchArena(d_), manifold);
    }
    if (manifold.size() > 0 && manifold.size() < 3 && speed_ * m_.opt.timestep > 0.5 * size) {
      addOutriggers(first > 0 && first < second ? 0 : 1, manifold);
    }
    bool crossed = false;
    for (const ContactPoint& touch : manifold) {
      Vec3d points[2], origins[2];  // moved back without turning, and with
      for (int side : upTo(2)) {
        const Flight& flight = flights_[side];
        points[side] =
            touch.pos + touch.normal * ((side - 0.5) * touch.distance) - flight.velocity * time;
        origins[side] = flight.pivot + flight.turn(-time) * (points[side] - flight.pivot);
      }
      const double rate =
          dot(touch.normal, flights_[1].velocityAt(points[1]) - flights_[0].velocityAt(points[0]));
      // Undoing a long turn gains less room than its rate promises.
      double distance = touch.distance - rate * time;
      const double room = dot(touch.normal, origins[1] - origins[0]);
      if (room > margin_) distance = min(distance, room);

      crossed |= max(distance - margin_, 0) + rate * m_.opt.timestep < -0.75 * slack;
      const ContactPoint met{-INFINITY, (points[0] + points[1]) * 0.5, touch.normal, touch.tangent};
      mjContact contact;
      writeContacts(m_, meeting_, {&met, 1}, &contact);
      contact.dist = distance;
      contact.adhesion = 0;
      const Vec3d span = points[1] - points[0];
      (isZero(span) ? touch.normal * mjMINVAL : span).store(contact.span);
      contacts.push(contact);
    }
    return crossed;
  }

 private:
  struct Clearance {
    double distance, closing;  // the distance falls no faster than this from here on
  };

  void moveTo(double time) {
    for (int side : upTo(2)) {
      const Flight& flight = flights_[side];
      const Mat3d turn = flight.turn(time).matrix();
      d_.geom_xpos[geoms_[side]] =
          flight.pivot + flight.velocity * time + turn * (positions_[side] - flight.pivot);
      d_.geom_xmat[geoms_[side]] = turn * axes_[side];
    }
  }

  // A hard blow at one point can set a geom turning so fast that the rest of it goes through within
  // the step. So its outermost points around the touch are stopped too, if the other is in their
  // way.
  void addOutriggers(int side, Manifold& manifold) const {
    const Shape shape(m_, d_, geoms_[side]);
    if (shape.type == mjGEOM_SPHERE || shape.type == mjGEOM_SDF) return;
    const ContactPoint touch = *manifold.begin();
    const Vec3d ahead = side ? -touch.normal : touch.normal, across = tangentTo(ahead);
    const int other = geoms_[1 - side];
    const double size = 2 * m_.geom_rbound[geoms_[side]];
    for (const Vec3d& aside : {across, -across, cross(ahead, across), cross(across, ahead)}) {
      const Vec3d point = shape.support(ahead + aside * 2.0) + ahead * shape.rounding();
      double distance = dot(touch.pos - point, ahead) + 0.5 * touch.distance;
      if (m_.geom_type[other] != mjGEOM_PLANE) {
        const Hit hit = hitGeom(m_, d_, other, {point - ahead * size, ahead});
        if (hit.t < 0) continue;
        distance = max(distance, hit.t - size);
      }
      const Vec3d pos = point + ahead * (0.5 * distance);
      const auto same = [&](const ContactPoint& old) { return norm(old.pos - pos) < 1e-3 * size; };
      if (std::ranges::none_of(manifold, same)) manifold.add({distance, pos, touch.normal, {}});
    }
  }

  Clearance clearanceAt(double time) {
    if (time > 0) moveTo(time);
    double ends[6];
    const double limit = max(margin_, 0) + speed_ * m_.opt.timestep;
    const double distance = geomDistance(m_, d_, geoms_[0], geoms_[1], limit, ends);
    const bool convex =
        m_.geom_type[geoms_[0]] != mjGEOM_HFIELD && m_.geom_type[geoms_[1]] != mjGEOM_SDF;
    if (!convex || distance >= limit || abs(distance) < 1e-10) return {distance, speed_};
    const Vec3d normal = (Vec3d::load(ends + 3) - Vec3d::load(ends)) / distance;
    return {distance, max(swing_ - dot(drift_, normal), 0)};
  }

  const Model& m_;
  WorldData& d_;
  const ContactPair meeting_;
  const int geoms_[2];
  const Flight flights_[2];
  const Vec3d positions_[2];
  const Mat3d axes_[2];
  const Vec3d drift_;
  const double swing_, margin_, speed_;
};

struct Impact {
  ContactPair meeting;
  double time, slack;
};

void findImpacts(const Model& m, WorldData& d, const Flight* flights, double leniency,
                 Scratch& scratch, ArenaList<Impact>& impacts) {
  auto* travel = scratch.array<double>(m.ngeom);
  bool any_fast = false;
  for (int g : upTo(m.ngeom)) {
    travel[g] = m.opt.timestep * (norm(flights[g].velocity) + flights[g].swing);
    if (!(travel[g] < mjMAXVAL)) return;  // the step has diverged, and will say so
    any_fast |= travel[g] > 0 && 4 * travel[g] > Cushion(m, g, g).slack;
  }
  if (!any_fast) return;
  ArenaList<GeomPair> candidates(scratch.arena(), 256);
  findCandidates(m, d, scratch, candidates, travel);

  for (int i : upTo(std::ssize(candidates) + m.npair)) {
    const ContactPair meeting = pairAt(m, candidates, i);
    const auto [a, b] = meeting.pair;
    if (pairAsleep(d, m.geom_bodyid[a], m.geom_bodyid[b])) continue;
    const Cushion cushion(m, a, b);
    const double slack = min(cushion.slack * (1 + leniency), cushion.depth);
    const double reach = travel[a] + travel[b];
    if (reach <= slack || !spheresMeet(m, d, meeting.pair, meeting.margin + reach)) continue;
    const auto time = Encounter(m, d, meeting, flights).impactTime(slack, 0.5 * cushion.thickness);
    if (!time) continue;
    if (meeting.explicit_pair < 0 && mjcb_contactfilter &&
        mjcb_contactfilter(raw(m), raw(d), a, b)) {
      continue;
    }
    impacts.push({meeting, *time, slack});
  }
}

// An impact changes a geom's course, so what it would have hit much further on must wait for the
// next sweep.
bool addEarliest(const Model& m, WorldData& d, const Flight* flights, std::span<Impact> impacts,
                 Arena& arena, ArenaList<mjContact>& contacts) {
  std::ranges::sort(impacts, {}, [](const Impact& impact) {
    return std::pair(impact.time, impact.meeting.pair);
  });
  auto* stopped_at = arena.filled<double>(m.ngeom, INFINITY);
  bool crossed = false;
  for (const auto& [meeting, time, slack] : impacts) {
    const auto diverted = [&, now = time](int g) {
      return now > stopped_at[g] &&
             (now - stopped_at[g]) * norm(flights[g].velocity) > 2 * m.geom_rbound[g];
    };
    const auto [a, b] = meeting.pair;
    if (diverted(a) || diverted(b)) continue;
    if (!Encounter(m, d, meeting, flights).addContacts(time, slack, contacts)) continue;
    crossed = true;
    for (int g : {a, b}) stopped_at[g] = min(stopped_at[g], time);
  }
  return crossed;
}

}  // namespace

bool addSpeculativeContacts(const Model& m, WorldData& d, const double* velocity, double leniency) {
  if (disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) return false;
  Scratch scratch(d);
  const Flight* flights = planFlights(m, d, velocity, scratch.arena());
  ArenaList<Impact> impacts(scratch.arena(), 16);
  findImpacts(m, d, flights, leniency, scratch, impacts);
  ArenaList<mjContact> found(scratch.arena(), 4 * impacts.size());
  if (impacts.size() == 0 || !addEarliest(m, d, flights, impacts, scratch.arena(), found)) {
    return false;
  }

  const int count = d.ncon;
  const mjContact* old = scratch.copy(d.contact, count);
  dropContacts(d);
  d.contact = workspace(d).contacts.array<mjContact>(count + found.size());
  std::ranges::copy(found, std::copy_n(old, count, d.contact));
  d.ncon = count + static_cast<int>(found.size());
  d.maxuse_con = std::max(d.maxuse_con, d.ncon);
  return true;
}

bool dropSpeculativeContacts(WorldData& d) {
  const int before = d.ncon;
  while (d.ncon > 0 && isSpeculative(d.contact[d.ncon - 1])) d.ncon--;
  return d.ncon < before;
}

}  // namespace supple
