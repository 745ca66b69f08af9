// Wavefront OBJ. Materials are skipped.
#pragma once

#include "compiler/assets/mesh.h"

namespace supple {

MeshData readObj(const File& file, const mjOption& option);

// The ends of each segment of its lines.
std::vector<int> readObjSegments(const File& file);

}  // namespace supple
