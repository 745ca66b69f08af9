// A geom as the colliders see it.
#pragma once

#include <cassert>
#include <span>

#include "engine/collision/shape/hull.h"
#include "engine/collision/shape/triangle.h"
#include "engine/data/quirks.h"

namespace supple {

// A divisor for the length of a search direction, which may be very short or zero.
constexpr double kShortestDirection = 1e-100;

inline TriangleCorners cornersOf(const Model& m, int mesh, int face) {
  const auto corner = [&](int i) {
    return Vec3d::load(
        m.mesh_vert[m.mesh_vertadr[mesh] + m.mesh_face[m.mesh_faceadr[mesh] + face][i]].data());
  };
  return {corner(0), corner(1), corner(2)};
}

// Whether a geom collides by its signed distance. One of type sdf that has only triangles, and
// knows its ridges, collides as any mesh does.
inline bool isField(const Model& m, int geom) {
  return m.geom_type[geom] == mjGEOM_SDF &&
         (m.geom_plugin[geom] >= 0 || m.mesh_surface[m.geom_dataid[geom]] == mjSURFACE_HULL);
}

// The type of shape that a geom collides as.
inline int shapeType(const Model& m, int geom) {
  const int type = m.geom_type[geom];
  return type == mjGEOM_SDF && !isField(m, geom) ? int{mjGEOM_MESH} : type;
}

// Whether it is a mesh whose hull is only the first test.
inline bool isConcave(const Model& m, int geom) {
  if (shapeType(m, geom) != mjGEOM_MESH || m.geom_dataid[geom] < 0) return false;
  return m.mesh_surface[m.geom_dataid[geom]] >= mjSURFACE_SOLID &&
         (m.geom_type[geom] == mjGEOM_SDF || !hasQuirk(m.opt, quirk::kMeshesAreHulls));
}

// A robot's links often brush each other, and their triangles would then cost many times its step.
inline bool meetAsHulls(const Model& m, int first, int second) {
  return m.geom_plainlink[first] && m.geom_plainlink[second];
}

// Not a geom type: the hull of some points of a height field, extruded down to z = -size.z.
constexpr int kPrism = mjNGEOMTYPES;
// Nor this: a mesh that has no hull, since none of its geoms collided when it was compiled.
constexpr int kPointCloud = kPrism + 1;
// Nor this: a triangle or a tetrahedron of a flex, grown by size.x.
constexpr int kSimplex = kPointCloud + 1;
// Nor this: a face of a concave mesh.
constexpr int kTriangle = kSimplex + 1;

struct Shape {
  Shape(const Model& m, const WorldData& d, int geom)
      : Shape(m, geom, d.geom_xpos[geom], d.geom_xmat[geom]) {}
  Shape(const Model& m, int geom, const Vec3d& center, const Mat3d& rotation)
      : model(m),
        type(shapeType(m, geom)),
        data(m.geom_dataid[geom]),
        is_plain_link(m.geom_plainlink[geom]),
        pos(center),
        axes(rotation),
        size(m.geom_size[geom]) {
    if (type == mjGEOM_MESH && m.mesh_graphadr[data] < 0) type = kPointCloud;
    if (type != mjGEOM_MESH) return;
    hull = Hull(m, data);
    is_concave = isConcave(m, geom);
  }
  Shape(const Model& m, int shape_type, const Vec3d& center, const Vec3d& sizes)
      : model(m), type(shape_type), data(-1), pos(center), axes(Mat3d::identity()), size(sizes) {}

  Vec3d toWorld(const Vec3d& local) const { return pos + axes * local; }
  Vec3d toLocal(const Vec3d& point) const { return axes.toLocal(point - pos); }
  // The same shape, with its pose given in the frame of another.
  Shape in(const Shape& frame) const {
    Shape moved = *this;
    moved.pos = frame.toLocal(pos);
    moved.axes = frame.axes.transposed() * axes;
    return moved;
  }
  Vec3d zAxis() const { return axes.column(2); }

  // A sphere is a point, and a capsule a segment, grown by this radius. The rest is the core.
  double rounding() const {
    return type == mjGEOM_SPHERE || type == mjGEOM_CAPSULE || type == kSimplex ? size.x : 0;
  }

  // It touches a convex shape at one point only.
  bool isSmooth() const { return type == mjGEOM_SPHERE || type == mjGEOM_ELLIPSOID; }

  // The point of the core that is farthest along a direction of any length.
  Vec3d support(const Vec3d& direction) const {
    return toWorld(localSupport(axes.toLocal(direction)));
  }
  Vec3d localSupport(const Vec3d& direction) const;

  const Model& model;
  int type, data;
  bool is_plain_link = false;
  bool is_concave = false;
  Vec3d pos;
  Mat3d axes;
  Vec3d size;
  Hull hull{};
  std::span<const Vec3d> corners;  // in its frame: a prism's top, a simplex's four, or a triangle
};

inline Vec3d Shape::localSupport(const Vec3d& direction) const {
  switch (type) {
    case mjGEOM_MESH: return hull.farthest(direction).point;
    case mjGEOM_BOX:
      return {std::copysign(size.x, direction.x), std::copysign(size.y, direction.y),
              std::copysign(size.z, direction.z)};
    case mjGEOM_CAPSULE: return {0, 0, std::copysign(size.y, direction.z)};
    case mjGEOM_ELLIPSOID: {
      const Vec3d stretched = scale(size, direction);
      return scale(size, stretched) / max(norm(stretched), kShortestDirection);
    }
    case mjGEOM_CYLINDER: {
      const double reach =
          size.x / max(sqrt(square(direction.x) + square(direction.y)), kShortestDirection);
      return {direction.x * reach, direction.y * reach, std::copysign(size.y, direction.z)};
    }
    case kPointCloud: {
      const auto point = [](const auto& vertex) { return Vec3d::load(vertex.data()); };
      const auto* first = model.mesh_vert + model.mesh_vertadr[data];
      return point(*std::ranges::max_element(
          first, first + model.mesh_vertnum[data], {},
          [&](const auto& vertex) { return dot(point(vertex), direction); }));
    }
    case kPrism: {
      const auto corner = [&](const Vec3d& top) {
        return direction.z >= 0 ? top : Vec3d{top.x, top.y, -size.z};
      };
      Vec3d best = corner(corners[0]);
      for (const Vec3d& top : corners.subspan(1))
        best = dot(corner(top) - best, direction) > 0 ? corner(top) : best;
      return best;
    }
    case kSimplex: {
      assert(corners.size() == 4);
      const auto farther = [&](int a, int b) {
        return dot(corners[b] - corners[a], direction) > 0 ? b : a;
      };
      return corners[farther(farther(0, 1), farther(2, 3))];
    }
    case kTriangle:
      return std::ranges::max(corners, {}, [&](const Vec3d& p) { return dot(p, direction); });
    default: return {};
  }
}

// Whether triangles may have to decide how two shapes meet.
inline bool needSurfaces(const Shape& first, const Shape& second) {
  return (first.is_concave || second.is_concave) && first.type != mjGEOM_PLANE &&
         !(first.is_plain_link && second.is_plain_link);
}

class TriangleShape : public Shape {
 public:
  TriangleShape(const Model& m, const TriangleCorners& points)
      : Shape(m, kTriangle, (points[0] + points[1] + points[2]) / 3, Vec3d{}),
        arms_{points[0] - pos, points[1] - pos, points[2] - pos} {
    corners = arms_;
  }
  TriangleShape(const TriangleShape&) = delete;

 private:
  TriangleCorners arms_;
};

}  // namespace supple
