// The last resort, for pairs that the solver has not kept apart: their trees join a zone that moves
// as one for this step (Provot 1997, Bridson et al. 2002). Nothing in a zone comes nearer to
// anything else in it, and zones only grow, so in the end no pair is too deep. A zone of free
// particles keeps its momentum, and any other stands still.
#pragma once

#include "engine/data/tree_sets.h"
#include "engine/flex/ipc/near_points.h"

namespace supple::ipc {

class Zones {
 public:
  // `velocity` is what the dofs would have without zones.
  Zones(const Model& m, const WorldData& d, const double* velocity, Arena& arena);

  // Gives false if its sides were in one zone already.
  bool join(const NearPoint& point);

  void limit(double* velocity, Arena& arena);

 private:
  // Each tree is the node after its id.
  static constexpr int kStill = 0;

  bool isFreeParticle(int tree) const;
  bool joinBody(int body, int& zone);

  const Model& m_;
  const WorldData& d_;
  const double* const free_velocity_;
  TreeSets sets_;
  bool* const is_joined_;  // by tree
};

}  // namespace supple::ipc
