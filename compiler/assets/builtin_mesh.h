// Meshes that are generated from a few numbers.
#pragma once

#include <supple/spec.h>

#include <span>
#include <string_view>

namespace supple {

constexpr const char* kBuiltinMeshes =
    "sphere hemisphere cone supersphere supertorus wedge plate grid box cylinder ellipsoid square "
    "disc";

// Replaces the mesh's vertices, faces, normals and tetrahedra. `shape` is one of kBuiltinMeshes.
// The order of the vertices is MuJoCo's, since a tactile sensor reports by vertex.
void makeBuiltinMesh(mjsMesh& mesh, std::string_view shape, std::span<const double> params);

}  // namespace supple
