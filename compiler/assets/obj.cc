#include "compiler/assets/obj.h"

#include <tiny_obj_loader.h>

#include <sstream>

#include "compiler/assets/encoding.h"
#include "compiler/assets/lines.h"
#include "compiler/assets/obj_materials.h"
#include "compiler/assets/triangulation.h"
#include "compiler/schema/limits.h"
#include "compiler/schema/values.h"
#include "engine/base/range.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

using Corner = tinyobj::index_t;

std::string_view firstWord(std::string_view line) {
  return {line.begin(), std::ranges::find_if(line, isBlank)};
}

void refuseZeroByte(std::string_view word) {
  if (word.find('\0') != std::string_view::npos) fail("it has a zero byte: is it text?");
}

// By its characters alone. With `indices`, it is a corner of a face, such as 1//3.
bool looksNumeric(std::string_view word, bool indices) {
  char before = '/';
  for (char c : word) {
    const bool sign = (c == '-' || c == '+') && (before == '/' || before == 'e');
    const bool mark = indices ? c == '/' : c == '.' || c == 'e';
    if (!isDigit(c) && !sign && !mark) return false;
    before = c;
  }
  return (isDigit(before) || before == '.' || before == '/') && word.find('.') == word.rfind('.');
}

// tinyobjloader takes a missing or broken number for 0, and reads "2,5" as 2, without complaint.
int countNumbers(std::string_view line, bool indices) {
  int count = 0;
  for (line = trimmed(line); !line.empty(); count++) {
    const std::string_view word = firstWord(line);
    line = trimmed(line.substr(word.size()));
    if (looksNumeric(word, indices)) continue;
    refuseZeroByte(word);
    if (indices) fail("'{:.40}' is not a whole number", word);
    readNumbers<float>(word);  // which says what is wrong with any other
    fail("'{:.40}' is infinite", word);
  }
  return count;
}

// The lines that tinyobjloader is to see, each at its own line number. It knows neither comments
// after data nor continued lines. Those with the keyword `wanted`, f or l, are its faces.
std::string plainLines(const File& file, std::string_view wanted) {
  const std::string text = lowercase(asNumericText(decodeText(file)));
  std::string plain;
  plain.reserve(text.size());
  std::string continued;
  bool unfinished = false;
  forEachLine(text, [&](std::string_view line) {
    if (line.ends_with('\\')) {
      continued.append(line).back() = ' ';
      plain += '\n';
      return;
    }
    if (!continued.empty()) line = continued.append(line);
    const std::string_view keyword = firstWord(line);
    const std::string_view rest = line.substr(keyword.size());
    refuseZeroByte(keyword);
    if (!keyword.empty()) unfinished = false;
    if (keyword == "v" && countNumbers(rest, false) < 3) fail("a vertex needs three numbers");
    // Exporters write "nan" for the normal of a face with no area, which is read as 0.
    const bool extra = keyword == "vt" || keyword == "vn";
    if (extra && rest.find(',') != std::string_view::npos) readNumbers<double>(rest);
    if (keyword == wanted) {
      unfinished = countNumbers(rest, true) < 3 && wanted == "f";
      plain.append("f").append(rest);
    } else if (extra || keyword == "v" || keyword == "o" || keyword == "g" || keyword == "usemtl") {
      plain += line;
    }
    plain += '\n';
    continued.clear();
  });
  // Elsewhere than at the end, a face of two corners is only skipped.
  if (!continued.empty() || unfinished) fail("it is cut short in its last line");
  return plain;
}

// What tinyobjloader finds. Its callbacks are used, since its own triangles are wrong for concave
// polygons, and it does not store polygons of over 255 corners.
struct Contents {
  Contents(const File& file, std::string_view wanted) {
    using tinyobj::real_t;
    static constexpr auto kSelf = [](void* self) { return static_cast<Contents*>(self); };
    tinyobj::callback_t calls;
    calls.vertex_cb = [](void* self, real_t x, real_t y, real_t z, real_t) {
      kSelf(self)->mesh.vertices.push_back({x, y, z});
    };
    calls.normal_cb = [](void* self, real_t x, real_t y, real_t z) {
      kSelf(self)->mesh.normals.push_back({x, y, z});
    };
    calls.texcoord_cb = [](void* self, real_t u, real_t v, real_t) {
      kSelf(self)->mesh.texcoords.push_back(u);
      kSelf(self)->mesh.texcoords.push_back(1 - v);
    };
    calls.index_cb = [](void* self, Corner* given, int count) {
      kSelf(self)->addPolygon(std::span(given, count));
    };
    calls.object_cb = [](void* self, const char*) { kSelf(self)->endObject(); };
    calls.group_cb = [](void* self, const char**, int) { kSelf(self)->endObject(); };
    calls.usemtl_cb = [](void* self, const char* name, int) {
      kSelf(self)->materials.insert_or_assign(kSelf(self)->sizes.size(),
                                              std::string(trimmed(name)));
    };

    std::istringstream lines(plainLines(file, wanted));
    try {
      tinyobj::LoadObjWithCallback(lines, calls, this);
    } catch (const Error& error) {
      fail("line {}: {}", std::ranges::count(lines.view().substr(0, lines.tellg()), '\n'),
           error.what());
    }
    if (mesh.vertices.empty()) fail("it has no vertices: is it an OBJ file?");
    for (const Corner& corner : corners) {
      if (corner.vertex_index >= std::ssize(mesh.vertices))
        fail("it uses v {}, but there are only {}", corner.vertex_index + 1, mesh.vertices.size());
    }
  }

  // The file counts from 1, or back from the latest.
  static int fromZero(int index, size_t count, const char* kind) {
    if (index == 0 || index < -static_cast<int64_t>(count)) fail("there is no {} {}", kind, index);
    return index > 0 ? index - 1 : static_cast<int>(count) + index;
  }

  // A corner that leaves out its normal or its texture coordinates takes the first.
  void addPolygon(std::span<const Corner> given) {
    for (Corner corner : given) {
      corner.vertex_index = fromZero(corner.vertex_index, mesh.vertices.size(), "v");
      if (corner.normal_index != 0)
        corner.normal_index = fromZero(corner.normal_index, mesh.normals.size(), "vn");
      if (corner.texcoord_index != 0)
        corner.texcoord_index = fromZero(corner.texcoord_index, mesh.texcoords.size() / 2, "vt");
      corners.push_back(corner);
    }
    sizes.push_back(static_cast<int>(given.size()));
  }

  void endObject() {
    if (!first_object_size && !sizes.empty()) first_object_size = sizes.size();
  }

  MeshData mesh;  // without faces
  std::vector<Corner> corners;
  std::vector<int> sizes;                   // how many of the corners each polygon has
  std::optional<size_t> first_object_size;  // in polygons, if there is a second
  std::map<size_t, std::string> materials;  // by the polygon that each starts at
};

void addTriangle(const Corner* corners, const Triangle& triangle, MeshData& mesh) {
  const auto indices = [&](int Corner::*index) {
    const auto [a, b, c] = triangle;
    return Triangle{corners[a].*index, corners[b].*index, corners[c].*index};
  };
  mesh.faces.push_back(indices(&Corner::vertex_index));
  if (!mesh.normals.empty()) mesh.face_normals.push_back(indices(&Corner::normal_index));
  if (!mesh.texcoords.empty()) mesh.face_texcoords.push_back(indices(&Corner::texcoord_index));
}

}  // namespace

MeshData readObj(const File& file, MeshReading& reading) {
  const mjOption& option = reading.option;
  Contents contents(file, "f");
  if (hasQuirk(option, quirk::kFirstObjectOnly) && contents.first_object_size)
    contents.sizes.resize(*contents.first_object_size);
  double faces = 0;
  for (int size : contents.sizes) {
    limits.corners.check(size);
    faces += std::max(size - 2, 0);
  }
  limits.faces.check(faces);

  MeshData mesh = std::move(contents.mesh);
  const Corner* corners = contents.corners.data();
  std::vector<Vec3d> points;
  const bool is_painted = reading.with_paint && !contents.materials.empty() &&
                          !hasQuirk(option, quirk::kMaterialFilesIgnored);
  ObjMaterials materials = is_painted ? ObjMaterials(file, reading) : ObjMaterials();
  Paint::Face paint{{Paint::kNone, Paint::kNone, Paint::kNone}, -1};
  for (size_t polygon = 0; int size : contents.sizes) {
    const auto named = contents.materials.find(polygon++);
    if (named != contents.materials.end()) paint = materials.paintOf(named->second, reading, mesh);
    points.resize(size);
    for (int i : upTo(size)) points[i] = mesh.vertices[corners[i].vertex_index];
    if (size == 3) {
      addTriangle(corners, {0, 1, 2}, mesh);
    } else if (size == 4 && !hasQuirk(option, quirk::kFannedQuadrilaterals)) {
      for (const Triangle& half : splitQuadrilateral(std::span(points).first<4>()))
        addTriangle(corners, half, mesh);
    } else if (size > 3) {
      for (const Triangle& triangle : triangulate(points)) addTriangle(corners, triangle, mesh);
    }
    if (!materials.empty()) mesh.paint.faces.resize(mesh.faces.size(), paint);
    corners += size;
  }
  return mesh;
}

std::vector<int> readObjSegments(const File& file) {
  const Contents contents(file, "l");
  std::vector<int> ends;
  const Corner* corners = contents.corners.data();
  for (int size : contents.sizes) {
    for (int i : upTo(size - 1))
      ends.insert(ends.end(), {corners[i].vertex_index, corners[i + 1].vertex_index});
    corners += size;
  }
  return ends;
}

}  // namespace supple
