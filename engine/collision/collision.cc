// Runs the colliders on the candidate pairs.
#include "engine/collision/collision.h"

#include "engine/base/prefetch.h"
#include "engine/collision/broad/broad_phase.h"
#include "engine/collision/cache.h"
#include "engine/collision/colliders.h"
#include "engine/collision/contact_parameters.h"
#include "engine/collision/convex/convex.h"
#include "engine/collision/directional_friction.h"
#include "engine/collision/seams.h"
#include "engine/data/callbacks.h"
#include "engine/data/first_guess.h"
#include "engine/data/fixed_poses.h"
#include "engine/data/parallel.h"
#include "engine/data/sleep.h"
#include "engine/data/stages.h"
#include "engine/data/timer.h"

namespace supple {
namespace {

constexpr auto kColliders = [] {
  std::array<std::array<Collider*, mjNGEOMTYPES>, mjNGEOMTYPES> table{};
  for (int a = 0; a < mjNGEOMTYPES; a++) {
    for (int b = a; b < mjNGEOMTYPES; b++) table[a][b] = colliderFor(a, b);
  }
  return table;
}();

// For convex pairs that nearly touch, the axis that separated them at the last step.
class SeparatingAxes {
 public:
  void reserve(size_t pairs) { slots_.reserve(std::bit_ceil(8 * pairs)); }

  void beginStep() {
    if (4 * uses_ > slots_.size()) slots_.assign(std::bit_ceil(8 * uses_), {});
    uses_ = 0;
  }

  // A pair may lose its slot to another, which costs only time.
  SeparatingAxisCache& of(GeomPair pair) {
    uses_++;
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;  // Fibonacci hashing
    const uint64_t hash = std::bit_cast<uint64_t>(pair) * kGoldenRatio >> 32;
    Slot& slot = slots_[hash & (slots_.size() - 1)];
    if (slot.pair != pair) slot = {pair, {}};
    return slot.cache;
  }

 private:
  struct Slot {
    GeomPair pair;
    SeparatingAxisCache cache;
  };

  std::vector<Slot> slots_{1};
  size_t uses_ = 0;
};

void mendSeams(const Model& m, const WorldData& d, const NearPieces& pieces, GeomPair pair,
               Arena& arena, Manifold& manifold) {
  pieces.forEachSide(pair, [&](int side, const auto& forEachNeighbor) {
    bool is_suspect = false;
    forEachNeighbor([&](int g) {
      const CoreBox box = coreBox(m, g);
      is_suspect |=
          mayBeOnSeam(d.geom_xpos[g], d.geom_xmat[g], box.center, box.half, manifold, side);
    });
    if (!is_suspect) return;
    Seam seam({m, d, pair.first}, {m, d, pair.second}, side, arena);
    forEachNeighbor([&](int geom) { seam.addNeighbor({m, d, geom}); });
    seam.mend(manifold);
  });
}

// The contact points of a run of the pairs. Each run can have a thread to itself.
class alignas(kAlignment) NarrowPhase {
 public:
  void reserve(size_t pairs, size_t points) {
    found_.reserve(pairs);
    points_.reserve(points);
    axes_.reserve(pairs);
  }

  void clear() {
    found_.clear();
    points_.clear();
    axes_.beginStep();
  }

  void collide(const Model& m, const WorldData& d, const ContactPair& candidate,
               const NearPieces& pieces, Arena& scratch) {
    const GeomPair pair = candidate.pair;
    assert(m.geom_type[pair.first] <= m.geom_type[pair.second]);
    const double reach = candidate.margin + candidate.gap;
    Collider* collider = kColliders[m.geom_type[pair.first]][m.geom_type[pair.second]];
    if (!collider) return;
    const bool costly = collider == solidSolid || collider == heightFieldSolid;
    if (costly && !boxesOverlap(m, d, pair, max(reach, 0))) return;

    Manifold manifold(reach);
    if (meetAsFields(m, pair.first, pair.second)) {
      collideWithField(m, d, pair.first, pair.second, manifold);
    } else {
      const Shape a(m, d, pair.first), b(m, d, pair.second);
      if (collider != solidSolid && collider != closedForm) {
        collider(a, b, scratch, manifold);
      } else if (collider == solidSolid || !settleInClosedForm(a, b, manifold)) {
        collideSolids(a, b, scratch, manifold, &axes_.of(pair));
      }
      if (manifold.size() > 0) mendSeams(m, d, pieces, pair, scratch, manifold);
    }
    if (manifold.size() == 0) return;
    found_.push_back({candidate, manifold.size()});
    for (const ContactPoint& point : manifold) points_.push_back(point);
  }

  int size() const { return static_cast<int>(points_.size()); }

  void write(const Model& m, mjContact* contacts) const {
    const ContactPoint* points = points_.data();
    // A large scene's contacts have left the cache, and their stores would each wait for memory.
    constexpr int64_t kAhead = 8 * sizeof(mjContact);
    const auto* fetched = reinterpret_cast<const std::byte*>(contacts);
    const int64_t bytes = size() * static_cast<int64_t>(sizeof(mjContact));
    int64_t done = 0, next = 0;
    for (const auto& [candidate, count] : found_) {
      done += count * static_cast<int64_t>(sizeof(mjContact));
      for (; next < std::min(done + kAhead, bytes); next += kAlignment)
        prefetch<kToWrite>(fetched + next);
      writeContacts(m, candidate, {points, points + count}, contacts);
      points += count;
      contacts += count;
    }
  }

 private:
  struct PairResult {
    ContactPair candidate;
    int point_count;
  };

  std::vector<PairResult> found_;
  std::vector<ContactPoint> points_;
  SeparatingAxes axes_;
};

struct NarrowRuns : Cache {
  std::vector<NarrowPhase> runs;
};

std::span<const NarrowPhase> findManifolds(const Model& m, WorldData& d,
                                           std::span<const GeomPair> candidates) {
  constexpr int kLeastPairs = 24;  // that are worth a thread's turn
  prepareNarrowPhase(m, d);
  auto& runs = static_cast<NarrowRuns&>(*CollisionCache::of(d).narrow_phase).runs;
  const GeomBoxes& boxes = CollisionCache::of(d).boxes;
  Scratch shared(d);
  NearPieces pieces(m, candidates.size() + m.npair, shared.arena());
  for (GeomPair pair : candidates) pieces.add(pair);
  for (int p : upTo(m.npair)) pieces.add({m.pair_geom1[p], m.pair_geom2[p]});
  const Division division(d, std::ssize(candidates) + m.npair, kLeastPairs);

  forEachInParallel(d, division.runs, [&](int r) {
    Arena& scratch = scratchArena(d);
    runs[r].clear();
    for (int i : division[r]) {
      const ContactPair candidate = pairAt(m, candidates, i);
      const auto [a, b] = candidate.pair;
      if (candidate.explicit_pair >= 0) {
        const double radii = boxes.radiusOfPaired(a) + boxes.radiusOfPaired(b);
        if (!centersWithin(m, d, {a, b}, radii + candidate.margin + candidate.gap)) continue;
      }
      if (pairAsleep(d, m.geom_bodyid[a], m.geom_bodyid[b])) continue;
      runs[r].collide(m, d, candidate, pieces, scratch);
    }
  });
  return std::span(runs).first(division.runs);
}

double nearestOf(const Manifold& manifold, bool swapped, double limit, double* from_to) {
  if (from_to) std::fill_n(from_to, 6, 0.0);
  if (manifold.size() == 0) return limit;
  const ContactPoint& nearest = *std::ranges::min_element(manifold, {}, &ContactPoint::distance);
  const Vec3d half_span = nearest.normal * ((swapped ? -0.5 : 0.5) * nearest.distance);
  if (from_to) {
    (nearest.pos - half_span).store(from_to);
    (nearest.pos + half_span).store(from_to + 3);
  }
  return nearest.distance;
}

}  // namespace

void prepareNarrowPhase(const Model& m, const WorldData& d) {
  std::unique_ptr<Cache>& cache = CollisionCache::of(d).narrow_phase;
  if (!cache) cache = std::make_unique<NarrowRuns>();
  std::vector<NarrowPhase>& runs = static_cast<NarrowRuns&>(*cache).runs;
  const int64_t most_pairs = m.ngeom * m.ngeom / 2 + m.npair;
  while (std::ssize(runs) < Division(d, most_pairs, 1).runs) {
    // Only the first run can be the whole of a large scene.
    const size_t points = firstGuessOfContacts(m) / (runs.empty() ? 1 : 2);
    runs.emplace_back().reserve(std::min<size_t>(most_pairs, points / 2), points);
  }
}

void collide(const Model& m, WorldData& d) {
  const StageTimer timer(d, mjTIMER_POS_COLLISION);
  dropContacts(d);
  if (disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) return;
  if (nothingMoves(m, d) && m.npair == 0) return;

  Scratch scratch(d);
  ArenaList<GeomPair> candidates(scratch.arena(), 256);
  {
    const StageTimer broad(d, mjTIMER_COL_BROAD);
    findCandidates(m, d, scratch, candidates);
  }
  const StageTimer narrow(d, mjTIMER_COL_NARROW);
  if (mjcb_contactfilter) {
    const auto dropped = std::ranges::remove_if(candidates, [&](GeomPair pair) {
      return callBack(mjcb_contactfilter, raw(m), raw(d), pair.first, pair.second) != 0;
    });
    candidates.resize(candidates.size() - dropped.size());
  }
  const std::span<const NarrowPhase> runs = findManifolds(m, d, candidates);
  std::span<const FlexContactPoint> flex_points;
  if (m.nflex > 0) flex_points = findFlexContacts(m, d, scratch);

  int* starts = scratch.array<int>(runs.size());
  int count = 0;
  for (int r : upTo(std::ssize(runs))) starts[r] = std::exchange(count, count + runs[r].size());
  d.contact = workspace(d).contacts.array<mjContact>(count + flex_points.size());
  forEachInParallel(d, static_cast<int>(runs.size()),
                    [&](int r) { runs[r].write(m, d.contact + starts[r]); });
  for (const FlexContactPoint& found : flex_points) writeContact(m, found, d.contact[count++]);
  d.ncon = count;
  d.maxuse_con = std::max(d.maxuse_con, d.ncon);
  alignFriction(m, d, 0);
  setSurfaceVelocities(m, d, 0);
}

void alignFriction(const Model& m, WorldData& d, int first) {
  if (!mayAlignFriction(m)) return;
  for (mjContact& contact : std::span(d.contact + first, d.contact + d.ncon)) {
    if (!hasDirectionalFriction(contact)) continue;
    if (const int blade = bladeOf(m, contact.geom[0], contact.geom[1]); blade >= 0)
      contactFrame(Vec3d::load(contact.frame), d.geom_xmat[blade].column(2)).store(contact.frame);
  }
}

double geomDistance(const Model& m, const WorldData& d, int geom1, int geom2, double limit,
                    double* from_to) {
  const GeomPair pair = inTypeOrder(m, geom1, geom2);
  if (from_to) std::fill_n(from_to, 6, 0.0);
  // geom_rbound may predate an edit, so it is not enough to rule a pair out.
  const double reach = max(limit, 0);
  if (!spheresOverlap(m, d, pair, reach) &&
      !centersWithin(m, d, pair, currentRadius(m, geom1) + currentRadius(m, geom2) + reach))
    return limit;
  if (!meetAsFields(m, pair.first, pair.second))
    return shapeDistance(d, Shape(m, d, geom1), Shape(m, d, geom2), limit, from_to);
  Manifold manifold(limit);
  collideWithField(m, d, pair.first, pair.second, manifold);
  return nearestOf(manifold, pair.first != geom1, limit, from_to);
}

double shapeDistance(const WorldData& d, const Shape& a, const Shape& b, double limit,
                     double* from_to) {
  const auto typeOf = [](const Shape& shape) {
    return shape.type == kPointCloud ? int{mjGEOM_MESH} : shape.type;
  };
  const bool swapped = typeOf(a) > typeOf(b);
  const Shape& first = swapped ? b : a;
  const Shape& second = swapped ? a : b;
  Collider* collider = kColliders[typeOf(first)][typeOf(second)];
  Manifold manifold(limit);
  // The colliders that clip patches find contacts, which need not include the nearest points.
  const bool are_boxes = first.type == mjGEOM_BOX && second.type == mjGEOM_BOX;
  if (needSurfaces(first, second)) {
    if (const auto point = closestOfConcave(first, second, limit, workspace(d).scratch))
      manifold.add(*point);
  } else if (collider == solidSolid || are_boxes ||
             (collider == closedForm && !settleInClosedForm(first, second, manifold))) {
    if (const auto point = closestPoints(first, second, limit, workspace(d).scratch))
      manifold.add(*point);
  } else if (collider && collider != closedForm) {
    collider(first, second, workspace(d).scratch, manifold);
  }
  return nearestOf(manifold, swapped, limit, from_to);
}

}  // namespace supple
