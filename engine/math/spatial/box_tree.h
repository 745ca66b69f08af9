// Axis-aligned boxes, and a binary tree of them.
#pragma once

#include <algorithm>
#include <cassert>
#include <numeric>
#include <span>
#include <vector>

#include "engine/math/spatial/vec3.h"

namespace supple {

struct Bounds {
  Vec3d low{INFINITY, INFINITY, INFINITY}, high{-INFINITY, -INFINITY, -INFINITY};

  static Bounds around(const Vec3d& center, const Vec3d& half) {
    return {center - half, center + half};
  }
  Vec3d center() const { return (low + high) * 0.5; }
  Vec3d half() const { return (high - low) * 0.5; }

  void include(const Vec3d& point) { include(Bounds{point, point}); }
  void include(const Bounds& other) { *this = {min(low, other.low), max(high, other.high)}; }
  bool overlaps(const Bounds& other) const {
    return largest(max(low - other.high, other.low - high)) <= 0;
  }
};

inline int longestAxis(const Vec3d& v) { return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2; }

// Nodes are in preorder, so an inner node's first child follows it.
struct TreeNode {
  int item;  // -1 unless it is a leaf
  int second_child;
};

constexpr size_t nodesFor(size_t items) { return 2 * items - 1; }

// Moves the lower half of the items to the front, along the axis on which their centers spread
// most.
template <class CenterOf>
size_t splitAtMedian(std::span<int> items, const CenterOf& center_of) {
  Bounds spread;
  for (int item : items) spread.include(center_of(item));
  const int axis = longestAxis(spread.half());
  const auto half = static_cast<int64_t>(items.size() / 2);
  std::nth_element(items.begin(), items.begin() + half, items.end(),
                   [&](int a, int b) { return center_of(a)[axis] < center_of(b)[axis]; });
  return half;
}

// Makes a tree over `items`. split(some) moves those of the first child to the front, and gives
// their number.
template <class Split>
void buildTreeBy(std::span<int> items, const Split& split, TreeNode* nodes, int root = 0) {
  assert(!items.empty());
  nodes[root] = {items[0], -1};
  if (items.size() == 1) return;
  const size_t count = split(items);
  nodes[root] = {-1, root + 1 + static_cast<int>(nodesFor(count))};
  buildTreeBy(items.first(count), split, nodes, root + 1);
  buildTreeBy(items.subspan(count), split, nodes, nodes[root].second_child);
}

template <class CenterOf>
void buildTree(std::span<int> items, const CenterOf& center_of, TreeNode* nodes) {
  buildTreeBy(
      items, [&](std::span<int> some) { return splitAtMedian(some, center_of); }, nodes);
}

template <class BoundsOf>
void fitTree(std::span<const TreeNode> nodes, const BoundsOf& bounds_of, Bounds* bounds) {
  for (size_t n = nodes.size(); n-- > 0;) {
    if (nodes[n].item >= 0) {
      bounds[n] = bounds_of(nodes[n].item);
    } else {
      bounds[n] = bounds[n + 1];
      bounds[n].include(bounds[nodes[n].second_child]);
    }
  }
}

}  // namespace supple
