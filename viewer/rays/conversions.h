// Shapes and images, in the forms that rays need.
#pragma once

#include <optional>

#include "engine/camera/scenery.h"
#include "viewer/render/shapes.h"

namespace supple::viewer {

// A mesh that has as many triangles already keeps the shape of its tree.
void setMesh(const Shape& shape, camera::Mesh& mesh);

// Nothing, and a warning, if it is only in a file that cannot be read.
std::optional<camera::Texture> textureOf(const mjModel& m, int id);

// One that the file of a mesh refers to.
camera::Texture meshImageOf(const mjModel& m, int image);

}  // namespace supple::viewer
