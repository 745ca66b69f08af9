// Triangle meshes, and the formats that hold them.
#pragma once

#include <supple/model.h>

#include <array>

#include "compiler/assets/files.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

using Triangle = std::array<int, 3>;

struct MeshData {
  std::vector<Vec3d> vertices, normals;
  std::vector<float> texcoords;
  // The last two are empty if normals and texture coordinates go with the vertices.
  std::vector<Triangle> faces, face_normals, face_texcoords;
};

// The format is told by the media type, or if that is empty, by the extension. `option` gives the
// quirks of reading OBJ.
MeshData readMesh(const File& file, const std::string& media_type, const mjOption& option);

// These fail if the count is not a multiple of three.
std::vector<Vec3d> toPoints(std::span<const float> numbers);
std::vector<Triangle> toTriangles(std::span<const int> indices);

// Fails on a number that is not finite or an index that is out of range.
void checkMesh(const MeshData& mesh, size_t fewest_vertices);

// Area-weighted normals at the vertices. Unless `smooth`, faces across a sharp edge are left out.
void computeNormals(MeshData& mesh, bool smooth);

}  // namespace supple
