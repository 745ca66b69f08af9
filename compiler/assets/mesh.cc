#include "compiler/assets/mesh.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/assets/encoding.h"
#include "compiler/assets/lines.h"
#include "compiler/assets/obj.h"
#include "compiler/schema/limits.h"
#include "compiler/schema/values.h"
#include "engine/base/range.h"

namespace supple {
namespace {

// STL repeats each vertex for each of its triangles.
class VertexMerger {
 public:
  explicit VertexMerger(MeshData& mesh) : mesh_(mesh) {}

  void addTriangle(const float* corners) {
    Triangle& face = mesh_.faces.emplace_back();
    for (int64_t i : upTo(3)) {
      // Adding zero turns -0 into 0, so that equal points have equal bytes.
      const Point point{corners[3 * i] + 0.F, corners[3 * i + 1] + 0.F, corners[3 * i + 2] + 0.F};
      const auto [entry, added] = indices_.try_emplace(point, static_cast<int>(indices_.size()));
      if (added) mesh_.vertices.push_back(Vec3d::load(point.data()));
      face[i] = entry->second;
    }
  }

 private:
  using Point = std::array<float, 3>;
  struct Hash {
    size_t operator()(const Point& point) const {
      return std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(point.data()), sizeof point});
    }
  };

  MeshData& mesh_;
  std::unordered_map<Point, int, Hash> indices_;
};

MeshData readTextStl(std::string_view text) {
  MeshData mesh;
  VertexMerger merger(mesh);
  std::vector<float> corners;
  bool closed = false;
  forEachLine(text, [&](std::string_view line) {
    std::vector<std::string_view> words = splitWords(line);
    if (!words.empty() && words[0].ends_with("solid") && !std::ranges::count(words, "facet"))
      words.resize(1);  // the rest is a name
    for (auto word = words.begin(); word != words.end(); ++word) {
      closed |= *word == "endsolid";
      if (*word == "endloop" && !corners.empty()) fail("a facet needs three vertices");
      if (*word != "vertex") continue;
      closed = false;
      if (words.end() - word < 4) fail("a vertex needs three numbers: is the file cut short?");
      corners.resize(corners.size() + 3);
      readNumbers({word[1].begin(), word[3].end()}, std::span<float>(corners).last(3), 3);
      if (corners.size() == 9) merger.addTriangle(std::exchange(corners, {}).data());
    }
  });
  if (!closed || !corners.empty()) fail("it is cut short: it needs whole facets, then 'endsolid'");
  return mesh;
}

MeshData readStl(const File& file) {
  constexpr size_t kHeader = 84, kRecord = 50, kNormal = 12;
  const std::string& bytes = file.contents;
  uint32_t stated = 0;
  if (bytes.size() >= kHeader) std::memcpy(&stated, &bytes[kHeader - sizeof stated], sizeof stated);
  if (kHeader + kRecord * stated != bytes.size()) {
    // Binary files may start with "solid" too, but a zero byte comes early in them.
    const std::string decoded = decodeText(file);
    if (const size_t zero = decoded.find('\0'); zero >= kHeader) {
      const std::string text = lowercase(asNumericText(decoded.substr(0, zero)));
      if (text.find("solid") == text.find_first_not_of(" \t\r\n")) return readTextStl(text);
      if (zero == std::string::npos) fail("it is text, but does not start with 'solid'");
    }
  }
  if (bytes.size() < kHeader) fail("it is truncated within its header");
  // Some exporters leave the count at zero, or add a few bytes at the end.
  const size_t held = (bytes.size() - kHeader) / kRecord;
  if (stated > held) fail("it is truncated: it holds {} of its {} faces", held, stated);
  if (stated > 0 && stated < held) fail("it holds {} faces, but its header says {}", held, stated);
  limits.faces.check(static_cast<double>(held));
  MeshData mesh;
  VertexMerger merger(mesh);
  for (size_t i = 0; i < held; i++) {
    float corners[9];
    std::memcpy(corners, &bytes[kHeader + i * kRecord + kNormal], sizeof corners);
    merger.addTriangle(corners);
  }
  return mesh;
}

MeshData readMsh(const File& file) {
  BinaryReader reader(file);
  const std::vector<int> counts = reader.array<int>(4);
  limits.faces.check(counts[3]);
  MeshData mesh;
  mesh.vertices = toPoints(reader.array<float>(int64_t{3} * counts[0]));
  mesh.normals = toPoints(reader.array<float>(int64_t{3} * counts[1]));
  mesh.texcoords = reader.array<float>(int64_t{2} * counts[2]);
  mesh.faces = reader.array<Triangle>(counts[3]);
  reader.expectEnd();
  return mesh;
}

void checkIndices(const std::vector<Triangle>& triangles, size_t count, const char* kind) {
  for (const Triangle& triangle : triangles) {
    for (int index : triangle) {
      if (index < 0 || static_cast<size_t>(index) >= count) {
        fail("a face uses {} {}, but there are only {}", kind, index, count);
      }
    }
  }
}

}  // namespace

MeshData readMesh(const File& file, const std::string& media_type, const mjOption& option) {
  const std::string format =
      lowercase(media_type.empty() ? file.path.extension().string() : media_type);
  const bool stl = format == ".stl" || format == "model/stl";
  if (format == ".msh" || format == "model/vnd.mujoco.msh") return readMsh(file);
  if (!stl && format != ".obj" && format != "model/obj") {
    fail("'{}' has the mesh format '{}': convert it to STL or OBJ", file.path.string(), format);
  }
  return aboutFile(file.path, [&] {
    if (file.contents.empty()) fail("it is empty");
    MeshData mesh = stl ? readStl(file) : readObj(file, option);
    checkMesh(mesh, 1);
    return mesh;
  });
}

std::vector<Vec3d> toPoints(std::span<const float> numbers) {
  if (numbers.size() % 3) fail("{} coordinates do not make whole points", numbers.size());
  std::vector<Vec3d> points(numbers.size() / 3);
  for (size_t i = 0; i < points.size(); i++) points[i] = Vec3d::load(&numbers[3 * i]);
  return points;
}

std::vector<Triangle> toTriangles(std::span<const int> indices) {
  if (indices.size() % 3) fail("{} indices do not make whole triangles", indices.size());
  std::vector<Triangle> triangles(indices.size() / 3);
  for (size_t i = 0; i < indices.size(); i++) triangles[i / 3][i % 3] = indices[i];
  return triangles;
}

void checkMesh(const MeshData& mesh, size_t fewest_vertices) {
  if (mesh.vertices.size() < fewest_vertices)
    fail("it needs at least {} vertices, not {}", fewest_vertices, mesh.vertices.size());
  for (const Vec3d& vertex : mesh.vertices) {
    if (!std::isfinite(squaredNorm(vertex))) fail("a vertex is infinite or not a number");
  }
  if (mesh.texcoords.size() % 2) fail("texture coordinates come in pairs");
  const auto checkExtra = [&](const std::vector<Triangle>& indices, size_t count,
                              const char* kind) {
    if (indices.empty() && count > 0 && count != mesh.vertices.size()) {
      fail("there are {} vertices but {} of {}", mesh.vertices.size(), count, kind);
    }
    if (!indices.empty() && indices.size() != mesh.faces.size())
      fail("each face needs its {} indices", kind);
    checkIndices(indices, count, kind);
  };
  checkIndices(mesh.faces, mesh.vertices.size(), "vertex");
  checkExtra(mesh.face_normals, mesh.normals.size(), "normal");
  checkExtra(mesh.face_texcoords, mesh.texcoords.size() / 2, "texcoord");
}

void computeNormals(MeshData& mesh, bool smooth) {
  const auto areaOf = [&](const Triangle& face) {
    const Vec3d& a = mesh.vertices[face[0]];
    return cross(mesh.vertices[face[1]] - a, mesh.vertices[face[2]] - a);
  };
  std::vector<Vec3d> sums(mesh.vertices.size());
  for (const Triangle& face : mesh.faces) {
    for (int vertex : face) sums[vertex] += areaOf(face);
  }
  mesh.normals.assign(sums.size(), {});
  constexpr double kSharpCosine = 0.8;
  for (const Triangle& face : mesh.faces) {
    const Vec3d area = areaOf(face), unit = normalized(area);
    for (int vertex : face) {
      if (smooth || dot(unit, normalized(sums[vertex])) >= kSharpCosine)
        mesh.normals[vertex] += area;
    }
  }
  for (size_t i = 0; i < sums.size(); i++) {
    mesh.normals[i] = normalized(isZero(mesh.normals[i]) ? sums[i] : mesh.normals[i]);
  }
  mesh.face_normals.clear();
}

}  // namespace supple
