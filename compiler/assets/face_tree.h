// The tree of a mesh's faces, without its boxes.
#pragma once

#include "compiler/assets/mesh.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {

// With `by_skins`, the two sides of a wall get nodes of their own, whose oriented boxes are thin.
std::vector<TreeNode> treeOfFaces(std::span<const Vec3d> vertices, std::span<const Triangle> faces,
                                  bool by_skins);

}  // namespace supple
