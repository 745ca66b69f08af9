// Trees of boxes, shaped for rays.
#pragma once

#include "engine/camera/scenery.h"
#include "engine/math/spatial/box_tree.h"

namespace supple::viewer {

// False for a point of a simulation that has diverged.
inline bool isInRange(const Vec3d& point) { return squaredNorm(point) < mjMAXVAL * mjMAXVAL; }

// Over the items that are listed, which it reorders. `boxes` is by item, and must be in range.
void growTree(std::span<const Bounds> boxes, std::span<int> items, std::vector<camera::Node>& tree);

// Keeps the tree's shape, for items that have moved.
void refitTree(std::span<const Bounds> boxes, std::span<camera::Node> tree);

}  // namespace supple::viewer
