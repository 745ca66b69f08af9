// The pairs of elements, of two flexes or of one, that were near when they were last searched for
// (Verlet 1967). Until the vertices have moved far enough to close the other gaps, no other pair
// can touch. The pairs keep the order of a fresh search, so results do not depend on the history.
#pragma once

#include <vector>

#include "engine/collision/flex/element_tree.h"

namespace supple {

class NearPairs {
 public:
  // A first guess of the memory, for two flexes.
  void reserve(const Model& m, int first, int second) {
    constexpr size_t kPairsPerElement = 64;
    pairs_.reserve(kPairsPerElement * std::min(m.flex_elemnum[first], m.flex_elemnum[second]));
    anchors_[0].reserve(m.flex_vertnum[first] + 1);
    anchors_[1].reserve(m.flex_vertnum[second] + 1);
  }

  // Appends the pairs that may be within `margin`. search(margin, list) appends those whose boxes
  // are.
  template <class Search>
  void find(const Model& m, WorldData& d, const FlexMesh& first, const FlexMesh& second,
            double margin, Search search, ArenaList<ElementTree::ElementPair>& found) {
    const double reach = m.flex_radius[first.id] + m.flex_radius[second.id] + max(margin, 0);
    double closing = drift(m, d, first, second);
    age_++;
    if (!(reach + closing < covered_)) {
      if (!isWorthCaching()) return search(margin, found);
      const double skin = skinOf(d, first);
      search(max(margin, 0) + skin, found);
      rebuild(m, d, first, second, reach + skin, found);
      found.resize(0);
      closing = 0;
    }
    for (const Pair& pair : pairs_) {
      if (pair.gap <= reach + closing + kRounding) found.push(pair.elements);
    }
  }

 private:
  static constexpr double kRounding = 1e-9;  // m, more than the error of a gap

  struct Pair {
    ElementTree::ElementPair elements;
    double gap;  // at most the distance of their cores
  };

  static double skinOf(const WorldData& d, const FlexMesh& mesh);
  // At least how far any point of one has moved against any of the other.
  double drift(const Model& m, const WorldData& d, const FlexMesh& first,
               const FlexMesh& second) const;
  bool isWorthCaching();
  void rebuild(const Model& m, WorldData& d, const FlexMesh& first, const FlexMesh& second,
               double covered, std::span<const ElementTree::ElementPair> candidates);

  std::vector<Vec3d> anchors_[2];  // the vertices, as they were
  std::vector<Pair> pairs_;
  double covered_ = 0;  // the cores of all other pairs were farther apart
  int age_ = 0, steps_without_ = 0;
};

}  // namespace supple
