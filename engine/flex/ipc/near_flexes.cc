// Two meshes that are apart can meet only where a vertex meets a triangle, or an edge an edge. Such
// a pair is left out only if it shares a vertex, so not even neighbors can fold through each other.
#include "engine/collision/flex/element_tree.h"
#include "engine/data/ipc.h"
#include "engine/flex/ipc/advancement.h"
#include "engine/math/scalar/point_quad.h"

namespace supple::ipc {
namespace {

// A vertex and a triangle, or two edges.
template <int kFirst>
struct FeaturePair {
  static constexpr int kSecond = 4 - kFirst;

  FeaturePair(const StepPath& path, const int* first, const int* second) {
    for (int i = 0; i < 4; i++) {
      vertices[i] = i < kFirst ? first[i] : second[i - kFirst];
      starts[i] = path.starts[vertices[i]];
      ends[i] = path.ends[vertices[i]];
    }
  }

  void measure(double time) {
    for (int i = 0; i < 4; i++) corners[i] = starts[i] + (ends[i] - starts[i]) * time;
    measureCorners();
  }

  void measureCorners() {
    if constexpr (kFirst == 1) {
      weights = {Weights{1, 0, 0}, nearestOnTriangle(corners + 1, corners[0])};
    } else {
      weights = nearestOfSegments(corners, corners + 2);
    }
    const Vec3d offset =
        blend(corners + kFirst, kSecond, weights[1]) - blend(corners, kFirst, weights[0]);
    distance = norm(offset);
    if (distance > 0) normal = offset / distance;
  }

  Heights heights() const {
    Heights found;
    for (int i = 0; i < kFirst; i++) {
      for (int j = kFirst; j < 4; j++)
        found.add(dot(normal, corners[j] - corners[i]), dot(normal, ends[j] - ends[i]));
    }
    return found;
  }

  double distanceAtRest(const Skin& skin) const {
    FeaturePair resting = *this;
    for (int i = 0; i < 4; i++) resting.corners[i] = skin.restOf(vertices[i]);
    resting.measureCorners();
    return resting.distance;
  }

  int vertices[4];
  Vec3d starts[4], ends[4], corners[4];
  std::array<Weights, 2> weights;
  Vec3d normal{0, 0, 1};
  double distance;
};

// Most pairs are neighbors in a mesh, which the line of their centers separates.
template <int kFirst>
bool staysApart(const StepPath& path, const int* first, const int* second, double distance) {
  // The offsets of the corners of the second from those of the first.
  const auto offsetsIn = [&](const Vec3d* x) {
    const auto offset = [&](int i, int j) {
      return loadPadded(x + second[j]) - loadPadded(x + first[i]);
    };
    if constexpr (kFirst == 1)
      return std::array{offset(0, 0), offset(0, 1), offset(0, 2), offset(0, 2)};
    return std::array{offset(0, 0), offset(0, 1), offset(1, 0), offset(1, 1)};
  };
  const auto [a, b, c, d] = offsetsIn(path.starts);
  const auto [e, f, g, h] = offsetsIn(path.ends);
  const Quad axis = (a + b + c + (kFirst == 1 ? Quad{} : d)) * Quad{1, 1, 1, 0};
  const double least = -largest(-lesser(sums(a * axis, b * axis, c * axis, d * axis),
                                        sums(e * axis, f * axis, g * axis, h * axis)));
  return least > 0 && square(least) > square(distance) * sum(axis * axis);
}

class FlexSearch {
 public:
  FlexSearch(const Model& m, const WorldData& d, const StepPath& path, const Search& search,
             Arena& arena, ArenaList<NearPoint>& found)
      : m_(m),
        d_(d),
        path_(path),
        search_(search),
        arena_(arena),
        found_(found),
        trees_(arena.filled<Trees>(m.nflex)),
        pairs_(arena, 1024),
        drift_(meanMove()) {}

  void between(const Skin& first, const Skin& second) {
    standoff_ = standoffOf(m_, first.flex, -1, second.flex);
    bond_range_ = search_.with_bonds ? bondRangeOf(m_, first.flex, -1, second.flex) : 0;
    pairUp<2>(first, first.edges, second, second.edges);
    pairUp<1>(first, first.vertices, second, second.triangles);
    if (&first != &second) pairUp<1>(second, second.vertices, first, first.triangles);
  }

 private:
  using Trees = std::array<const ElementTree*, 3>;  // by the size of the features

  // A motion that all share brings nothing together, and would only lengthen the boxes.
  Vec3d meanMove() const {
    Vec3d total{};
    int count = 0;
    for (int f : upTo(m_.nflex)) {
      if (!usesIpc(m_, f)) continue;
      for (int v : run(m_.flex_vertadr[f], m_.flex_vertnum[f]))
        total += path_.ends[v] - path_.starts[v];
      count += m_.flex_vertnum[f];
    }
    return total / count;
  }

  const ElementTree& treeOf(const Skin& skin, const Features& features) {
    const ElementTree*& tree = trees_[skin.flex][features.size - 1];
    if (tree) return *tree;
    auto* boxes = arena_.filled<Bounds>(features.count());
    for (int i : upTo(features.count())) {
      for (int vertex : features.cornersOf(i)) {
        boxes[i].include(path_.starts[vertex]);
        boxes[i].include(path_.ends[vertex] - drift_);
      }
    }
    tree = new (arena_.array<ElementTree>(1))
        ElementTree(boxes, features.corners.data(), features.size, features.order, arena_);
    return *tree;
  }

  template <int kFirst>
  void pairUp(const Skin& first, const Features& of_first, const Skin& second,
              const Features& of_second) {
    if (of_second.count() == 0) return;
    const double bond_reach = kFirst == 1 && bond_range_ > 0 ? standoff_ + bond_range_ : 0;
    const double widest = max(search_.reach(standoff_), bond_reach);
    pairs_.resize(0);
    treeOf(first, of_first).findPairs(treeOf(second, of_second), widest, pairs_);
    for (const auto [a, b] : pairs_) {
      const int* own = of_first.corners.data() + int64_t{kFirst} * a;
      const int* other = of_second.corners.data() + int64_t{4 - kFirst} * b;
      if (staysApart<kFirst>(path_, own, other, widest)) continue;
      FeaturePair<kFirst> pair(path_, own, other);
      const double least_reach = bond_reach > 0 && isBonded(d_, *own) ? bond_reach : 0;
      const auto approach = approachOf(pair, &first == &second ? &first : nullptr, least_reach);
      if (!approach) continue;
      const SkinPoint on_first(first, of_first, a, pair.weights[0]);
      const SkinPoint on_second(second, of_second, b, pair.weights[1]);
      const Vec3d from = on_first.among(path_.starts), to = on_second.among(path_.starts);
      found_.push({*approach,
                   -1,
                   {on_first, on_second},
                   {from, to},
                   pair.normal,
                   (on_second.among(path_.ends) - to) - (on_first.among(path_.ends) - from),
                   dot(pair.normal, to - from) - approach->standoff});
    }
  }

  // `shared` is their skin, if they have the same.
  template <class Pair>
  std::optional<Approach> approachOf(Pair& pair, const Skin* shared, double least_reach) const {
    // Of two features that touch, nothing tells which side either belongs on.
    constexpr double kTouching = 1e-9;  // m
    // Neighbors in a mesh that is finer than it is thick must not push each other at rest.
    constexpr double kShareOfRest = 0.5;
    pair.measure(0);
    if (!(pair.distance > kTouching)) return {};
    const Heights heights = pair.heights();
    const double widest = max(search_.reach(standoff_), least_reach);
    if (min(heights.least_present, heights.least_last) > widest) return {};

    double standoff = standoff_;
    if (shared) standoff = min(standoff, kShareOfRest * pair.distanceAtRest(*shared));
    if (!(standoff > kTouching)) return {};
    if (standoff < standoff_) return follow(pair, search_, standoff, search_.near * standoff);
    return follow(pair, search_, standoff, max(search_.reach(standoff), least_reach));
  }

  const Model& m_;
  const WorldData& d_;
  const StepPath& path_;
  const Search& search_;
  Arena& arena_;
  ArenaList<NearPoint>& found_;
  Trees* const trees_;  // of each flex, built when they are first needed
  ArenaList<ElementTree::ElementPair> pairs_;
  const Vec3d drift_;
  double standoff_ = 0, bond_range_ = 0;  // of the present two flexes
};

bool collide(const Model& m, int a, int b) {
  if (!usesIpc(m, a) || !usesIpc(m, b)) return false;
  if (!(m.flex_contype[a] & m.flex_conaffinity[b]) && !(m.flex_contype[b] & m.flex_conaffinity[a]))
    return false;
  if (a == b) return m.flex_selfcollide[a] != mjFLEXSELF_NONE && !m.flex_rigid[a];
  const auto weldOf = [&](int flex) { return m.body_weldid[FlexMesh(m, flex).bodies[0]]; };
  return !(m.flex_rigid[a] && m.flex_rigid[b] && weldOf(a) == weldOf(b));
}

}  // namespace

void findNearFlexes(const Model& m, const WorldData& d, const StepPath& path, const Search& search,
                    Arena& arena, ArenaList<NearPoint>& found) {
  FlexSearch flexes(m, d, path, search, arena, found);
  for (int b : upTo(m.nflex)) {
    for (int a : upTo(b + 1)) {
      if (collide(m, a, b)) flexes.between(Skin::of(m, d, a), Skin::of(m, d, b));
    }
  }
}

}  // namespace supple::ipc
