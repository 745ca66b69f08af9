#include "engine/collision/flex/element_tree.h"

#include <bit>
#include <cassert>
#include <limits>

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace supple {
namespace {

double extentOf(const Bounds& box) { return largest(max(abs(box.low), abs(box.high))); }

// One bit for each true lane of a comparison.
template <class Mask>
unsigned bitsOf(const Mask& mask) {
#ifdef __AVX__
  return _mm256_movemask_ps(reinterpret_cast<__m256>(mask));
#else
  unsigned bits = 0;
  for (int lane = 0; lane < 8; lane++) bits |= mask[lane] & 1 << lane;
  return bits;
#endif
}

template <class Lanes, class Choose>
float reduce(Lanes x, Choose choose) {
  x = choose(x, __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3));
  x = choose(x, __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5));
  return choose(x, __builtin_shufflevector(x, x, 1, 0, 3, 2, 5, 4, 7, 6))[0];
}

}  // namespace

void sortSpatially(std::span<int> items, const std::vector<Vec3d>& centers) {
  if (items.size() < 2) return;
  Bounds spread;
  for (int item : items) spread.include(centers[item]);
  const int axis = longestAxis(spread.half());
  const size_t split = std::bit_floor(items.size() - 1);
  std::ranges::nth_element(items, items.begin() + static_cast<int64_t>(split), {},
                           [&](int item) { return std::pair(centers[item][axis], item); });
  sortSpatially(items.first(split), centers);
  sortSpatially(items.subspan(split), centers);
}

std::vector<int> spatialOrder(const Model& m, const FlexMesh& mesh) {
  std::vector<Vec3d> centers(mesh.element_count);
  std::vector<int> order;
  for (int e : mesh.elements()) {
    if (mesh.dim == 3 &&
        m.flex_elemlayer[m.flex_elemadr[mesh.id] + e] >= m.flex_activelayers[mesh.id]) {
      continue;
    }
    order.push_back(e);
    for (int vertex : std::span(mesh.cornersOf(e), mesh.dim + 1)) {
      centers[e] += scale(m.flex_vert0[m.flex_vertadr[mesh.id] + vertex], m.flex_size[mesh.id]);
    }
  }
  sortSpatially(order, centers);
  return order;
}

ElementTree::Box ElementTree::Node::box(int lane, float margin) const {
  return {{low[0][lane] - margin, low[1][lane] - margin, low[2][lane] - margin},
          {high[0][lane] + margin, high[1][lane] + margin, high[2][lane] + margin}};
}

ElementTree::Ints ElementTree::Node::overlapping(const Box& box) const {
  const auto along = [&](int a) { return (low[a] <= box.high[a]) & (high[a] >= box.low[a]); };
  return along(0) & along(1) & along(2);
}

template <class BoxOf, class BodyOf>
void ElementTree::build(BoxOf box_of, BodyOf body_of, double extent, Arena& arena) {
  leaf_count_ = std::max(static_cast<int>(order_.size()) + kWidth - 1, kWidth) / kWidth;
  bodies_ = arena.array<Bodies>(leaf_count_);
  const auto makeLevel = [&](int count) {
    Node* nodes = arena.array<Node>(count);
    for (int a : upTo(3)) {
      nodes[count - 1].low[a] = Floats{} + INFINITY;
      nodes[count - 1].high[a] = Floats{} - INFINITY;
    }
    return nodes;
  };
  const double rounding = 4 * std::numeric_limits<float>::epsilon() * extent;
  Node* leaves = levels_[0] = makeLevel(leaf_count_);
  bodies_[leaf_count_ - 1] = {};
  for (unsigned i = 0; i < order_.size(); i++) {
    const Bounds box = box_of(order_[i]);
    for (int a = 0; a < 3; a++) {
      leaves[i / kWidth].low[a][i % kWidth] = static_cast<float>(box.low[a] - rounding);
      leaves[i / kWidth].high[a][i % kWidth] = static_cast<float>(box.high[a] + rounding);
    }
    for (int k : upTo(corner_count_))
      bodies_[i / kWidth].corners[k][i % kWidth] = body_of(order_[i], k);
  }

  // There is always a level above the leaves, which holds their boxes.
  int count = leaf_count_;
  do {
    assert(top_ + 1 < kMostLevels);
    const Node* children = levels_[top_++];
    Node* parents = levels_[top_] = makeLevel((count + kWidth - 1) / kWidth);
    for (int i : upTo(count)) {
      for (int a = 0; a < 3; a++) {
        parents[i / kWidth].low[a][i % kWidth] =
            reduce(children[i].low[a], [](Floats x, Floats y) { return x < y ? x : y; });
        parents[i / kWidth].high[a][i % kWidth] =
            reduce(children[i].high[a], [](Floats x, Floats y) { return x > y ? x : y; });
      }
    }
    count = (count + kWidth - 1) / kWidth;
  } while (count > 1);
}

ElementTree::ElementTree(const Model& m, const WorldData& d, const FlexMesh& mesh,
                         std::span<const int> order, const Bounds& bounds, Arena& arena)
    : order_(order), corner_count_(mesh.is_interpolated ? 0 : mesh.dim + 1) {
  const auto* boxes = d.flexelem_aabb + m.flex_elemadr[mesh.id];
  const auto boxOf = [&](int e) {
    return Bounds::around(Vec3d::load(boxes[e].data()), Vec3d::load(boxes[e].data() + 3));
  };
  const auto bodyOf = [&](int e, int k) { return mesh.bodies[mesh.cornersOf(e)[k]]; };
  build(boxOf, bodyOf, extentOf(bounds), arena);
}

ElementTree::ElementTree(const Bounds* boxes, const int* corners, int size,
                         std::span<const int> order, Arena& arena)
    : order_(order), corner_count_(size) {
  Bounds all;
  for (int i : order) all.include(boxes[i]);
  build([&](int i) { return boxes[i]; }, [&](int64_t i, int k) { return corners[i * size + k]; },
        extentOf(all), arena);
}

template <class Visit>
void ElementTree::descend(int level, int node, const Box& box, int first_leaf, Visit visit) const {
  forEachBit(bitsOf(levels_[level][node].overlapping(box)), [&](int lane) {
    const int child = node * kWidth + lane;
    const int shift = 3 * (level - 1);
    if (child < first_leaf >> shift || child > (leaf_count_ - 1) >> shift) return;
    if (level == 1) {
      visit(child);
    } else {
      descend(level - 1, child, box, first_leaf, visit);
    }
  });
}

void ElementTree::findIn(const Bounds& bounds, ArenaList<int>& elements) const {
  Box box;
  for (int a : upTo(3)) {
    box.low[a] = static_cast<float>(max(bounds.low[a], -std::numeric_limits<float>::max()));
    box.high[a] = static_cast<float>(min(bounds.high[a], std::numeric_limits<float>::max()));
  }
  descend(top_, 0, box, 0, [&](int leaf) {
    forEachBit(bitsOf(levels_[0][leaf].overlapping(box)),
               [&](int lane) { elements.push(order_[leaf * kWidth + lane]); });
  });
}

void ElementTree::findPairs(const ElementTree& other, double margin,
                            ArenaList<ElementPair>& pairs) const {
  const auto reach = static_cast<float>(margin);
  const bool same = &other == this;
  for (int leaf : upTo(leaf_count_)) {
    const Node& own = levels_[0][leaf];
    const auto pairWith = [&](int other_leaf) {
      const Box around = other.levels_[1][other_leaf / kWidth].box(other_leaf % kWidth, reach);
      const int filled = std::min<int>(kWidth, static_cast<int>(order_.size()) - leaf * kWidth);
      forEachBit(bitsOf(own.overlapping(around)) & ((1 << filled) - 1), [&](int lane) {
        Ints near = other.levels_[0][other_leaf].overlapping(own.box(lane, reach));
        for (int k : upTo(other.corner_count_)) {
          const Ints& theirs = other.bodies_[other_leaf].corners[k];
          for (int j : upTo(corner_count_)) near &= theirs != bodies_[leaf].corners[j][lane];
        }
        const unsigned later = same && other_leaf == leaf ? ~1U << lane : ~0U;
        forEachBit(bitsOf(near) & later, [&](int other_lane) {
          const size_t index = other_leaf * kWidth + other_lane;
          if (index < other.order_.size())
            pairs.push({order_[leaf * kWidth + lane], other.order_[index]});
        });
      });
    };
    other.descend(other.top_, 0, levels_[1][leaf / kWidth].box(leaf % kWidth, reach),
                  same ? leaf : 0, pairWith);
  }
}

}  // namespace supple
