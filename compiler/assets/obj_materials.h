// The colors and textures in the MTL files that an OBJ file names.
#pragma once

#include "compiler/assets/mesh.h"

namespace supple {

class ObjMaterials {
 public:
  ObjMaterials() = default;
  // Exporters name such a file whether or not they write it, so one that is missing is no error.
  ObjMaterials(const File& obj, MeshReading& reading);

  bool empty() const { return materials_.empty(); }
  // By its name in lower case. Its image is added to the mesh when it is first asked for.
  Paint::Face paintOf(const std::string& name, MeshReading& reading, MeshData& mesh);

 private:
  struct Material {
    Vec3d color;
    std::filesystem::path file;  // that it is in
    std::string texture;
  };

  void read(const File& file);

  std::map<std::string, Material> materials_;
  std::map<std::string, int> images_;
};

}  // namespace supple
