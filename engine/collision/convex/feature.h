// Contact patches, from clipping the flat part of one shape against that of the other.
#pragma once

#include "engine/collision/manifold.h"

namespace supple {

// A point, a segment or a convex polygon of a shape's core, in world coordinates.
struct Feature {
  static constexpr int kMostCorners = 32;

  static Feature faceOf(const TriangleCorners& triangle, const Vec3d& normal) {
    Feature face;
    for (const Vec3d& corner : triangle) face.add(corner);
    face.normal = normal;
    return face;
  }

  void add(const Vec3d& corner) {
    assert(size < std::ssize(corners));
    corners[size++] = corner;
  }
  bool isFace() const { return size > 2; }

  // Cuts away the part where dot(p, outward) > limit.
  void clip(const Vec3d& outward, double limit);
  // Cuts away the part outside the prism that `face` sweeps along `direction`.
  void clipTo(const Feature& face, const Vec3d& direction);

  Vec3d corners[2 * kMostCorners + 2];  // clipping can add a corner per side of the other face
  int size = 0;
  Vec3d normal;  // of a face, outward
};

// The largest feature that faces the unit vector `direction` to within an angle of this sine.
Feature featureFacing(const Shape& shape, const Vec3d& direction, double tolerance);

}  // namespace supple
