// Trees of boxes, shaped for rays.
#pragma once

#include "engine/camera/scenery.h"
#include "engine/math/spatial/box_tree.h"

namespace supple::viewer {

// Over the items that are listed, which it reorders. `boxes` is by item, and must be finite.
void growTree(std::span<const Bounds> boxes, std::span<int> items, std::vector<camera::Node>& tree);

// Keeps the tree's shape, for items that have moved.
void refitTree(std::span<const Bounds> boxes, std::span<camera::Node> tree);

}  // namespace supple::viewer
