#include <algorithm>

#include "viewer/render/shapes.h"

namespace supple::viewer {
namespace {

void addFlatTriangle(Shape& shape, const Vec3d& a, const Vec3d& b, const Vec3d& c) {
  const Vec3d normal = normalized(cross(b - a, c - a));
  for (const Vec3d& corner : {a, b, c})
    shape.indices.push_back(shape.add(corner, normal, corner.x, corner.y));
}

// Shares a vertex between the faces that agree on its normal and texture coordinates.
class Welder {
 public:
  Welder(Shape& shape, int points) : shape_(shape), latest_(points, -1) {}

  void addCorner(int point, const Vec3d& position, const Vec3d& normal, const float* uv,
                 const std::array<mjtByte, 4>& tint) {
    constexpr int kMostTries = 8;  // keeps a fan of many faces linear
    int tries = 0;
    for (int i = latest_[point]; i >= 0 && tries++ < kMostTries; i = earlier_[i]) {
      const Vertex& known = shape_.vertices[i];
      if (known.uv[0] == uv[0] && known.uv[1] == uv[1] && known.tint == tint &&
          dot(vectorAt(known.normal), normal) > 0.9999)
        return shape_.indices.push_back(i);
    }
    earlier_.push_back(latest_[point]);
    shape_.indices.push_back(latest_[point] = shape_.add(position, normal, uv[0], uv[1]));
    shape_.vertices.back().tint = tint;
  }

 private:
  Shape& shape_;
  std::vector<int> latest_, earlier_;
};

// `face` counts from the mesh's first. `colors` are those of its corners, or null.
void addFace(const mjModel& m, int mesh, int face, const mjtByte* colors, Welder& welder) {
  constexpr double kCreaseCosine = 0.8;
  const float* points = m.mesh_vert + int64_t{3} * m.mesh_vertadr[mesh];
  const float* normals = m.mesh_normal + int64_t{3} * m.mesh_normaladr[mesh];
  const int first_uv = m.mesh_texcoordadr[mesh];
  const int64_t first = int64_t{3} * (m.mesh_faceadr[mesh] + face);
  const int* corners = m.mesh_face + first;
  const Vec3d origin = vectorAt(points, corners[0]);
  const Vec3d flat = normalized(
      cross(vectorAt(points, corners[1]) - origin, vectorAt(points, corners[2]) - origin));
  for (int i : upTo(3)) {
    const Vec3d smooth = vectorAt(normals, m.mesh_facenormal[first + i]);
    const float* uv =
        first_uv < 0 ? points + int64_t{3} * corners[i]
                     : m.mesh_texcoord + int64_t{2} * (first_uv + m.mesh_facetexcoord[first + i]);
    std::array<mjtByte, 4> tint{};
    if (colors) std::copy_n(colors + int64_t{3} * i, 3, tint.begin());
    welder.addCorner(corners[i], vectorAt(points, corners[i]),
                     dot(smooth, flat) < kCreaseCosine ? flat : smooth, uv, tint);
  }
}

}  // namespace

Shape meshShape(const mjModel& m, int mesh) {
  Shape shape;
  Welder welder(shape, m.mesh_vertnum[mesh]);
  for (int face : upTo(m.mesh_facenum[mesh])) addFace(m, mesh, face, nullptr, welder);
  return shape;
}

std::map<int, Shape> paintedShapes(const mjModel& m, int mesh) {
  std::map<int, Shape> shapes;
  if (m.mesh_paintadr[mesh] < 0) return shapes;
  std::map<int, Welder> welders;
  for (int face : upTo(m.mesh_facenum[mesh])) {
    const int64_t row = m.mesh_paintadr[mesh] + face;
    const int image = m.mesh_paintimage[row];
    Welder& welder = welders.try_emplace(image, shapes[image], m.mesh_vertnum[mesh]).first->second;
    addFace(m, mesh, face, m.mesh_paint + 9 * row, welder);
  }
  return shapes;
}

Shape hullShape(const mjModel& m, int mesh) {
  Shape shape;
  if (m.mesh_graphadr[mesh] < 0) return shape;
  // The graph has two counts, three entries per vertex and three per face, and then the faces.
  const int* graph = m.mesh_graph + m.mesh_graphadr[mesh];
  const int* faces = graph + 2 + 3 * (graph[0] + graph[1]);
  const auto corner = [&](int i) { return vectorAt(m.mesh_vert, m.mesh_vertadr[mesh] + faces[i]); };
  for (int face : upTo(graph[1]))
    addFlatTriangle(shape, corner(3 * face), corner(3 * face + 1), corner(3 * face + 2));
  return shape;
}

Shape heightFieldShape(const mjModel& m, int field) {
  const int rows = m.hfield_nrow[field], columns = m.hfield_ncol[field];
  const double* size = m.hfield_size + 4 * field;
  const auto top = [&](int row, int column) {
    row = std::clamp(row, 0, rows - 1);
    column = std::clamp(column, 0, columns - 1);
    return Vec3d{size[0] * (2.0 * column / (columns - 1) - 1),
                 size[1] * (2.0 * row / (rows - 1) - 1),
                 size[2] * m.hfield_data[m.hfield_adr[field] + row * columns + column]};
  };
  Shape shape;
  if (rows < 2 || columns < 2) return shape;
  for (int row : upTo(rows)) {
    for (int column : upTo(columns)) {
      const Vec3d point = top(row, column);
      const Vec3d normal = cross(top(row, column + 1) - top(row, column - 1),
                                 top(row + 1, column) - top(row - 1, column));
      shape.add(point, normalized(normal), point.x, point.y);
    }
  }
  shape.joinGrid(rows, columns, Shape::Diagonal::kRising);

  const auto base = [&](const Vec3d& point) { return Vec3d{point.x, point.y, -size[3]}; };
  const auto addQuad = [&](const Vec3d& a, const Vec3d& b, const Vec3d& c, const Vec3d& d) {
    addFlatTriangle(shape, a, b, c);
    addFlatTriangle(shape, a, c, d);
  };
  const auto addWall = [&](const Vec3d& left, const Vec3d& right) {
    addQuad(base(left), base(right), right, left);
  };
  for (int i : upTo(columns - 1)) {
    addWall(top(0, i), top(0, i + 1));
    addWall(top(rows, i + 1), top(rows, i));
  }
  for (int i : upTo(rows - 1)) {
    addWall(top(i + 1, 0), top(i, 0));
    addWall(top(i, columns), top(i + 1, columns));
  }
  addQuad(base(top(0, 0)), base(top(rows, 0)), base(top(rows, columns)), base(top(0, columns)));
  return shape;
}

Shape flexShape(const mjvScene& scene, int first_face, int faces) {
  Shape shape;
  for (int64_t corner : run(3 * first_face, 3 * faces)) {
    const float* uv = scene.flextexcoord + 2 * corner;
    shape.add(vectorAt(scene.flexface, corner), vectorAt(scene.flexnormal, corner), uv[0], uv[1]);
  }
  return shape;
}

Shape skinShape(const mjModel& m, int skin) {
  const int* faces = m.skin_face + 3 * m.skin_faceadr[skin];
  Shape shape{.vertices = std::vector<Vertex>(m.skin_vertnum[skin]),
              .indices = {faces, faces + 3 * m.skin_facenum[skin]}};
  const int first_uv = m.skin_texcoordadr[skin];
  for (int i : upTo(m.skin_vertnum[skin])) {
    std::copy_n(first_uv < 0 ? m.skin_vert + 3 * (m.skin_vertadr[skin] + i)
                             : m.skin_texcoord + 2 * (first_uv + i),
                2, shape.vertices[i].uv);
  }
  return shape;
}

}  // namespace supple::viewer
