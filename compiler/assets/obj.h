// Wavefront OBJ. Materials are skipped.
#pragma once

#include "compiler/assets/mesh.h"

namespace supple {

// MuJoCo 3.12 takes faces from only the first object, and cuts every convex one into a fan.
MeshData readObj(const File& file, bool as_3_12);

// The ends of each segment of its lines.
std::vector<int> readObjSegments(const File& file);

}  // namespace supple
