// Which geoms may collide, whatever their poses.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/data/view.h"

namespace supple {

// The body ids in a signature of mjModel.
inline int pairSignature(int body1, int body2) {
  return static_cast<int>((static_cast<unsigned>(std::min(body1, body2)) << 16) +
                          std::max(body1, body2));
}

class PairFilter {
 public:
  explicit PairFilter(const Model& m);

  // False once the user has edited anything that the filter, or a list made with it, depends on.
  bool isCurrent(const Model& m) const;

  bool collides(const Model& m, int geom) const;
  bool allowsBodies(const Model& m, int body1, int body2) const;
  // Leaves out explicit pairs, which collide with their own parameters.
  bool allowsGeoms(const Model& m, int geom1, int geom2) const;

 private:
  std::vector<int> inputs_;
  std::vector<int> excluded_;             // sorted signatures
  std::vector<uint64_t> explicit_pairs_;  // sorted
  bool user_filters_;
};

}  // namespace supple
