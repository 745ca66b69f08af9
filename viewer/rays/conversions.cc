#include "viewer/rays/conversions.h"

#include <memory>

#include "engine/base/error.h"
#include "generated/api.h"
#include "generated/tools.h"
#include "viewer/rays/tree.h"

namespace supple::viewer {
namespace {

// Products of floats are exact in doubles, so an edge and its reverse are exactly opposite.
camera::Triangle triangleOf(const Vec3d& a, const Vec3d& b, const Vec3d& c) {
  const auto edge = [](const Vec3d& p, const Vec3d& q) { return camera::Edge{q - p, cross(p, q)}; };
  const camera::Vec3f normal = cross(b - a, c - a);
  return {{edge(c, b), edge(a, c), edge(b, a)}, normal, static_cast<float>(dot(normal, a))};
}

// Over the triangle a, b, c with n = (b - a) x (c - a), a linear function f has
//   |grad f| = |(f_b - f_a) (c - a) - (f_c - f_a) (b - a)| / |n|
std::array<float, 2> uvRates(const Vertex& a, const Vertex& b, const Vertex& c) {
  const Vec3d to_b = vectorAt(b.position) - vectorAt(a.position);
  const Vec3d to_c = vectorAt(c.position) - vectorAt(a.position);
  const double area = max(norm(cross(to_b, to_c)), kTiny);
  const auto rate = [&](int i) {
    return static_cast<float>(norm(to_c * (b.uv[i] - a.uv[i]) - to_b * (c.uv[i] - a.uv[i])) / area);
  };
  return {rate(0), rate(1)};
}

struct Image {
  const mjtByte* pixels;
  int width, height, channels;  // the height is that of one face
  bool srgb = false;
};

// OpenGL hands an sRGB texture to the shader in linear light.
const std::array<mjtByte, 256>& linearLevels() {
  static const std::array<mjtByte, 256> levels = [] {
    std::array<mjtByte, 256> table;
    for (int i : upTo(256)) {
      const double x = i / 255.0;
      table[i] = std::lround(255 * (x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4)));
    }
    return table;
  }();
  return levels;
}

uint32_t texelOf(const Image& image, int64_t index) {
  const mjtByte* pixel = image.pixels + index * image.channels;
  uint32_t texel = image.channels == 4 ? pixel[3] : 0xFF;
  for (int i : downFrom(3)) {
    const mjtByte level = pixel[image.channels < 3 ? 0 : i];
    texel = texel << 8 | (image.srgb ? linearLevels()[level] : level);
  }
  return texel;
}

// Each texel is the mean of those that it covers in the last level.
void addHalving(camera::Texture& texture) {
  const camera::Texture::Level from = texture.levels.back();
  const camera::Texture::Level to{std::max(from.width / 2, 1), std::max(from.height / 2, 1),
                                  std::ssize(texture.texels)};
  texture.levels.push_back(to);
  const auto covered = [](int64_t index, int count, int from_count) {
    const int64_t first = index * from_count / count;
    return run(first, (index + 1) * from_count / count - first);
  };
  for (int row : upTo(int64_t{to.height} * texture.faces)) {
    for (int column : upTo(to.width)) {
      std::array<uint32_t, 4> sums{};
      uint32_t count = 0;
      for (int64_t y : covered(row, to.height, from.height)) {
        for (int x : covered(column, to.width, from.width)) {
          const uint32_t texel = texture.texels[from.start + y * from.width + x];
          unrolled<4>([&](int i) { sums[i] += texel >> 8 * i & 0xFF; });
          count++;
        }
      }
      uint32_t mean = 0;
      unrolled<4>([&](int i) { mean |= (sums[i] + count / 2) / count << 8 * i; });
      texture.texels.push_back(mean);
    }
  }
}

camera::Texture textureOf(const Image& image, bool cube, int faces) {
  camera::Texture texture{cube, faces, {{image.width, image.height, 0}}};
  const int64_t count = int64_t{image.width} * image.height * faces;
  texture.texels.reserve(count + count / 3);
  for (int64_t i = 0; i < count; i++) texture.texels.push_back(texelOf(image, i));
  while (texture.levels.back().width > 1 || texture.levels.back().height > 1) addHalving(texture);
  return texture;
}

}  // namespace

void setMesh(const Shape& shape, camera::Mesh& mesh) {
  mesh.vertices.clear();
  mesh.vertices.reserve(shape.vertices.size());
  for (const Vertex& vertex : shape.vertices) {
    mesh.vertices.push_back({vectorAt(vertex.position), vectorAt(vertex.normal),
                             vectorAt(vertex.tint.data()) / 255.0, vertex.uv[0], vertex.uv[1]});
  }

  const size_t count = (shape.indices.empty() ? shape.vertices.size() : shape.indices.size()) / 3;
  const bool keeps_tree = count == mesh.triangles.size();
  mesh.triangles.resize(count);
  mesh.corners.resize(count);
  mesh.uv_rates.resize(count);
  std::vector<Bounds> boxes(count);
  for (unsigned triangle = 0; triangle < count; triangle++) {
    std::array<Vec3d, 3> points;
    for (int i : upTo(3)) {
      const unsigned corner = 3 * triangle + i;
      mesh.corners[triangle][i] = shape.indices.empty() ? corner : shape.indices[corner];
      points[i] = mesh.vertices[mesh.corners[triangle][i]].point;
    }
    if (!std::ranges::all_of(points, isInRange)) points = {};
    for (const Vec3d& point : points) boxes[triangle].include(point);
    mesh.triangles[triangle] = triangleOf(points[0], points[1], points[2]);
    const auto [a, b, c] = mesh.corners[triangle];
    mesh.uv_rates[triangle] = uvRates(shape.vertices[a], shape.vertices[b], shape.vertices[c]);
  }
  if (keeps_tree) return refitTree(boxes, mesh.tree);
  std::vector<int> items(count);
  std::iota(items.begin(), items.end(), 0);
  growTree(boxes, items, mesh.tree);
}

std::optional<camera::Texture> textureOf(const mjModel& m, int id) {
  Image image{nullptr, m.tex_width[id], m.tex_height[id], m.tex_nchannel[id]};
  int colorspace = m.tex_colorspace[id];
  mjtByte* loaded = nullptr;
  char error[1024];
  if (m.tex_adr[id] >= 0) {
    image.pixels = m.tex_data + m.tex_adr[id];
  } else if (api::mj_loadTexture(&m, id, &loaded, &image.width, &image.height, &colorspace, error,
                                 sizeof error) == 0) {
    image.pixels = loaded;
  } else {
    reportWarning(fmt::format("A texture is left out: {}", error));
    return std::nullopt;
  }
  const std::unique_ptr<mjtByte, decltype(&api::mju_free)> owner(loaded, api::mju_free);
  if (image.channels < 1 || image.channels > 4)
    fail("texture {} has {} channels; at most 4 can be drawn", id, image.channels);
  if (m.tex_type[id] == mjTEXTURE_2D) {
    image.srgb = colorspace == mjCOLORSPACE_SRGB;
    return textureOf(image, false, 1);
  }
  const int faces = image.height >= 6 * image.width ? 6 : 1;
  image.height = std::min(image.height, image.width);
  return textureOf(image, true, faces);
}

camera::Texture meshImageOf(const mjModel& m, int image) {
  const int* row = m.mesh_image + int64_t{3} * image;
  return textureOf({m.mesh_pixel + int64_t{3} * row[2], row[0], row[1], 3}, false, 1);
}

}  // namespace supple::viewer
