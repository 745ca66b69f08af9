// A triangle or a tetrahedron whose strain is uniform.
#pragma once

#include <span>

#include "engine/math/spatial/simplex.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

struct LinearElement {
  LinearElement(int dim, const int* corners, std::span<const Vec3d> rest) {
    const auto arm = [&](int i) { return rest[corners[i]] - rest[corners[0]]; };
    const Vec3d a = arm(1), b = arm(2), c = dim == 3 ? arm(3) : normalized(cross(a, b));
    const double determinant = dot(cross(a, b), c);
    measure = abs(determinant) / (dim == 3 ? 6 : 2);
    is_flat = !(abs(determinant) > 1e-12 * norm(a) * norm(b) * norm(c));
    gradients[1] = cross(b, c) / determinant;
    gradients[2] = cross(c, a) / determinant;
    gradients[3] = dim == 3 ? cross(a, b) / determinant : Vec3d{};
    gradients[0] = -(gradients[1] + gradients[2] + gradients[3]);
  }

  Vec3d gradients[4];  // of its barycentric coordinates
  double measure;      // its area or volume
  bool is_flat;
};

}  // namespace supple
