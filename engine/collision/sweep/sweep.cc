#include "engine/collision/sweep/sweep.h"

#include <supple/callbacks.h>

#include "engine/base/user_code.h"
#include "engine/collision/collision.h"
#include "engine/collision/shape/bounds.h"
#include "engine/data/parallel.h"
#include "engine/data/sleep.h"
#include "engine/data/stages.h"

namespace supple {
namespace {

[[gnu::always_inline]] inline double crossingDepthOfHull(const Model& m, int geom) {
  const CoreBox box = coreBox(m, geom);
  return crossingDepthOf(shapeType(m, geom), box.center, box.fullHalf());
}

// The least that it has against any other.
[[gnu::always_inline]] inline double crossingDepthOf(const Model& m, int geom) {
  const double depth = crossingDepthOfHull(m, geom);
  return hasMesh(m.geom_type[geom]) ? min(depth, halfWall(m, geom)) : depth;
}

double crossingDepthOf(const Model& m, GeomPair pair) {
  const auto [a, b] = pair;
  return min(crossingDepthOfHull(m, a), halfWall(m, a, b)) +
         min(crossingDepthOfHull(m, b), halfWall(m, b, a));
}

struct Impact {
  ContactPair candidate;
  double time, slack;
};

// Finds the impact of a pair that the rule asks for.
class PairSearch {
 public:
  PairSearch(const Model& m, WorldData& d, SweepRule rule, double leniency)
      : m_(m), d_(d), rule_(rule), leniency_(leniency), slowest_bounce_(slowestBounce(m, d)) {}

  // A pair that closes by less in the step has none.
  double leastTravel(const ContactPair& pair) const {
    if (rule_.cushions) return 0;
    const double guarded = rule_.guards ? kSweptShare * crossingDepthOf(m_, pair.pair) : INFINITY;
    return bounces(pair) ? min(guarded, slowest_bounce_ * m_.opt.timestep) : guarded;
  }

  std::optional<Impact> find(const ContactPair& pair, const GeomSweep& first,
                             const GeomSweep& second, const Overlap<double>& overlap) const {
    const bool only_guards = !rule_.cushions && !bounces(pair);
    const double crossing_depth = crossingDepthOf(m_, pair.pair);
    if (only_guards && -overlap.distance > kBuriedShare * crossing_depth) return {};
    const Cushion cushion(m_, pair.pair.first, pair.pair.second);
    const double allowed = bounces(pair) && leniency_ == 0
                               ? min(cushion.slack, Cushion::kRigidSlack)
                               : cushion.slack * (1 + leniency_);
    const double slack = min(allowed, cushion.depth);
    SweptPair swept(m_, d_, pair, first, second);
    if (only_guards) {
      swept.startFrom(overlap);
      if (-swept.firstDistance() > kBuriedShare * crossing_depth ||
          swept.mostApproach() <= kSweptShare * crossing_depth)
        return {};
    }
    std::optional<double> time = swept.impactTime(slack, 0.5 * cushion.thickness);
    if (!time) return {};
    if (rule_.cushions || countsAt(swept, *time, slack)) return Impact{pair, *time, slack};
    if (!rule_.guards) return {};

    // A graze may come before the real blow.
    time = swept.impactTime(slack, 0.5 * cushion.thickness, kDeepestShare * crossing_depth);
    if (!time || !countsAt(swept, *time, slack)) return {};
    return Impact{pair, *time, slack};
  }

  bool counts(std::span<const SweptContact> contacts, double slack) const {
    constexpr double kTooDeep = 0.75;  // in slacks; the search stops a little short of one
    return std::ranges::any_of(contacts, [&](const SweptContact& swept) {
      const auto& [contact, speed] = swept;
      const double gap = max(contact.dist - contact.includemargin + skin(m_), 0);
      if (!(speed * m_.opt.timestep - gap > kTooDeep * slack)) return false;
      const double least = kSweptShare * crossingDepthOf(m_, {contact.geom[0], contact.geom[1]});
      return rule_.cushions || (contact.restitution > 0 && speed > slowest_bounce_) ||
             (rule_.guards && speed * m_.opt.timestep > least && wouldCross(m_, contact, speed));
    });
  }

 private:
  bool bounces(const ContactPair& pair) const {
    return rule_.bounces && restitutionOf(m_, pair.pair, pair.explicit_pair) > 0;
  }

  bool countsAt(SweptPair& swept, double time, double slack) const {
    Scratch scratch(d_);
    ArenaList<SweptContact> contacts(scratch.arena(), 8);
    swept.addContacts(time, true, contacts);
    return counts(contacts, slack);
  }

  const Model& m_;
  WorldData& d_;
  const SweepRule rule_;
  const double leniency_, slowest_bounce_;
};

// The geoms of a world, as a step at some joint velocities moves them.
class StepSweep {
 public:
  StepSweep(const Model& m, WorldData& d, const double* velocity, SweepRule rule, double leniency,
            Scratch& scratch)
      : m_(m),
        d_(d),
        rule_(rule),
        search_(m, d, rule, leniency),
        scratch_(scratch),
        twists_(m, d, velocity, scratch.arena()),
        travel_(scratch.array<double>(m.ngeom)),
        crossing_depths_(scratch.array<double>(m.ngeom)) {
    auto* collides = scratch.array<bool>(m.ngeom);
    for (int g : upTo(m.ngeom))
      collides[g] = mjcb_contactfilter || (m.geom_contype[g] | m.geom_conaffinity[g]) != 0;
    for (int p : upTo(m.npair)) collides[m.pair_geom1[p]] = collides[m.pair_geom2[p]] = true;
    measure(collides);
  }

  GeomSweep sweepOf(int geom) const {
    const int body = m_.geom_bodyid[geom];
    const Vec3d pivot = pivotOf(m_, d_, body);
    return {m_, d_, geom, pivot, twists_.velocityAt(body, pivot), twists_.spinOf(body)};
  }

  // Whether the step takes a contact that is listed too deep.
  bool crossesAt(const mjContact& contact) const {
    const auto [a, b] = contact.geom;
    if (a < 0 || b < 0) return false;
    const double reach = (travel_[a] + travel_[b]) * steps_to_stop_ - contact.dist;
    if (!(reach > kDeepestShare * (crossing_depths_[a] + crossing_depths_[b]))) [[likely]]
      return false;
    return contact.exclude == kActive && !isSpeculative(contact) &&
           wouldCross(m_, contact, closingSpeed(m_, twists_, contact));
  }

  static double closingSpeed(const Model& m, const BodyTwists<double>& twists,
                             const mjContact& contact) {
    return twists.closingSpeed(m.geom_bodyid[contact.geom[0]], m.geom_bodyid[contact.geom[1]],
                               Vec3d::load(contact.pos), Vec3d::load(contact.frame));
  }

  std::span<Impact> findImpacts() {
    // A step that has diverged will say so.
    if (!(most_excess_ > 0 || rule_.cushions || rule_.bounces) || !(total_travel_ < mjMAXVAL) ||
        total_travel_ == 0)
      return {};
    ArenaList<GeomPair> candidates(scratch_.arena(), 256);
    findCandidates(m_, d_, scratch_, candidates, travel_);
    if (std::ssize(candidates) > m_.ngeom && !rule_.cushions && !rule_.bounces)
      dropAlike(candidates);
    ArenaList<Impact> impacts(scratch_.arena(), 16);
    for (int i : upTo(std::ssize(candidates) + m_.npair)) {
      const ContactPair pair = pairAt(m_, candidates, i);
      if (!mayMeet(pair)) continue;
      const auto [a, b] = pair.pair;
      const std::optional<Impact> impact =
          search_.find(pair, sweepOf(a), sweepOf(b), overlapOf(pair.pair));
      if (!impact) continue;
      if (pair.explicit_pair < 0 && mjcb_contactfilter &&
          runUserCode(mjcb_contactfilter, raw(m_), raw(d_), a, b))
        continue;
      impacts.push(*impact);
    }
    return {impacts.begin(), impacts.end()};
  }

  // An impact changes a geom's course, so what it would have hit much further on must wait for the
  // next sweep. Gives true if any of the contacts counts.
  bool addEarliest(std::span<Impact> impacts, bool with_outer_points,
                   ArenaList<SweptContact>& contacts) {
    std::ranges::sort(impacts, {}, [](const Impact& impact) {
      return std::pair(impact.time, impact.candidate.pair);
    });
    auto* stopped_at = scratch_.filled<double>(m_.ngeom, INFINITY);
    bool counts = false;
    for (const auto& [candidate, time, slack] : impacts) {
      const auto diverted = [&, now = time](int g) {
        return now > stopped_at[g] &&
               (now - stopped_at[g]) * norm(sweepOf(g).velocity) > 2 * m_.geom_rbound[g];
      };
      const auto [a, b] = candidate.pair;
      if (diverted(a) || diverted(b)) continue;
      const size_t before = contacts.size();
      SweptPair(m_, d_, candidate, sweepOf(a), sweepOf(b))
          .addContacts(time, with_outer_points, contacts);
      if (!search_.counts({contacts.begin() + before, contacts.end()}, slack)) continue;
      counts = true;
      for (int g : {a, b}) stopped_at[g] = min(stopped_at[g], time);
    }
    return counts;
  }

 private:
  struct Turning {
    Vec3d pos;
    double lever;
  };

  Turning turningOf(int geom) const {
    return {d_.geom_xpos[geom],
            leverOf(m_.geom_type[geom], m_.geom_size[geom], m_.geom_rbound[geom])};
  }

  void measure(const bool* collides) {
    constexpr int kLeastBodies = 100;  // for a thread
    forEachRunInParallel(d_, m_.nbody, kLeastBodies,
                         [&](int first, int count) { measureBodies(run(first, count), collides); });
    for (int g : upTo(m_.ngeom)) {
      total_travel_ += travel_[g];
      most_excess_ = max(most_excess_, travel_[g] - kSweptShare * crossing_depths_[g]);
    }
  }

  [[gnu::noinline]] void measureBodies(Counter<1> bodies, const bool* collides) const {
    const double h = m_.opt.timestep;
    for (int body : bodies) {
      const bool moves = m_.body_weldid[body] != kWorld;
      double spin = -1;
      for (int g : run(m_.body_geomadr[body], m_.body_geomnum[body])) {
        travel_[g] = 0;
        crossing_depths_[g] = collides[g] ? crossingDepthOf(m_, g) : 0;
        if (!collides[g] || !moves) continue;
        if (spin < 0) spin = norm(twists_.spinOf(body));
        const auto [pos, lever] = turningOf(g);
        travel_[g] = h * (norm(twists_.velocityAt(body, pos)) + lever * spin);
      }
    }
  }

  Overlap<double> overlapOf(GeomPair pair) {
    const auto placeOf = [&](int c) {
      return std::pair(GeomPair{d_.contact[c].geom[0], d_.contact[c].geom[1]}, d_.contact[c].dist);
    };
    if (!fast_contacts_) {
      fast_contacts_.emplace(scratch_.arena(), 16);
      for (int c : upTo(d_.ncon)) {
        const auto [a, b] = d_.contact[c].geom;
        if (a >= 0 && b >= 0 && !isSpeculative(d_.contact[c]) &&
            travel_[a] + travel_[b] > kSweptShare * (crossing_depths_[a] + crossing_depths_[b]))
          fast_contacts_->push(c);
      }
      std::ranges::sort(*fast_contacts_, {}, [&](int c) { return std::pair(placeOf(c), c); });
    }
    const int* deepest = std::ranges::lower_bound(*fast_contacts_, pair, {},
                                                  [&](int c) { return placeOf(c).first; });
    if (deepest == fast_contacts_->end() || placeOf(*deepest).first != pair) return {};
    return {d_.contact[*deepest].dist, Vec3d::load(d_.contact[*deepest].frame)};
  }

  // Most pairs in a swarm are fast, but not against each other.
  void dropAlike(ArenaList<GeomPair>& candidates) {
    struct Path {
      Vec3d shift;
      double spare;  // how far that may differ from another's
    };
    Path* paths = scratch_.array<Path>(m_.ngeom);
    for (int g : upTo(m_.ngeom)) {
      const int body = m_.geom_bodyid[g];
      const auto [pos, lever] = turningOf(g);
      const double turning = m_.opt.timestep * lever * norm(twists_.spinOf(body));
      paths[g] = {twists_.velocityAt(body, pos) * m_.opt.timestep,
                  kSweptShare * crossing_depths_[g] - turning};
    }
    GeomPair* end = candidates.begin();
    for (const GeomPair pair : candidates) {
      const Path &a = paths[pair.first], &b = paths[pair.second];
      *end = pair;
      end += !(squaredNorm(a.shift - b.shift) < square(max(a.spare + b.spare, 0)));
    }
    candidates.resize(end - candidates.begin());
  }

  bool mayMeet(const ContactPair& pair) const {
    const auto [a, b] = pair.pair;
    const double least = search_.leastTravel(pair);
    const double reach = travel_[a] + travel_[b];
    if (reach <= least || pairAsleep(d_, m_.geom_bodyid[a], m_.geom_bodyid[b])) return false;
    if (!spheresOverlap(m_, d_, pair.pair, pair.margin + reach)) return false;
    const double closing = m_.opt.timestep * twists_.closingSpeed(pair.pair, turningOf(a),
                                                                  turningOf(b), d_.geom_xmat[a]);
    if (!(closing > least)) return false;
    return m_.geom_type[a] == mjGEOM_PLANE ||
           boxesOverlap(m_, d_, pair.pair, max(pair.margin, 0) + closing);
  }

  const Model& m_;
  WorldData& d_;
  const SweepRule rule_;
  const PairSearch search_;
  Scratch& scratch_;
  const BodyTwists<double> twists_;
  double *const travel_, *const crossing_depths_;  // by geom, if it collides
  const double steps_to_stop_ = 1 + builtInStoppingTime(m_.opt.timestep) / m_.opt.timestep;
  double total_travel_ = 0, most_excess_ = 0;
  std::optional<ArenaList<int>> fast_contacts_;  // by pair, and then from the deepest
};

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
bool soften(const Model& m, const StepSweep& sweep, mjContact& contact) {
  constexpr double kShareOfGap = 0.98;
  const double h = m.opt.timestep;
  const GeomSweep first = sweep.sweepOf(contact.geom[0]);
  const GeomSweep second = sweep.sweepOf(contact.geom[1]);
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

Impacts findImpacts(const Model& m, WorldData& d, const double* velocity, SweepRule rule,
                    double leniency, Scratch& scratch) {
  if (disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) return {};
  prefetchShared(d, m.nv, d.cdof);
  StepSweep sweep(m, d, velocity, rule, leniency, scratch);
  ArenaList<int> listed(scratch.arena(), 0);
  if (rule.guards) {
    constexpr int kLeastContacts = 1024;  // for a thread
    bool* crosses = scratch.array<bool>(d.ncon);
    forEachRunInParallel(d, d.ncon, kLeastContacts, [&](int first, int count) {
      for (int c : run(first, count)) crosses[c] = sweep.crossesAt(d.contact[c]);
    });
    for (int c : upTo(d.ncon)) {
      if (crosses[c]) listed.push(c);
    }
  }
  if (rule.bounces) {
    const BodyTwists<double> start(m, d, scratch.arena());
    const double slowest = slowestBounce(m, d);
    for (int c : upTo(d.ncon)) {
      const mjContact& contact = d.contact[c];
      if (contact.restitution > 0 && contact.exclude == kActive && !isSpeculative(contact) &&
          contact.dist < contact.includemargin &&
          StepSweep::closingSpeed(m, start, contact) > slowest)
        listed.push(c);
    }
  }

  const std::span<Impact> impacts = sweep.findImpacts();
  ArenaList<SweptContact> swept(scratch.arena(), 4 * impacts.size());
  if (impacts.empty() || !sweep.addEarliest(impacts, true, swept)) return {listed, {}};
  ArenaList<mjContact> missing(scratch.arena(), swept.size());
  for (const SweptContact& found : swept) missing.push(found.contact);
  return {listed, missing};
}

bool hasImpact(const Model& m, WorldData& d, const ContactPair& pair, const GeomSweep& first,
               const GeomSweep& second, const Overlap<double>& overlap, SweepRule rule) {
  return PairSearch(m, d, rule, 0).find(pair, first, second, overlap).has_value();
}

// A contact that the file makes softer than the built-in one may sink as it likes, until it is
// about to come out on the other side.
bool wouldCross(const Model& m, const mjContact& contact, double speed) {
  constexpr double kRounding = 1.001;
  const double h = m.opt.timestep;
  const auto [time, ratio] = contact.solref;
  const double safe_time = max(time, 2 * h);
  const double stopping = time > 0 && ratio > 0
                              ? stoppingTime(1 / (safe_time * ratio), 2 / safe_time)
                              : stoppingTime(sqrt(max(-time, 0)), max(-ratio, 0));
  const bool is_softer = stopping > kRounding * builtInStoppingTime(h);
  const bool is_bottomless = is_softer && m.geom_type[contact.geom[0]] == mjGEOM_PLANE;
  return wouldCross(crossingDepthOf(m, {contact.geom[0], contact.geom[1]}),
                    is_bottomless ? min(-contact.dist, 0) : -contact.dist, speed, h,
                    is_softer ? 0 : stopping);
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

void addSoftSpeculativeContacts(const Model& m, WorldData& d) {
  if (disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) return;
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  StepSweep sweep(m, d, d.qvel, SweepRule::of(m, true, false), 0, scratch);
  const auto isFast = [&](int g, int other) {
    return sweep.sweepOf(g).speed() * m.opt.timestep > halfThickness(m, g, other);
  };
  ArenaList<Impact> sudden(arena, 16);
  for (const Impact& impact : sweep.findImpacts()) {
    const GeomPair pair = impact.candidate.pair;
    if (restitutionOf(m, pair, impact.candidate.explicit_pair) > 0) continue;
    if ((isFast(pair.first, pair.second) || isFast(pair.second, pair.first)) && !touch(d, pair))
      sudden.push(impact);
  }
  if (sudden.size() == 0) return;
  ArenaList<SweptContact> found(arena, 4 * sudden.size());
  sweep.addEarliest(sudden, false, found);
  ArenaList<mjContact> softened(arena, found.size());
  for (SweptContact& swept : found) {
    if (soften(m, sweep, swept.contact)) softened.push(swept.contact);
  }
  if (softened.size() > 0) appendContacts(m, d, softened);
}

bool dropSpeculativeContacts(WorldData& d) {
  const int before = d.ncon;
  while (d.ncon > 0 && isSpeculative(d.contact[d.ncon - 1])) d.ncon--;
  return d.ncon < before;
}

}  // namespace supple
