// Several worlds of one model, one in each SIMD lane.
#pragma once

#include "engine/data/parameters.h"
#include "engine/data/workspace.h"
#include "engine/math/pack.h"

namespace supple {

class Lanes {
 public:
  explicit Lanes(const Model& m);

  // Copy every number of fixed size between one lane and an mjData.
  void load(int lane, const mjData& world);
  void store(int lane, mjData& world) const;

  // One step without constraints, sensors or the user's hooks.
  void stepSmooth();

 private:
  template <class Visit>
  void forEachNumber(const mjData& world, Visit visit) const;

  const Model& m_;
  Workspace workspace_;
  LaneData<Pack>& d_;
};

}  // namespace supple
