// Triangle meshes, and the formats that hold them.
#pragma once

#include <supple/model.h>

#include <array>
#include <unordered_map>

#include "compiler/assets/image.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

using Triangle = std::array<int, 3>;

// The colors that a file gives its faces.
struct Paint {
  using Color = std::array<mjtByte, 3>;
  struct Face {
    std::array<Color, 3> corners;
    int image;  // which they tint, or -1
  };

  static constexpr Color kNone{128, 128, 128};
  static Color colorOf(const Vec3d& rgb);

  std::vector<Face> faces;  // empty if it gives none
  std::vector<Image> images;
};

struct MeshData {
  std::vector<Vec3d> vertices, normals;
  std::vector<float> texcoords;
  // The last two are empty if normals and texture coordinates go with the vertices.
  std::vector<Triangle> faces, face_normals, face_texcoords;
  Paint paint;
};

// A search for a file that a mesh names.
struct CompanionSearch {
  std::filesystem::path beside;
  std::string name;
  std::optional<File> found;
};

// How a mesh file is to be read, and the other files that it turned out to need.
struct MeshReading {
  // A file that another names. If it is not at that path, it may be right beside the other.
  std::optional<File> findCompanion(const std::filesystem::path& beside, const std::string& name);
  // Whether a search would end as it did.
  bool findsAgain(const CompanionSearch& search) const;
  // Those found, each once.
  std::vector<File> companions() const;
  void warn(const std::string& message);
  // These give its place among the images, or else warn and give -1.
  int addImage(const std::filesystem::path& beside, const std::string& name, Paint& paint);
  int addImage(const std::filesystem::path& beside, const File& image, Paint& paint);

  const mjOption& option;
  const MemoryFiles* memory = nullptr;
  bool with_paint = false;
  bool as_ros = false;
  bool has_warned = false;
  std::vector<CompanionSearch> searches;
};

// The format is told by the media type, or if that is empty, by the extension.
MeshData readMesh(const File& file, const std::string& media_type, MeshReading& reading);

// A quick test, before the file is read.
bool mayHaveCompanions(const File& file, const std::string& media_type);

// Gives one id to all the vertices that are at one place.
class VertexMerger {
 public:
  explicit VertexMerger(std::vector<Vec3d>& vertices) : vertices_(vertices) {}

  int idOf(const Vec3d& point);

 private:
  using Point = std::array<double, 3>;
  struct Hash {
    size_t operator()(const Point& point) const;
  };

  std::vector<Vec3d>& vertices_;
  std::unordered_map<Point, int, Hash> ids_;
};

// These fail if the count is not a multiple of three.
std::vector<Vec3d> toPoints(std::span<const float> numbers);
std::vector<Triangle> toTriangles(std::span<const int> indices);

// Fails on a number that is not finite or an index that is out of range.
void checkMesh(const MeshData& mesh, size_t fewest_vertices);

// Area-weighted normals at the vertices. Unless `smooth`, faces across a sharp edge are left out.
void computeNormals(MeshData& mesh, bool smooth);

}  // namespace supple
