#include "compiler/assets/mesh.h"

#include <tiny_obj_loader.h>

#include <algorithm>
#include <unordered_map>

#include "compiler/assets/encoding.h"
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
    for (long i : upTo(3)) {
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

// Calls visit(keyword, rest) for each line that is not blank, and blames the line for an Error.
template <class Visit>
void forEachLine(const File& file, std::string_view text, Visit visit) {
  for (int number = 1; !text.empty(); number++) {
    const size_t length =
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    std::string_view line = text.substr(0, length);
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    line = line.substr(0, line.find('#'));
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    const std::string_view keyword = line.substr(0, line.find_first_of(" \t"));
    try {
      if (!keyword.empty()) visit(keyword, line.substr(keyword.size()));
    } catch (const Error& error) {
      fail("'{}', line {}: {}", file.path.string(), number, error.what());
    }
  }
}

void readTextStl(const File& file, std::string_view text, VertexMerger& merger) {
  std::vector<float> corners;
  bool closed = false;
  forEachLine(file, text, [&](std::string_view keyword, std::string_view rest) {
    std::vector<std::string_view> words = splitWords(rest);
    words.insert(words.begin(), keyword);
    for (auto word = words.begin(); word != words.end(); ++word) {
      closed |= *word == "endsolid";
      if (*word != "vertex") continue;
      closed = false;
      if (words.end() - word < 4) fail("a vertex needs three numbers");
      corners.resize(corners.size() + 3);
      readNumbers({word[1].begin(), word[3].end()}, std::span<float>(corners).last(3), 3);
      if (corners.size() == 9) merger.addTriangle(std::exchange(corners, {}).data());
    }
  });
  if (!closed || !corners.empty())
    fail("'{}' is cut short: it needs whole facets, then 'endsolid'", file.path.string());
}

MeshData readStl(const File& file) {
  constexpr size_t kHeader = 80, kRecord = 50;
  MeshData mesh;
  VertexMerger merger(mesh);
  // Binary files may start with "solid" too, but they hold zero bytes.
  const std::string text = decodeMarked(file).value_or(
      file.contents.find('\0') == std::string::npos ? file.contents : "");
  if (lowercase(text.substr(0, 5)) == "solid") {
    readTextStl(file, lowercase(text), merger);
    return mesh;
  }
  BinaryReader reader(file);
  reader.array<char>(kHeader);
  for ([[maybe_unused]] int i : upTo(reader.integer())) {
    float record[13];  // a normal, three corners, and two spare bytes
    reader.read(reinterpret_cast<char*>(record), kRecord);
    merger.addTriangle(record + 3);
  }
  reader.expectEnd();
  return mesh;
}

// The parser would take a missing or malformed coordinate for 0, and drop an unfinished face.
void checkObj(const File& file, std::string_view text) {
  forEachLine(file, text, [&](std::string_view keyword, std::string_view rest) {
    if (keyword == "v") {
      if (std::ranges::any_of(rest, [](unsigned char c) { return c >= 0x80; }))
        fail("a vertex has a sign or space that is not ASCII");
      if (readNumbers<double>(rest).size() < 3) fail("a vertex needs three numbers");
    } else if (keyword == "f" && rest.end() == text.end() && splitWords(rest).size() < 3) {
      fail("the file is cut short in a face");
    }
  });
}

MeshData readObj(const File& file, bool first_object_only) {
  const std::string text = decodeMarked(file).value_or(file.contents);
  checkObj(file, text);
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(text, "")) {
    fail("'{}' is not a valid OBJ file: {}", file.path.string(), reader.Error());
  }
  const tinyobj::attrib_t& data = reader.GetAttrib();
  MeshData mesh{toPoints(data.vertices), toPoints(data.normals), data.texcoords};
  for (size_t i = 1; i < mesh.texcoords.size(); i += 2) mesh.texcoords[i] = 1 - mesh.texcoords[i];
  for (const tinyobj::shape_t& shape : reader.GetShapes()) {
    const auto& corners = shape.mesh.indices;
    for (size_t i = 0; i + 2 < corners.size(); i += 3) {
      const auto triangle = [&](int tinyobj::index_t::*index, int least) {
        return Triangle{std::max(corners[i].*index, least), std::max(corners[i + 1].*index, least),
                        std::max(corners[i + 2].*index, least)};
      };
      mesh.faces.push_back(triangle(&tinyobj::index_t::vertex_index, -1));
      // A face may leave these out.
      if (!mesh.normals.empty())
        mesh.face_normals.push_back(triangle(&tinyobj::index_t::normal_index, 0));
      if (!mesh.texcoords.empty())
        mesh.face_texcoords.push_back(triangle(&tinyobj::index_t::texcoord_index, 0));
    }
    if (first_object_only) break;
  }
  return mesh;
}

MeshData readMsh(const File& file) {
  BinaryReader reader(file);
  const std::vector<int> counts = reader.array<int>(4);
  MeshData mesh;
  mesh.vertices = toPoints(reader.array<float>(3L * counts[0]));
  mesh.normals = toPoints(reader.array<float>(3L * counts[1]));
  mesh.texcoords = reader.array<float>(2L * counts[2]);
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

MeshData readMesh(const File& file, const std::string& media_type, bool first_object_only) {
  if (file.contents.starts_with("version https://git-lfs."))
    fail("'{}' is a Git LFS pointer: fetch the mesh with 'git lfs pull'", file.path.string());
  const std::string format =
      media_type.empty() ? lowercase(file.path.extension().string()) : media_type;
  if (format == ".stl" || format == "model/stl") return readStl(file);
  if (format == ".obj" || format == "model/obj") return readObj(file, first_object_only);
  if (format == ".msh" || format == "model/vnd.mujoco.msh") return readMsh(file);
  fail("'{}' has the mesh format '{}', which is not STL, OBJ or MSH", file.path.string(), format);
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
