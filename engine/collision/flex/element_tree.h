// The boxes of a flex's elements, in a tree with eight children to a node, tested eight at once.
#pragma once

#include "engine/data/flex_mesh.h"
#include "engine/data/workspace.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {

// Orders items so that each aligned run of 2^k is compact.
void sortSpatially(std::span<int> items, const std::vector<Vec3d>& centers);
// The elements that collide, in that order at rest.
std::vector<int> spatialOrder(const Model& m, const FlexMesh& mesh);

class ElementTree {
 public:
  using ElementPair = std::array<int, 2>;

  // `bounds` holds the whole flex.
  ElementTree(const Model& m, const WorldData& d, const FlexMesh& mesh, std::span<const int> order,
              const Bounds& bounds, Arena& arena);
  // Of any simplices, with `size` corners each. Corners then take the place of bodies.
  ElementTree(const Bounds* boxes, const int* corners, int size, std::span<const int> order,
              Arena& arena);

  // Appends the elements whose boxes overlap a box.
  void findIn(const Bounds& box, ArenaList<int>& elements) const;

  // Appends the pairs whose boxes come within `margin` and that share no body. `other` may be this.
  void findPairs(const ElementTree& other, double margin, ArenaList<ElementPair>& pairs) const;

 private:
  static constexpr int kWidth = 8, kMostLevels = 11;
  using Floats [[gnu::vector_size(4 * kWidth)]] = float;
  using Ints [[gnu::vector_size(4 * kWidth)]] = int;

  struct Box {
    float low[3], high[3];
  };
  struct Node {
    Floats low[3], high[3];

    Box box(int lane, float margin) const;
    Ints overlapping(const Box& box) const;
  };
  // Of the corners of a leaf's elements.
  struct Bodies {
    Ints corners[4];
  };

  // box_of(element) gives its Bounds, and body_of(element, corner) a body. No coordinate is greater
  // than `extent`.
  template <class BoxOf, class BodyOf>
  void build(BoxOf box_of, BodyOf body_of, double extent, Arena& arena);

  // Calls visit(leaf) for the leaves from `first_leaf` on that overlap a box.
  template <class Visit>
  void descend(int level, int node, const Box& box, int first_leaf, Visit visit) const;

  std::span<const int> order_;
  int corner_count_;  // 0 if the vertices have no bodies
  int leaf_count_ = 0, top_ = 0;
  Node* levels_[kMostLevels]{};
  Bodies* bodies_ = nullptr;
};

}  // namespace supple
