#pragma once

#include <algorithm>

namespace supple {

// Union-find, in which the root of a set is its lowest tree. Untouched trees are -1.
class TreeSets {
 public:
  explicit TreeSets(int* parents) : parents_(parents) {}

  int find(int tree) {
    if (parents_[tree] < 0) parents_[tree] = tree;
    while (parents_[tree] != tree) tree = parents_[tree] = parents_[parents_[tree]];
    return tree;
  }

  void join(int a, int b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  int* parents_;
};

}  // namespace supple
