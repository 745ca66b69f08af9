// A robot has few pairs that pass the filter: they are listed once, and their spheres are tested in
// one sweep without branches. A scene has too many. There, bodies are sorted along an axis to find
// overlapping boxes (the broad phase), and each two bodies' trees of geoms are descended together
// (the mid phase).
#include "engine/collision/broad_phase.h"

#include "engine/collision/pair_filter.h"
#include "engine/data/sleep.h"
#include "engine/math/box_tree.h"

namespace supple {
namespace {

constexpr size_t kMostListedGeoms = 256, kMostListedPairs = 2000;

double reachOf(const Model& m, int geom) {
  return (enabled(m, mjENBL_OVERRIDE) ? 0.5 * m.opt.o_margin : m.geom_margin[geom]) +
         m.geom_gap[geom];
}

Vec3d boxCenter(const Model& m, const State& d, int geom) {
  return d.geom_xpos[geom] + d.geom_xmat[geom] * Vec3d::load(m.geom_aabb[geom].data());
}

// Users resize primitives between steps, so their boxes come from geom_size.
Vec3d boxHalf(const Model& m, int geom) {
  const Vec3d& size = m.geom_size[geom];
  switch (m.geom_type[geom]) {
    case mjGEOM_SPHERE: return {size.x, size.x, size.x};
    case mjGEOM_CAPSULE: return {size.x, size.x, size.x + size.y};
    case mjGEOM_CYLINDER: return {size.x, size.x, size.y};
    case mjGEOM_ELLIPSOID:
    case mjGEOM_BOX: return size;
    default: return Vec3d::load(m.geom_aabb[geom].data() + 3);
  }
}

class BroadPhase : public Cache {
 public:
  explicit BroadPhase(const Model& m) : filter(m) {
    for (int g : upTo(m.ngeom)) {
      if (filter.collides(m, g)) (m.geom_type[g] == mjGEOM_PLANE ? planes_ : solids_).push_back(g);
    }
    if (!listPairs(m)) buildTrees(m);
  }

  void find(const Model& m, const State& d, Scratch& scratch, ArenaList<GeomPair>& found) const {
    for (const GeomPair& pair : plane_pairs_) {
      if (spheresMeet(m, d, pair, reachOf(m, pair.first) + reachOf(m, pair.second)))
        found.push(pair);
    }
    if (roots_.empty()) return sweepList(m, d, scratch, found);
    const size_t start = found.size();
    sweepBodies(m, d, scratch, found);
    std::sort(found.begin() + start, found.end());
  }

  const PairFilter filter;

 private:
  bool allows(const Model& m, int a, int b) const {
    return filter.allowsBodies(m, m.geom_bodyid[a], m.geom_bodyid[b]) &&
           filter.allowsGeoms(m, a, b);
  }

  bool listPairs(const Model& m) {
    for (int plane : planes_) {
      for (int g : solids_) {
        if (allows(m, plane, g)) plane_pairs_.push_back({plane, g});
      }
    }
    if (solids_.size() > kMostListedGeoms) return false;
    for (size_t i = 0; i < solids_.size(); i++) {
      for (int other : std::span(solids_).subspan(i + 1)) {
        if (allows(m, solids_[i], other)) pairs_.push_back(inTypeOrder(m, solids_[i], other));
      }
    }
    return pairs_.size() <= kMostListedPairs;
  }

  void buildTrees(const Model& m) {
    pairs_.clear();
    std::vector<int> geoms = solids_;
    for (auto start = geoms.begin(); start != geoms.end();) {
      const int body = m.geom_bodyid[*start];
      const auto end =
          std::find_if(start, geoms.end(), [&](int g) { return m.geom_bodyid[g] != body; });
      roots_.push_back({body, static_cast<int>(nodes_.size())});
      buildTree(
          {start, end}, [&](int g) { return m.geom_pos[g]; }, nodes_);
      start = end;
    }
  }

  void sweepList(const Model& m, const State& d, Scratch& scratch,
                 ArenaList<GeomPair>& found) const {
    auto* radius = scratch.array<double>(m.ngeom);
    for (int g : solids_) radius[g] = m.geom_rbound[g] + reachOf(m, g);
    size_t count = found.size();
    found.reserve(count + pairs_.size() + 1);
    GeomPair* out = found.begin();
    const Vec3d* center = d.geom_xpos;
    for (const GeomPair pair : pairs_) {
      out[count] = pair;
      count += squaredNorm(center[pair.first] - center[pair.second]) <=
               square(radius[pair.first] + radius[pair.second]);
    }
    found.resize(count);
  }

  void sweepBodies(const Model& m, const State& d, Scratch& scratch,
                   ArenaList<GeomPair>& found) const {
    auto* bounds = scratch.array<Bounds>(nodes_.size());
    fitTree(
        nodes_,
        [&](int g) {
          const double reach = reachOf(m, g), radius = m.geom_rbound[g] + reach;
          const Bounds box = Bounds::around(
              boxCenter(m, d, g), abs(d.geom_xmat[g]) * boxHalf(m, g) + Vec3d{reach, reach, reach});
          const Bounds ball = Bounds::around(d.geom_xpos[g], {radius, radius, radius});
          return Bounds{max(box.low, ball.low), min(box.high, ball.high)};
        },
        bounds);

    struct Entry {
      Bounds bounds;
      Root root;
    };
    auto* entries = scratch.array<Entry>(roots_.size());
    Entry* end = entries;
    Vec3d sum{}, squares{};
    for (const Root& root : roots_) {
      const Vec3d center = bounds[root.node].center();
      if (!std::isfinite(center.x + center.y + center.z)) continue;
      *end++ = {bounds[root.node], root};
      sum += center;
      squares += scale(center, center);
    }
    const int axis = longestAxis(squares * static_cast<double>(end - entries) - scale(sum, sum));
    std::sort(entries, end, [&](const Entry& a, const Entry& b) {
      return a.bounds.low[axis] < b.bounds.low[axis];
    });

    for (const Entry* a = entries; a != end; a++) {
      for (const Entry* b = a + 1; b != end && b->bounds.low[axis] <= a->bounds.high[axis]; b++) {
        if (a->bounds.overlaps(b->bounds) && !pairAsleep(d, a->root.body, b->root.body) &&
            filter.allowsBodies(m, a->root.body, b->root.body)) {
          descend(m, bounds, a->root.node, b->root.node, found);
        }
      }
    }
  }

  void descend(const Model& m, const Bounds* bounds, int a, int b,
               ArenaList<GeomPair>& found) const {
    const int geom_a = nodes_[a].item, geom_b = nodes_[b].item;
    if (geom_a >= 0 && geom_b >= 0) {
      if (!filter.allowsGeoms(m, geom_a, geom_b)) return;
      return found.push(inTypeOrder(m, std::min(geom_a, geom_b), std::max(geom_a, geom_b)));
    }
    if (geom_a >= 0 || (geom_b < 0 && largest(bounds[b].half()) > largest(bounds[a].half()))) {
      std::swap(a, b);
    }
    for (int child : {a + 1, nodes_[a].second_child}) {
      if (bounds[child].overlaps(bounds[b])) descend(m, bounds, child, b, found);
    }
  }

  struct Root {
    int body, node;
  };

  std::vector<int> planes_, solids_;
  std::vector<GeomPair> plane_pairs_, pairs_;
  std::vector<TreeNode> nodes_;
  std::vector<Root> roots_;
};

}  // namespace

void findCandidates(const Model& m, const State& d, Scratch& scratch,
                    ArenaList<GeomPair>& candidates) {
  std::unique_ptr<Cache>& cache = workspace(d).collision;
  if (!cache || !static_cast<BroadPhase&>(*cache).filter.isCurrent(m)) {
    cache = std::make_unique<BroadPhase>(m);
  }
  static_cast<BroadPhase&>(*cache).find(m, d, scratch, candidates);
}

bool boxesMeet(const Model& m, const State& d, GeomPair pair, double margin) {
  const Mat3d &axes1 = d.geom_xmat[pair.first], &axes2 = d.geom_xmat[pair.second];
  const Vec3d offset = boxCenter(m, d, pair.second) - boxCenter(m, d, pair.first);
  const Vec3d half1 = boxHalf(m, pair.first), half2 = boxHalf(m, pair.second);
  const Mat3d extents = abs(axes1.transposed() * axes2);
  return largest(max(abs(axes1.toLocal(offset)) - half1 - extents * half2,
                     abs(axes2.toLocal(offset)) - half2 - extents.toLocal(half1))) <= margin;
}

}  // namespace supple
