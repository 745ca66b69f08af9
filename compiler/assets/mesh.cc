#include "compiler/assets/mesh.h"

#include <algorithm>
#include <charconv>

#include "compiler/assets/encoding.h"
#include "compiler/assets/image_file.h"
#include "compiler/assets/imported.h"
#include "compiler/assets/lines.h"
#include "compiler/assets/obj.h"
#include "compiler/assets/providers.h"
#include "compiler/schema/limits.h"
#include "compiler/schema/values.h"
#include "engine/base/range.h"

namespace supple {
namespace {

// STL repeats each vertex for each of its triangles.
Triangle mergedTriangle(const float* corners, VertexMerger& merger) {
  return {merger.idOf(Vec3d::load(corners)), merger.idOf(Vec3d::load(corners + 3)),
          merger.idOf(Vec3d::load(corners + 6))};
}

MeshData readTextStl(std::string_view text) {
  MeshData mesh;
  VertexMerger merger(mesh.vertices);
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
      if (corners.size() == 9)
        mesh.faces.push_back(mergedTriangle(std::exchange(corners, {}).data(), merger));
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
  VertexMerger merger(mesh.vertices);
  for (size_t i = 0; i < held; i++) {
    float corners[9];
    std::memcpy(corners, &bytes[kHeader + i * kRecord + kNormal], sizeof corners);
    mesh.faces.push_back(mergedTriangle(corners, merger));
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

// As a lower-case extension, if it is known.
std::string formatOf(const File& file, const std::string& media_type) {
  static const std::map<std::string, std::string> extensions{{"model/stl", ".stl"},
                                                             {"model/obj", ".obj"},
                                                             {"model/vnd.mujoco.msh", ".msh"},
                                                             {"model/vnd.collada+xml", ".dae"},
                                                             {"model/gltf+json", ".gltf"},
                                                             {"model/gltf-binary", ".glb"},
                                                             {"model/ply", ".ply"}};
  const std::string type =
      lowercase(media_type.empty() ? file.path.extension().string() : media_type);
  const auto found = extensions.find(type);
  return found == extensions.end() ? type : found->second;
}

// COLLADA and glTF name files by URIs, in which a space is %20.
std::string unescaped(std::string name) {
  for (size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
    unsigned char byte = 0;
    const char* digits = name.data() + at + 1;
    if (at + 2 < name.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2)
      name.replace(at, 3, 1, static_cast<char>(byte));
  }
  return name;
}

std::optional<File> fileBeside(const std::filesystem::path& beside, const std::string& name,
                               const MemoryFiles* memory) {
  const std::filesystem::path folder = folderAround(beside);
  const std::filesystem::path as_written = portablePath(name);
  const std::filesystem::path as_uri = portablePath(unescaped(name));
  const std::array paths{folder / as_written, folder / as_uri, folder / as_written.filename(),
                         folder / as_uri.filename()};
  return findFile(paths, memory);
}

// A mesh can do without an image.
template <class Read>
int unlessItFails(MeshReading& reading, const std::filesystem::path& mesh, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    reading.warn(fmt::format("'{}' is drawn without a texture: {}", mesh.string(), error.what()));
    return -1;
  }
}

}  // namespace

Paint::Color Paint::colorOf(const Vec3d& rgb) {
  const auto byte = [](double x) {
    return static_cast<mjtByte>(x > 0 ? std::lround(255 * min(x, 1)) : 0);
  };
  return {byte(rgb.x), byte(rgb.y), byte(rgb.z)};
}

std::optional<File> MeshReading::findCompanion(const std::filesystem::path& beside,
                                               const std::string& name) {
  searches.push_back({beside, name, {}});  // it counts even if it fails
  return searches.back().found = fileBeside(beside, name, memory);
}

bool MeshReading::findsAgain(const CompanionSearch& search) const {
  try {
    const std::optional<File> now = fileBeside(search.beside, search.name, memory);
    if (!now || !search.found) return !now && !search.found;
    return now->path == search.found->path && now->contents == search.found->contents;
  } catch (const Error&) {
    return false;  // reading the mesh will tell what is wrong
  }
}

std::vector<File> MeshReading::companions() const {
  std::vector<File> files;
  for (const CompanionSearch& search : searches) {
    if (search.found && std::ranges::count(files, search.found->path, &File::path) == 0)
      files.push_back(*search.found);
  }
  return files;
}

void MeshReading::warn(const std::string& message) {
  has_warned = true;
  reportWarning(message);
}

int MeshReading::addImage(const std::filesystem::path& beside, const std::string& name,
                          Paint& paint) {
  return unlessItFails(*this, beside, [&] {
    const std::optional<File> image = findCompanion(beside, name);
    if (!image) fail("there is no file '{}'", name);
    return addImage(beside, *image, paint);
  });
}

int MeshReading::addImage(const std::filesystem::path& beside, const File& image, Paint& paint) {
  return unlessItFails(*this, beside, [&] {
    paint.images.push_back(readPngOrJpeg(image, 3));
    return static_cast<int>(paint.images.size()) - 1;
  });
}

MeshData readMesh(const File& file, const std::string& media_type, MeshReading& reading) {
  const std::string format = formatOf(file, media_type);
  if (format == ".msh") return readMsh(file);
  if (format != ".stl" && format != ".obj" && !isImported(format)) {
    fail("'{}' has the mesh format '{}': convert it to STL, OBJ, COLLADA, glTF or PLY",
         file.path.string(), format);
  }
  return aboutFile(file.path, [&] {
    if (file.contents.empty()) fail("it is empty");
    MeshData mesh = format == ".stl"   ? readStl(file)
                    : format == ".obj" ? readObj(file, reading)
                                       : importMesh(file, format, reading);
    checkMesh(mesh, 1);
    return mesh;
  });
}

bool mayHaveCompanions(const File& file, const std::string& media_type) {
  const std::string format = formatOf(file, media_type);
  return isImported(format) ||
         (format == ".obj" && lowercase(decodeText(file)).find("mtllib") != std::string::npos);
}

size_t VertexMerger::Hash::operator()(const Point& point) const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(point.data()), sizeof point});
}

int VertexMerger::idOf(const Vec3d& point) {
  // Adding zero turns -0 into 0, so that equal points have equal bytes.
  const Point key{point.x + 0.0, point.y + 0.0, point.z + 0.0};
  const auto [entry, added] = ids_.try_emplace(key, static_cast<int>(vertices_.size()));
  if (added) vertices_.push_back(Vec3d::load(key.data()));
  return entry->second;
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
