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

void addDisk(Shape& shape, double radius, double z, double facing, int slices) {
  const Ring center{0, z, 0, facing}, rim{radius, z, 0, facing};
  revolve(shape, facing < 0 ? std::vector{center, rim} : std::vector{rim, center}, slices, true);
}

void addTube(Shape& shape, double bottom, double top, int slices) {
  revolve(shape, {{1, bottom, 1, 0, 1}, {1, top, 1, 0, 0}}, slices);
}

void addCone(Shape& shape, double radius, double base, double tip, int slices) {
  const double facing = tip > base ? 1 : -1, height = abs(tip - base);
  const Ring rim{radius, base, height, facing * radius, 1},
      point{0, tip, height, facing * radius, 0};
  revolve(shape, facing > 0 ? std::vector{rim, point} : std::vector{point, rim}, slices);
  addDisk(shape, radius, base, -facing, slices);
}

// Its cells shrink toward the middle, which an endless plane keeps under the eye.
void addPlane(Shape& shape) {
  constexpr double kLines[] = {-1, -0.25, -0.0625, -0.015625, 0.015625, 0.0625, 0.25, 1};
  for (double y : kLines) {
    for (double x : kLines) shape.add({x, y, 0}, Vec3d::axis(2), x, y);
  }
  shape.joinGrid(std::size(kLines), std::size(kLines));
}

// Opposite faces have the same texture coordinates.
void addBox(Shape& shape) {
  for (int axis : upTo(3)) {
    const Vec3d right = Vec3d::axis(axis == 0), up = Vec3d::axis(axis == 2 ? 1 : 2);
    for (double side : {-1, 1}) {
      const Vec3d normal = cross(right, up) * side;
      for (double row : {-1, 1}) {
        for (double column : {-side, side})
          shape.add(normal + right * column + up * row, normal, (1 + column) / 2, (1 - row) / 2);
      }
      shape.joinGrid(2, 2);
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

void Shape::joinGrid(int rows, int columns) {
  const unsigned first = vertices.size() - rows * columns;
  for (int row : upTo(rows - 1)) {
    for (int column : upTo(columns - 1)) {
      const unsigned low = first + row * columns + column, high = low + columns;
      indices.insert(indices.end(), {low, low + 1, high + 1, low, high + 1, high});
    }
  }
}

Shape primitiveShape(Primitive primitive, int slices, int stacks) {
  // Programs count on an arrow being drawn half as long as its size says.
  constexpr double kTip = 0.5, kNeck = kTip * 2 / 3, kHeadWidth = 1.75;
  Shape shape{.lines = primitive == Primitive::kLine || primitive == Primitive::kLineBox};
  switch (primitive) {
    case Primitive::kPlane: addPlane(shape); break;
    case Primitive::kBox: addBox(shape); break;
    case Primitive::kLineBox: addBoxEdges(shape); break;
    case Primitive::kSphere: revolve(shape, arc(-kPi / 2, kPi / 2, stacks, 0), slices); break;
    case Primitive::kCapsule:
      revolve(shape, arc(-kPi / 2, 0, stacks / 2, -1), slices);
      revolve(shape, {{1, 0, 1, 0, 1, -1}, {1, 0, 1, 0, 0, 1}}, slices);
      revolve(shape, arc(0, kPi / 2, stacks / 2, 1), slices);
      break;
    case Primitive::kCylinder:
      addTube(shape, -1, 1, slices);
      for (double end : {-1, 1}) addDisk(shape, 1, end, end, slices);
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
