// Each geom gets an axis-aligned box. A robot has few pairs that pass the filter: they are listed
// once, and all tested. A scene has too many, so its overlaps are found first and filtered after.
#include "engine/collision/broad_phase.h"

#include "engine/base/sorting.h"
#include "engine/collision/box_set.h"
#include "engine/collision/lookahead.h"
#include "engine/collision/pair_filter.h"
#include "engine/data/parallel.h"

namespace supple {
namespace {

constexpr int kMostListedGeoms = 256;
constexpr int kLeastShared = 100;  // geoms that are worth a thread's turn

double reachOf(const Model& m, int geom) {
  return (enabled(m, mjENBL_OVERRIDE) ? 0.5 * m.opt.o_margin : m.geom_margin[geom]) +
         m.geom_gap[geom];
}

// A CoreBox in the world's frame.
struct OrientedBox {
  [[gnu::always_inline]] OrientedBox(const Model& m, const State& d, int geom)
      : center(loadPadded(d.geom_xpos + geom)) {
    for (int i : upTo(3)) rows[i] = loadPadded(d.geom_xmat[geom].rows + i);
    const CoreBox box = coreBox(m, geom);
    half = toQuad(box.half), rounding = box.rounding;
    if (!isZero(box.center)) center += times(rows, toQuad(box.center));
  }

  // A matrix times a vector, whose spare number is zero.
  static Quad times(const Quad (&rows)[3], const Quad& v) {
    return sums(rows[0] * v, rows[1] * v, rows[2] * v, Quad{});
  }
  static Quad transposedTimes(const Quad (&rows)[3], const Quad& v) {
    return rows[0] * v[0] + rows[1] * v[1] + rows[2] * v[2];
  }

  Quad extent() const { return times({abs(rows[0]), abs(rows[1]), abs(rows[2])}, half) + rounding; }

  Quad center, rows[3], half;
  double rounding;
};

class BroadPhase : public Cache {
 public:
  explicit BroadPhase(const Model& m) : filter(m) {
    for (int g : upTo(m.ngeom)) {
      if (!filter.collides(m, g)) continue;
      m.geom_type[g] == mjGEOM_PLANE ? planes_.push_back({g, {}}) : solids_.push_back(g);
    }
    for (Plane& plane : planes_) {
      forEachGroup(plane.geom, 0, [&](BoxSet::Group group) { plane.groups.push_back(group); });
    }
    for (int i : upTo(isListed() ? std::ssize(solids_) : 0)) {
      forEachGroup(solids_[i], i + 1, [&](BoxSet::Group group) { rows_.push_back({i, group}); });
    }
  }

  void find(const Model& m, State& d, const double* travel, Arena& arena,
            ArenaList<GeomPair>& found) {
    const BoxSet boxes = boundSolids(m, d, travel, arena);
    for (const Plane& plane : planes_) {
      const Vec3d normal = d.geom_xmat[plane.geom].column(2);
      boxes.forEachUnder(plane.groups, normal,
                         dot(normal, d.geom_xpos[plane.geom]) + reachOf(m, plane.geom), [&](int i) {
                           found.push({plane.geom, solids_[i]});
                         });
    }
    const std::span<IndexPair> pairs =
        isListed() ? boxes.overlapsAmong(rows_, arena) : sweepAllowed(d, boxes, arena);
    found.resize(found.size() + pairs.size());
    std::ranges::transform(pairs, found.end() - pairs.size(), [&](IndexPair pair) {
      return inTypeOrder(m, solids_[pair.first], solids_[pair.second]);
    });
  }

  const PairFilter filter;

 private:
  struct Plane {
    int geom;
    std::vector<BoxSet::Group> groups;
  };

  bool isListed() const { return solids_.size() <= kMostListedGeoms; }

  // Of the solids from `first` on that a geom may collide with.
  template <class Visit>
  void forEachGroup(int geom, int first, Visit visit) const {
    const int count = static_cast<int>(solids_.size());
    for (int start = first; start < count; start++) {
      if (!filter.allows(geom, solids_[start])) continue;
      unsigned members = 0;
      for (int k : upTo(std::min(BoxSet::kGroup, count - start))) {
        members |= static_cast<unsigned>(filter.allows(geom, solids_[start + k])) << k;
      }
      visit({start, members});
      start += BoxSet::kGroup - 1;
    }
  }

  BoxSet boundSolids(const Model& m, State& d, const double* travel, Arena& arena) const {
    const double grown = skin(m);
    BoxSet boxes(static_cast<int>(solids_.size()), arena);
    forEachRunInParallel(d, std::ssize(solids_), kLeastShared, [&](int first, int count) {
      for (int i : run(first, count)) {
        const int g = solids_[i];
        const OrientedBox box(m, d, g);
        const Quad extent = box.extent(), origin = loadPadded(d.geom_xpos + g);
        const double reach = reachOf(m, g) + grown + (travel ? travel[g] : 0),
                     radius = m.geom_rbound[g];
        boxes.set(i, greater(box.center - extent, origin - radius) - reach,
                  lesser(box.center + extent, origin + radius) + reach);
      }
    });
    return boxes;
  }

  // In order, however the sweep was shared among threads.
  std::span<IndexPair> sweepAllowed(State& d, const BoxSet& boxes, Arena& arena) {
    const BoxSet::Sweep sweep(boxes, arena);
    const Division division(d, sweep.size(), kLeastShared);
    allowed_.resize(division.runs);
    forEachInParallel(d, division.runs, [&](int r) {
      Scratch scratch(d);
      const std::span<IndexPair> pairs = sweep.overlapsFrom(division[r], scratch.arena());
      auto end = pairs.begin();
      for (const auto [a, b] : pairs) {
        *end = {std::min(a, b), std::max(a, b)};
        end += filter.allows(solids_[a], solids_[b]);
      }
      allowed_[r].clear();
      allowed_[r].insert(allowed_[r].end(), pairs.begin(), end);
    });

    std::vector<IndexPair>& all = allowed_[0];
    for (const auto& more : std::span(allowed_).subspan(1)) {
      all.insert(all.end(), more.begin(), more.end());
    }
    auto* spare = arena.array<IndexPair>(all.size());
    const long bins = std::ssize(solids_);
    countingSort<IndexPair>(
        all, spare, bins, [](IndexPair pair) { return pair.second; }, arena);
    countingSort<IndexPair>(
        {spare, all.size()}, all.data(), bins, [](IndexPair pair) { return pair.first; }, arena);
    return all;
  }

  std::vector<std::vector<IndexPair>> allowed_;  // by run of the sweep
  std::vector<int> solids_;
  std::vector<Plane> planes_;
  std::vector<BoxSet::Row> rows_;
};

}  // namespace

void findCandidates(const Model& m, const State& d, Scratch& scratch,
                    ArenaList<GeomPair>& candidates, const double* travel) {
  std::unique_ptr<Cache>& cache = workspace(d).collision;
  if (!cache || !static_cast<BroadPhase&>(*cache).filter.isCurrent(m)) {
    cache = std::make_unique<BroadPhase>(m);
  }
  // A parallel loop only marks the data as being in use by threads.
  static_cast<BroadPhase&>(*cache).find(m, const_cast<State&>(d), travel, scratch.arena(),
                                        candidates);
}

bool boxesMeet(const Model& m, const State& d, GeomPair pair, double margin) {
  using Box = OrientedBox;
  const Box a(m, d, pair.first), b(m, d, pair.second);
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
