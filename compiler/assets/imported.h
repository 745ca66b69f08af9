// COLLADA, glTF and PLY, which Assimp parses.
#pragma once

#include "compiler/assets/mesh.h"

namespace supple {

// By a lower-case extension.
bool isImported(std::string_view format);

// All the parts of the file's scene as one mesh, in meters and with z up.
MeshData importMesh(const File& file, const std::string& format, MeshReading& reading);

}  // namespace supple
