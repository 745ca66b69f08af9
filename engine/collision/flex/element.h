// The colliders of one part of a flex: a vertex, a segment, a triangle or a tetrahedron, grown by
// the flex's radius. Normals point to the part that is named last.
#pragma once

#include "engine/collision/colliders.h"
#include "engine/collision/sdf/distance_field.h"
#include "engine/data/flex_mesh.h"

namespace supple {

struct FlexElement {
  FlexElement(const Model& m, const WorldData& d, const FlexMesh& mesh, int element)
      : size(mesh.dim + 1), radius(m.flex_radius[mesh.id]) {
    for (int i : upTo(size)) corners[i] = mesh.vertices(d)[mesh.cornersOf(element)[i]];
  }
  FlexElement(const Vec3d& vertex, double radius) : size(1), radius(radius), corners{vertex} {}

  Vec3d center() const {
    Vec3d sum = corners[0];
    for (int i : run(1, size - 1)) sum += corners[i];
    return sum / size;
  }

  int size;
  double radius;
  Vec3d corners[4];
};

// An element as a geom: a sphere, a capsule or a simplex.
class ElementShape : public Shape {
 public:
  ElementShape(const Model& m, const FlexElement& element)
      : Shape(m, kSimplex, element.center(), Vec3d{element.radius, 0, 0}) {
    for (int i : upTo(4)) arms_[i] = element.corners[std::min(i, element.size - 1)] - pos;
    corners = arms_;
    if (element.size == 1) type = mjGEOM_SPHERE;
    if (element.size != 2) return;
    type = mjGEOM_CAPSULE;
    size.y = norm(arms_[0]);
    const Vec3d z = normalized(arms_[0]), x = tangentTo(z);
    axes = Mat3d::fromColumns(x, cross(z, x), z);
  }
  ElementShape(const ElementShape&) = delete;

 private:
  Vec3d arms_[4];
};

// Such an element does not collide with the body's geoms.
inline bool isAttachedTo(const FlexMesh& mesh, int element, int body) {
  return !mesh.is_interpolated &&
         std::ranges::any_of(std::span(mesh.cornersOf(element), mesh.dim + 1),
                             [&](int vertex) { return mesh.bodies[vertex] == body; });
}

// At most the distance between their cores. It stops improving once it is more than `enough`.
double gapBetween(const FlexElement& first, const FlexElement& second, double enough);

// For any geom but a plane or a distance field.
void geomElement(const Shape& geom, const FlexElement& element, Arena& scratch, Manifold& manifold);
void fieldElement(const DistanceField& field, const FlexElement& element, int iterations,
                  Manifold& manifold);
void elementElement(const Model& m, const FlexElement& first, const FlexElement& second,
                    Arena& scratch, Manifold& manifold);

}  // namespace supple
