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
  // Leaves out explicit pairs, which collide with their own parameters.
  bool allows(int geom1, int geom2) const {
    const Traits &a = traits_[geom1], &b = traits_[geom2];
    const bool allowed = a.weld != b.weld && a.parent_weld != b.weld && b.parent_weld != a.weld &&
                         (a.moves || b.moves) && (a.solid || b.solid) &&
                         a.geom_bits.match(b.geom_bits) && a.body_bits.match(b.body_bits);
    return allowed && !(a.has_exceptions && b.has_exceptions && isException(geom1, geom2));
  }

 private:
  struct Bits {
    int type, affinity;
    bool match(Bits other) const {
      return ((type & other.affinity) | (affinity & other.type)) != 0;
    }
  };
  struct Traits {
    Bits geom_bits, body_bits;
    int body, weld;
    int parent_weld;  // -1 if it may collide with its parent
    bool moves, solid;
    bool has_exceptions;  // it may be in an explicit pair, or its body in an exclusion
  };

  // Whether they are an explicit pair, or their bodies are excluded.
  bool isException(int geom1, int geom2) const;

  std::vector<Traits> traits_;
  std::vector<int> inputs_;
  std::vector<int> excluded_;             // sorted signatures
  std::vector<uint64_t> explicit_pairs_;  // sorted
  bool user_filters_;
};

}  // namespace supple
