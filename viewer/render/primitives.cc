#include <algorithm>

#include "viewer/render/shapes.h"

namespace supple::viewer {
namespace {

// A point on the outline of a solid of revolution.
struct Ring {
  double radius, z, normal_radius, normal_z, v;
  float end = 0;
};

// The rings go from bottom to top. On a flat face, the texture is projected along z.
void revolve(Shape& shape, const std::vector<Ring>& rings, int slices, bool flat = false) {
  for (const Ring& ring : rings) {
    for (int i : upTo(slices + 1)) {
      const double u = 1.0 * i / slices, angle = 2 * kPi * (i % slices) / slices;
      const Vec3d outward{cos(angle), sin(angle), 0}, up = Vec3d::axis(2);
      const Vec3d point = outward * ring.radius + up * ring.z;
      shape.add(point, normalized(outward * ring.normal_radius + up * ring.normal_z),
                flat ? (1 + point.x) / 2 : u, flat ? (1 + point.y) / 2 : ring.v, ring.end);
    }
  }
  shape.joinGrid(rings.size(), slices + 1);
}

// Part of a sphere, between two latitudes.
std::vector<Ring> arc(double from, double to, int stacks, float end) {
  std::vector<Ring> rings;
  for (int i : upTo(stacks + 1)) {
    const double share = 1.0 * i / stacks, latitude = std::lerp(from, to, share);
    rings.push_back({cos(latitude), sin(latitude), cos(latitude), sin(latitude), 1 - share, end});
  }
  return rings;
}

void addDisk(Shape& shape, double radius, double z, double facing, int slices, int bands = 1) {
  std::vector<Ring> rings;
  for (int i : upTo(bands + 1))
    rings.push_back({radius * (facing < 0 ? i : bands - i) / bands, z, 0, facing});
  revolve(shape, rings, slices, true);
}

// `stretch` is 1 for the tube of a capsule, whose length is that by which its caps move apart.
void addTube(Shape& shape, double bottom, double top, int slices, int stacks = 1,
             float stretch = 0) {
  std::vector<Ring> rings;
  for (int i : upTo(stacks + 1)) {
    const double share = 1.0 * i / stacks;
    rings.push_back(
        {1, std::lerp(bottom, top, share), 1, 0, 1 - share, stretch * float(2 * share - 1)});
  }
  revolve(shape, rings, slices);
}

void addCone(Shape& shape, double radius, double base, double tip, int slices) {
  const double facing = tip > base ? 1 : -1, height = abs(tip - base);
  const Ring rim{radius, base, height, facing * radius, 1},
      point{0, tip, height, facing * radius, 0};
  revolve(shape, facing > 0 ? std::vector{rim, point} : std::vector{point, rim}, slices);
  addDisk(shape, radius, base, -facing, slices);
}

void addPlane(Shape& shape, const std::vector<double>& columns, const std::vector<double>& rows) {
  for (double y : rows) {
    for (double x : columns) shape.add({x, y, 0}, Vec3d::axis(2), x, y);
  }
  shape.joinGrid(rows.size(), columns.size());
}

// Its cells shrink toward the middle, which an endless plane keeps under the eye.
void addPlane(Shape& shape) {
  const std::vector<double> lines{-1, -0.25, -0.0625, -0.015625, 0.015625, 0.0625, 0.25, 1};
  addPlane(shape, lines, lines);
}

// From -1 to 1.
std::vector<double> linesOf(const PlaneCells& cells) {
  constexpr int kUnmergedCells = 32;
  constexpr double kLastLine = 1 - 1e-6;  // leaves no sliver at the edge
  std::vector<double> lines{0, -1, 1};
  for (int i = 1; i * cells.width < kLastLine;
       i += cells.endless && i >= kUnmergedCells ? i / 4 : 1)
    lines.insert(lines.end(), {-i * cells.width, i * cells.width});
  std::ranges::sort(lines);
  return lines;
}

// Opposite faces have the same texture coordinates.
void addBox(Shape& shape, int quads) {
  for (int axis : upTo(3)) {
    const Vec3d right = Vec3d::axis(axis == 0), up = Vec3d::axis(axis == 2 ? 1 : 2);
    for (double side : {-1, 1}) {
      const Vec3d normal = cross(right, up) * side;
      for (int i : upTo(quads + 1)) {
        for (int j : upTo(quads + 1)) {
          const double row = 2.0 * i / quads - 1, column = side * (2.0 * j / quads - 1);
          shape.add(normal + right * column + up * row, normal, (1 + column) / 2, (1 - row) / 2);
        }
      }
      shape.joinGrid(quads + 1, quads + 1);
    }
  }
}

void addBoxEdges(Shape& shape) {
  for (int axis : upTo(3)) {
    for (int corner : upTo(8)) {
      Vec3d point;
      for (int i : upTo(3)) point[(axis + i) % 3] = corner >> i & 1 ? 1 : -1;
      shape.add(point, point, 0, 0);
    }
  }
}

}  // namespace

unsigned Shape::add(const Vec3d& position, const Vec3d& normal, double u, double v, float end) {
  Vertex& vertex = vertices.emplace_back(Vertex{.end = end, .uv = {float(u), float(v)}});
  position.store(vertex.position);
  normal.store(vertex.normal);
  return vertices.size() - 1;
}

void Shape::joinGrid(int rows, int columns, Diagonal diagonal) {
  const unsigned first = vertices.size() - rows * columns;
  for (int row : upTo(rows - 1)) {
    for (int column : upTo(columns - 1)) {
      const unsigned low = first + row * columns + column, high = low + columns;
      if (diagonal == Diagonal::kRising) {
        indices.insert(indices.end(), {low, low + 1, high + 1, low, high + 1, high});
      } else {
        indices.insert(indices.end(), {low, low + 1, high, low + 1, high + 1, high});
      }
    }
  }
}

Shape griddedPlaneShape(const std::array<PlaneCells, 2>& cells) {
  Shape shape;
  addPlane(shape, linesOf(cells[0]), linesOf(cells[1]));
  return shape;
}

Shape discShape(double hole) {
  constexpr int kSlices = 64;
  Shape shape;
  for (double radius : {1.0, hole}) {
    for (int i : upTo(kSlices + 1)) {
      const Vec3d point = Vec3d{cos(2 * kPi * i / kSlices), sin(2 * kPi * i / kSlices), 0} * radius;
      shape.add(point, Vec3d::axis(2), (1 + point.x) / 2, (1 - point.y) / 2);
    }
  }
  shape.joinGrid(2, kSlices + 1);
  return shape;
}

Shape primitiveShape(Primitive primitive, const Cuts& cuts) {
  const auto [slices, stacks, tube_stacks, quads] = cuts;
  // Programs count on an arrow being drawn half as long as its size says.
  constexpr double kTip = 0.5, kNeck = kTip * 2 / 3, kHeadWidth = 1.75;
  Shape shape{.lines = primitive == Primitive::kLine || primitive == Primitive::kLineBox};
  switch (primitive) {
    case Primitive::kPlane: addPlane(shape); break;
    case Primitive::kBox: addBox(shape, quads); break;
    case Primitive::kLineBox: addBoxEdges(shape); break;
    case Primitive::kSphere: revolve(shape, arc(-kPi / 2, kPi / 2, stacks, 0), slices); break;
    case Primitive::kCapsule:
      revolve(shape, arc(-kPi / 2, 0, stacks / 2, -1), slices);
      addTube(shape, 0, 0, slices, tube_stacks, 1);
      revolve(shape, arc(0, kPi / 2, stacks / 2, 1), slices);
      break;
    case Primitive::kCylinder:
      addTube(shape, -1, 1, slices, tube_stacks);
      for (double end : {-1, 1}) addDisk(shape, 1, end, end, slices, std::max(tube_stacks / 2, 1));
      break;
    case Primitive::kArrow:
    case Primitive::kPin:
      addDisk(shape, 1, 0, -1, slices);
      addTube(shape, 0, kNeck, slices);
      addCone(shape, primitive == Primitive::kPin ? 1 : kHeadWidth, kNeck, kTip, slices);
      break;
    case Primitive::kDoubleArrow:
      addTube(shape, -kNeck, kNeck, slices);
      for (double end : {-1, 1}) addCone(shape, kHeadWidth, end * kNeck, end * kTip, slices);
      break;
    case Primitive::kLine:
      for (double z : {0, 1}) shape.add({0, 0, z}, Vec3d::axis(2), 0, 0);
      break;
    default:
      for (const Vec3d& corner : {Vec3d{}, Vec3d::axis(0), Vec3d::axis(1)})
        shape.add(corner, Vec3d::axis(2), corner.x, corner.y);
  }
  return shape;
}

}  // namespace supple::viewer
