// The islands of a pack of worlds, in rounds. A round takes at most one island of each lane, and
// costs as much as its hardest. So the islands that have much in common share a round: those of
// one tree, such as the cube that each hand holds with other fingers.
#pragma once

#include <numeric>

#include "engine/constraint/sinks/packed_rows.h"

namespace supple {

template <class T>
class PackIslands {
 public:
  using Mask = MaskOf<T>;

  PackIslands(const Model& m, const PackedRows<T>& rows)
      : rows_(rows), trees_(m.ntree), order_(m.ntree) {}

  // Once the rows are made. `chosen` has for each tree the lanes in which to take its island, or is
  // null for all.
  void begin(const Mask* chosen) {
    bool any_joined = false;
    for (int t : upTo(std::ssize(trees_)))
      trees_[t] = {chosen ? chosen[t] : everywhere<T>(true), everywhere<T>(false), 0};
    for (int t : upTo(std::ssize(trees_))) {
      forEachBit((rows_.islandOf(t) != t).bits(), [&](int i) {
        trees_[t].joined |= 1U << i;
        trees_[static_cast<int>(lane(rows_.islandOf(t), i))].joined |= 1U << i;
        any_joined = true;
      });
    }
    std::iota(order_.begin(), order_.end(), 0);
    if (any_joined) {
      std::ranges::sort(order_, {},
                        [&](int t) { return std::pair(-std::popcount(trees_[t].joined), t); });
    }
    taken_ = 0;
    first_ = 0;
    last_ = -1;
  }

  // Goes on to the next round, if there is one.
  bool next() {
    for (int t : trees()) trees_[t].member = everywhere<T>(false);
    while (taken_ < order_.size() && !any(trees_[order_[taken_]].waiting)) taken_++;
    if (taken_ == order_.size()) return false;
    const int shared = first_ = last_ = order_[taken_];
    lanes_ = trees_[shared].waiting;
    const Counter<1> others = trees_[shared].joined ? upTo(std::ssize(trees_)) : run(shared, 1);
    for (int t : others) {
      Tree& tree = trees_[t];
      tree.member = lanes_ && !(rows_.islandOf(t) != rows_.islandOf(shared));
      if (!any(tree.member)) continue;
      tree.waiting = tree.waiting && !tree.member;
      first_ = std::min(first_, t);
      last_ = std::max(last_, t);
    }
    return true;
  }

  // Of the present round. A tree between the first and the last may be in no lane's island.
  Mask lanes() const { return lanes_; }
  int firstTree() const { return first_; }
  int lastTree() const { return last_; }
  Counter<1> trees() const { return {first_, last_ + 1}; }
  Mask has(int tree) const { return trees_[tree].member; }

 private:
  struct Tree {
    Mask waiting, member;
    unsigned joined;  // the lanes in which it is not alone in its island
  };

  const PackedRows<T>& rows_;
  std::vector<Tree> trees_;
  std::vector<int> order_;
  size_t taken_ = 0;
  int first_ = 0, last_ = -1;
  Mask lanes_;
};

}  // namespace supple
