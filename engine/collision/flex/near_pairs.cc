#include "engine/collision/flex/near_pairs.h"

#include "engine/collision/flex/element.h"
#include "engine/data/parallel.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {

// How much farther than needed a search looks.
double NearPairs::skinOf(const WorldData& d, const FlexMesh& mesh) {
  // In edges. In a regular sheet, elements that share no vertex are 0.7 of an edge apart.
  constexpr double kSkin = 0.4;
  constexpr int kSamples = 16;
  double total = 0;
  for (int64_t i : upTo(kSamples)) {
    const int* corners = mesh.cornersOf(i * mesh.element_count / kSamples);
    total += norm(mesh.vertices(d)[corners[1]] - mesh.vertices(d)[corners[0]]);
  }
  return kSkin * total / kSamples;
}

double NearPairs::drift(const Model& m, const WorldData& d, const FlexMesh& first,
                        const FlexMesh& second) const {
  if (!(covered_ > 0)) return 0;
  Quad low[2], high[2];
  const int sides = first.id == second.id ? 1 : 2;
  for (int side : upTo(sides)) {
    const FlexMesh& mesh = side ? second : first;
    const Vec3d *now = mesh.vertices(d), *then = anchors_[side].data();
    Quad least = Quad{} + INFINITY, most = -least;
    for (int v : upTo(m.flex_vertnum[mesh.id])) {
      const Quad moved = loadPadded(now + v) - loadPadded(then + v);
      least = lesser(least, moved);
      most = greater(most, moved);
    }
    low[side] = least;
    high[side] = most;
  }
  return norm(toVec3(greater(high[0] - low[sides - 1], high[sides - 1] - low[0])));
}

// The wider search costs more, which a list that soon expires does not repay.
bool NearPairs::isWorthCaching() {
  constexpr int kShortLife = 3, kPause = 16;  // in steps
  if (covered_ > 0 && age_ < kShortLife) steps_without_ = kPause;
  covered_ = 0;
  steps_without_ = std::max(steps_without_ - 1, 0);
  return steps_without_ == 0;
}

void NearPairs::rebuild(const Model& m, WorldData& d, const FlexMesh& first, const FlexMesh& second,
                        double covered, std::span<const ElementTree::ElementPair> candidates) {
  pairs_.resize(candidates.size());
  constexpr int kLeastRun = 128;  // pairs that are worth a thread's turn
  forEachRunInParallel(d, std::ssize(candidates), kLeastRun, [&](int start, int count) {
    for (int i : run(start, count)) {
      const auto [a, b] = candidates[i];
      pairs_[i] = {candidates[i], gapBetween({m, d, first, a}, {m, d, second, b}, covered)};
    }
  });
  std::erase_if(pairs_, [&](const Pair& pair) { return !(pair.gap <= covered); });

  bool finite = true;
  const int sides = first.id == second.id ? 1 : 2;
  for (int side : upTo(sides)) {
    const FlexMesh& mesh = side ? second : first;
    const std::span vertices(mesh.vertices(d), m.flex_vertnum[mesh.id]);
    anchors_[side].assign(vertices.begin(), vertices.end());
    anchors_[side].emplace_back();  // for loadPadded
    for (const Vec3d& vertex : vertices) finite &= squaredNorm(vertex) < square(mjMAXVAL);
  }
  covered_ = finite ? covered - kRounding : 0;
  age_ = 0;
}

}  // namespace supple
