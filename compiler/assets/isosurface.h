// The mesh of a shape that is given by a function.
#pragma once

#include <functional>

#include "compiler/assets/mesh.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {

// Meshes the surface of the region where `distance` is negative, from a grid of samples that spans
// `box`. Fails if no sample is inside.
MeshData meshIsosurface(const std::function<double(const Vec3d&)>& distance, const Bounds& box,
                        const std::array<int, 3>& samples);

}  // namespace supple
