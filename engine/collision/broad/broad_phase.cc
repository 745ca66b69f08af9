// Each geom gets an axis-aligned box. A robot has few pairs that pass the filter: they are listed
// once, and all tested. A scene has too many, so its overlaps are found first and filtered after.
#include "engine/collision/broad/broad_phase.h"

#include "engine/base/sorting.h"
#include "engine/collision/broad/box_set.h"
#include "engine/collision/broad/pair_filter.h"
#include "engine/collision/broad/rigid_groups.h"
#include "engine/collision/cache.h"
#include "engine/collision/sweep/lookahead.h"
#include "engine/data/first_guess.h"
#include "engine/data/parallel.h"

namespace supple {
namespace {

constexpr int kLeastShared = 100;    // geoms that are worth a thread's turn
constexpr int kPairsPerContact = 4;  // a generous guess at how many boxes overlap

// A geom's share of the distance at which a contact is listed.
double reachOf(const Model& m, int geom) {
  return (enabled(m, mjENBL_OVERRIDE) ? 0.5 * m.opt.o_margin : m.geom_margin[geom]) +
         m.geom_gap[geom];
}

class BroadPhase : public Cache {
 public:
  explicit BroadPhase(const Model& m) : filter(m) {
    for (int g : upTo(m.ngeom)) {
      if (!filter.collides(m, g)) continue;
      std::vector<int>& list = m.geom_type[g] == mjGEOM_PLANE ? planes_ : solids_;
      list.push_back(g);
    }
    for (int plane : planes_) {
      std::vector<BoxSet::Group>& groups = over_planes_.emplace_back();
      forEachGroup(plane, solids_, 0, [&](BoxSet::Group group) { groups.push_back(group); });
    }
    for (int p : upTo(m.npair)) {
      paired_.push_back(m.pair_geom1[p]);
      paired_.push_back(m.pair_geom2[p]);
    }
    std::ranges::sort(paired_);
    paired_.erase(std::ranges::unique(paired_).begin(), paired_.end());
    if (!isListed()) {
      rigid_groups_ = RigidGroups(m, solids_);
      return;
    }
    for (int i : upTo(std::ssize(solids_))) {
      forEachGroup(solids_[i], solids_, i + 1, [&](BoxSet::Group group) {
        rows_.push_back({i, group});
      });
    }
  }

  // For as many runs as the data's threads may make.
  void reserve(const Model& m, const WorldData& d) {
    const int runs = isListed() ? 0 : Division(d, m.ngeom, 1).runs;
    while (std::ssize(allowed_) < runs)
      allowed_.emplace_back().reserve(kPairsPerContact * firstGuessOfContacts(m));
  }

  void find(const Model& m, const WorldData& d, const double* travel, Arena& arena,
            ArenaList<GeomPair>& found) {
    GeomBoxes& geom_boxes = CollisionCache::of(d).boxes;
    for (int g : paired_) geom_boxes.refreshPaired(m, g);
    const bool culls = !isListed() && rigid_groups_.isWorthCulling(m, d, planes_);
    const std::span<const int> solids = culls ? cull(m, d, travel, arena) : solids_;
    const BoxSet boxes = boundSolids(m, d, geom_boxes, solids, travel, arena);
    for (int p = 0; int plane : planes_) {
      const Vec3d normal = d.geom_xmat[plane].column(2);
      const double level = dot(normal, d.geom_xpos[plane]) + reachOf(m, plane);
      const auto test = [&](std::span<const BoxSet::Group> groups) {
        boxes.forEachUnder(groups, normal, level, [&](int i) { found.push({plane, solids[i]}); });
      };
      if (culls) {
        forEachGroup(plane, solids, 0, [&](BoxSet::Group group) { test({&group, 1}); });
      } else {
        test(over_planes_[p++]);
      }
    }
    const std::span<IndexPair> pairs =
        isListed() ? boxes.overlapsAmong(rows_, arena) : sweepAllowed(d, solids, boxes, arena);
    found.resize(found.size() + pairs.size());
    std::ranges::transform(pairs, found.end() - pairs.size(), [&](IndexPair pair) {
      return inTypeOrder(m, solids[pair.first], solids[pair.second]);
    });
  }

  const PairFilter filter;

 private:
  bool isListed() const { return solids_.size() <= kMostListedGeoms; }

  // Of the solids from `first` on that a geom may collide with.
  template <class Visit>
  void forEachGroup(int geom, std::span<const int> solids, int first, Visit visit) const {
    const int count = static_cast<int>(solids.size());
    for (int start = first; start < count; start++) {
      if (!filter.allows(geom, solids[start])) continue;
      unsigned members = 0;
      for (int k : upTo(std::min(BoxSet::kGroup, count - start))) {
        members |= static_cast<unsigned>(filter.allows(geom, solids[start + k])) << k;
      }
      visit({start, members});
      start += BoxSet::kGroup - 1;
    }
  }

  std::span<const int> cull(const Model& m, const WorldData& d, const double* travel,
                            Arena& arena) const {
    auto* radii = arena.array<double>(m.ngeom);
    const double grown = skin(m);
    for (int g : upTo(m.ngeom)) radii[g] = m.geom_rbound[g] + reachOf(m, g) + grown;
    if (travel) {
      for (int g : upTo(m.ngeom)) radii[g] += travel[g];
    }
    return rigid_groups_.nearOthers(d, planes_, radii, arena);
  }

  static BoxSet boundSolids(const Model& m, const WorldData& d, GeomBoxes& geom_boxes,
                            std::span<const int> solids, const double* travel, Arena& arena) {
    const double grown = skin(m);
    BoxSet boxes(static_cast<int>(solids.size()), arena);
    forEachRunInParallel(d, std::ssize(solids), kLeastShared, [&](int first, int count) {
      for (int i : run(first, count)) {
        const int g = solids[i];
        if (hasMesh(m.geom_type[g])) geom_boxes.refresh(m, g);
        const OrientedBox box = geom_boxes.place(m, d, g);
        const Quad extent = box.extent(), origin = loadPadded(d.geom_xpos + g);
        const double reach = reachOf(m, g) + grown + (travel ? travel[g] : 0);
        boxes.set(i, greater(box.center - extent, origin - box.radius) - reach,
                  lesser(box.center + extent, origin + box.radius) + reach);
      }
    });
    return boxes;
  }

  // In order, however the sweep was shared among threads.
  std::span<IndexPair> sweepAllowed(const WorldData& d, std::span<const int> solids,
                                    const BoxSet& boxes, Arena& arena) {
    const BoxSet::Sweep sweep(boxes, arena);
    const Division division(d, sweep.size(), kLeastShared);
    forEachInParallel(d, division.runs, [&](int r) {
      Scratch scratch(d);
      const std::span<IndexPair> pairs = sweep.overlapsFrom(division[r], scratch.arena());
      auto end = pairs.begin();
      for (const auto [a, b] : pairs) {
        *end = {std::min(a, b), std::max(a, b)};
        end += filter.allows(solids[a], solids[b]);
      }
      allowed_[r].clear();
      allowed_[r].insert(allowed_[r].end(), pairs.begin(), end);
    });

    std::vector<IndexPair>& all = allowed_[0];
    for (const auto& more : std::span(allowed_).subspan(1, division.runs - 1)) {
      all.insert(all.end(), more.begin(), more.end());
    }
    auto* spare = arena.array<IndexPair>(all.size());
    const int64_t bins = std::ssize(solids);
    countingSort<IndexPair>(
        all, spare, bins, [](IndexPair pair) { return pair.second; }, arena);
    countingSort<IndexPair>(
        {spare, all.size()}, all.data(), bins, [](IndexPair pair) { return pair.first; }, arena);
    return all;
  }

  std::vector<std::vector<IndexPair>> allowed_;  // by run of the sweep
  std::vector<int> solids_, planes_;
  std::vector<int> paired_;  // the geoms of explicit pairs
  std::vector<std::vector<BoxSet::Group>> over_planes_;
  RigidGroups rigid_groups_;
  std::vector<BoxSet::Row> rows_;
};

}  // namespace

void prepareBroadPhase(const Model& m, const WorldData& d) {
  CollisionCache& cache = CollisionCache::of(d);
  if (!cache.broad_phase || !static_cast<BroadPhase&>(*cache.broad_phase).filter.isCurrent(m)) {
    cache.broad_phase = std::make_unique<BroadPhase>(m);
    cache.boxes.reserve(m);
  }
  static_cast<BroadPhase&>(*cache.broad_phase).reserve(m, d);
}

void findCandidates(const Model& m, const WorldData& d, Scratch& scratch,
                    ArenaList<GeomPair>& candidates, const double* travel) {
  prepareBroadPhase(m, d);
  static_cast<BroadPhase&>(*CollisionCache::of(d).broad_phase)
      .find(m, d, travel, scratch.arena(), candidates);
}

// The separating axis test on the six face normals (Gottschalk, Lin and Manocha 1996). With t the
// offset of the centers, h the half sizes and R_ij = a_i . b_j, the gap along the axis a_i is
//   |t . a_i| - ha_i - sum_j |R_ij| hb_j
bool boxesOverlap(const Model& m, const WorldData& d, GeomPair pair, double margin) {
  using Box = OrientedBox;
  const GeomBoxes& boxes = static_cast<const CollisionCache&>(*workspace(d).collision).boxes;
  const Box a = boxes.place(m, d, pair.first), b = boxes.place(m, d, pair.second);
  const double* axes = &d.geom_xmat[pair.first].rows[0].x;
  Quad cosines[3];  // of the axes of a with those of b
  for (int i : upTo(3)) {
    cosines[i] = abs(b.rows[0] * axes[i] + b.rows[1] * axes[3 + i] + b.rows[2] * axes[6 + i]);
  }
  const Quad offset = b.center - a.center;
  const Quad gaps = greater(
      abs(Box::transposedTimes(a.rows, offset)) - a.half - Box::times(cosines, b.half),
      abs(Box::transposedTimes(b.rows, offset)) - b.half - Box::transposedTimes(cosines, a.half));
  return largest(toVec3(gaps)) <= margin + a.rounding + b.rounding;
}

}  // namespace supple
