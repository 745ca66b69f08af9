// A spring bone's block of mjData.history. All zeros is the rigid pose, at rest.
#pragma once

#include "engine/math/spatial/quat.h"

namespace supple {

// Where the root was after the last step. Before the first, its orientation is zeros.
struct SpringRootState {
  Vec3d pos;
  Quatd quat;
};

// One for each node, after the root's.
struct SpringNodeState {
  Vec3d displacement;  // from its rigid position, in the root's axes, so that it moves with qpos
  Vec3d velocity;      // in the world, less the movement that `inertia` passes on
};

constexpr int64_t springStateSize(int64_t nodes) {
  return static_cast<int64_t>((sizeof(SpringRootState) + nodes * sizeof(SpringNodeState)) /
                              sizeof(double));
}

}  // namespace supple
