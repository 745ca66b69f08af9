// The derivatives of the contact points that a collider finds for one world at a time. Its search
// is not written over the scalar, so it alone is differenced, by the pose of one geom in the other.
#pragma once

#include "engine/batch/lanes/lone_world.h"
#include "engine/batch/lanes/placed_geoms.h"
#include "engine/solver/step_log.h"

namespace supple::lanes {

struct PackOfScenes {
  const Model& m;
  const Data<Pack>& d;
  const PlacedGeoms<Pack>& geoms;
  LoneWorld& lone;
};

// `open` has the lanes for which no closed form gave the manifold.
void logTouchingPair(const TouchingPair& touching, Pack::Mask open,
                     const ManifoldOf<Pack>& manifold, const PackOfScenes& scenes, StepLog& log);

}  // namespace supple::lanes
