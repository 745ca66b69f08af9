// Wavefront OBJ.
#pragma once

#include "compiler/assets/mesh.h"

namespace supple {

MeshData readObj(const File& file, MeshReading& reading);

// The ends of each segment of its lines.
std::vector<int> readObjSegments(const File& file);

}  // namespace supple
