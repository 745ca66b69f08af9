// Takes the place of Collision when the scalar carries derivatives. It visits only the pairs that
// the step on values found to touch.
#pragma once

#include <functional>

#include "engine/batch/lanes/lone_world.h"
#include "engine/batch/lanes/pair_parameters.h"
#include "engine/solver/step_log.h"

namespace supple::lanes {

template <class T>
class SlopedCollision {
 public:
  SlopedCollision(const Model& m, const Data<T>& d, PlacedGeoms<T>& geoms, LoneWorld& /*lone*/)
      : m_(m), d_(d), geoms_(geoms) {}

  void find(PackedRows<T>& rows);
  void collide(const TouchingPair& touching, PackedRows<T>& rows);

  // If it is set, it may replace a pair's kPairNumbers, which are otherwise constants.
  std::function<void(const TouchingPair& touching, T* numbers)> revise_parameters;

 private:
  void addDifferenced(const TouchingPair& touching, ManifoldOf<T>& manifold) const;

  const Model& m_;
  const Data<T>& d_;
  PlacedGeoms<T>& geoms_;
};

}  // namespace supple::lanes
