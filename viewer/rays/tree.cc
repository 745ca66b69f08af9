#include "viewer/rays/tree.h"

#include "engine/base/range.h"

namespace supple::viewer {
namespace {

struct Bin {
  void add(const Bin& other) {
    bounds.include(other.bounds);
    count += other.count;
  }
  // A ray that enters the parent enters this box with a chance in proportion to its area.
  double cost() const {
    const Vec3d half = bounds.half();
    return (half.x * half.y + half.y * half.z + half.z * half.x) * static_cast<double>(count);
  }

  Bounds bounds;
  size_t count = 0;
};

// By the surface area heuristic, among the planes between some bins (Wald 2007).
size_t splitByArea(std::span<const Bounds> boxes, std::span<int> items) {
  constexpr int kBins = 8;
  if (items.size() == 2) return 1;
  const auto centerOf = [&](int item) { return boxes[item].center(); };
  Bounds spread;
  for (int item : items) spread.include(centerOf(item));
  const int axis = longestAxis(spread.half());
  const double length = spread.high[axis] - spread.low[axis];
  if (length == 0) return items.size() / 2;
  const auto binOf = [&](int item) {
    const double share = (centerOf(item)[axis] - spread.low[axis]) / length;
    return std::min(static_cast<int>(share * kBins), kBins - 1);
  };
  std::array<Bin, kBins> bins;
  for (int item : items) bins[binOf(item)].add({boxes[item], 1});
  std::array<Bin, kBins> from_here_on = bins;
  for (int bin : downFrom(kBins - 1)) from_here_on[bin].add(from_here_on[bin + 1]);

  // Each side gets an eighth at least, which keeps the depth under Node::kDeepest.
  const size_t fewest = std::max<size_t>(items.size() / 8, 1);
  int best = 0;
  double least_cost = INFINITY;
  Bin before;
  for (int bin : run(1, kBins - 1)) {
    before.add(bins[bin - 1]);
    if (std::min(before.count, from_here_on[bin].count) < fewest) continue;
    const double cost = before.cost() + from_here_on[bin].cost();
    if (cost >= least_cost) continue;
    least_cost = cost;
    best = bin;
  }
  if (best == 0) return splitAtMedian(items, centerOf);
  return std::partition(items.begin(), items.end(), [&](int item) { return binOf(item) < best; }) -
         items.begin();
}

// So that rounding lets no ray past a box, each is widened by this share of the tree's coordinates.
constexpr double kWidening = 1e-5;

// Gives the bounds of a node's items.
Bounds fitNode(std::span<const Bounds> boxes, std::span<camera::Node> tree, int index) {
  camera::Node& node = tree[index];
  Bounds box = node.isLeaf() ? boxes[node.item] : fitNode(boxes, tree, index + 1);
  if (!node.isLeaf()) {
    const Bounds second = fitNode(boxes, tree, node.second_child);
    const Vec3d apart = second.center() - box.center();
    const int axis = longestAxis(abs(apart));
    node.item = apart[axis] < 0 ? axis + 3 : axis;
    box.include(second);
  }
  node.center = box.center();
  node.half = box.half();
  return box;
}

}  // namespace

void growTree(std::span<const Bounds> boxes, std::span<int> items,
              std::vector<camera::Node>& tree) {
  tree.clear();
  if (items.empty()) return;
  std::vector<TreeNode> nodes(nodesFor(items.size()));
  buildTreeBy(
      items, [&](std::span<int> some) { return splitByArea(boxes, some); }, nodes.data());
  tree.reserve(nodes.size());
  for (const auto& [item, second_child] : nodes)
    tree.push_back({.second_child = second_child, .item = item});
  refitTree(boxes, tree);
}

void refitTree(std::span<const Bounds> boxes, std::span<camera::Node> tree) {
  if (tree.empty()) return;
  const Bounds all = fitNode(boxes, tree, 0);
  const auto margin = static_cast<float>(kWidening * largest(max(abs(all.low), abs(all.high))));
  for (camera::Node& node : tree) node.half += {margin, margin, margin};
}

}  // namespace supple::viewer
