// Planes that let the height field collider pass over triangles. The solid goes on downward from a
// triangle, so only a plane that does not face down can have all of it behind.
#pragma once

#include "engine/collision/manifold.h"
#include "engine/data/workspace.h"
#include "engine/math/scalar/quad.h"

namespace supple {

// The last few planes that were found to lie between the terrain and the shape. One test against
// them rejects most of the triangles that are under a shape but do not touch it.
class SeparatingPlanes {
 public:
  // The shape is out of reach of all points x with dot(x, normal) < level.
  void add(const Vec3d& normal, double level) {
    if (normal.z < 0) return;
    const int slot = count_++ % (kQuads * kQuad);
    for (int i : upTo(3)) numbers(normals_[i])[slot] = normal[i];
    numbers(levels_)[slot] = level;
  }

  bool separate(const Vec3d* triangle) const {
    if (count_ == 0) return false;
    Quad widest{};
    for (int q = 0; q < kQuads; q++) {
      const auto height = [&](const Vec3d& p) {
        return normals_[0][q] * p.x + normals_[1][q] * p.y + normals_[2][q] * p.z;
      };
      const Quad highest =
          greater(height(triangle[0]), greater(height(triangle[1]), height(triangle[2])));
      widest = greater(levels_[q] - highest, widest);
    }
    return sum(widest) > 0;
  }

 private:
  static constexpr int kQuads = 2;

  Quad normals_[3][kQuads]{}, levels_[kQuads]{};
  int count_ = 0;
};

// A contact of normal n and depth d pushes the shape out of the half space
//   n . x <= min over the shape of (n . x) + d,
// so a triangle within that needs no contact of its own.
class ContactPlanes {
 public:
  ContactPlanes(const Shape& shape, Arena& arena) : shape_(shape), planes_(arena, 8) {}

  // False if an earlier contact already pushes as far that way.
  bool add(const ContactPoint& contact) {
    const Vec3d& normal = contact.normal;
    if (normal.z < -kLevel) return true;
    const double depth = -contact.distance;
    const double push = depth + kDepthSlack * abs(depth) + kRounding;
    for (Plane& plane : planes_) {
      if (dot(plane.normal, normal) < kSameCosine) continue;
      const bool deeper = depth > plane.push;
      plane.push = max(plane.push, push);
      return deeper;
    }
    planes_.push({normal, dot(shape_.support(-normal), normal) - shape_.rounding(), push});
    return true;
  }

  bool cover(const Vec3d* triangle) const {
    return std::ranges::any_of(planes_, [&](const Plane& plane) {
      const auto height = [&](int i) { return dot(triangle[i], plane.normal); };
      return max(height(0), max(height(1), height(2))) <= plane.lowest + plane.push;
    });
  }

 private:
  static constexpr double kLevel = 1e-9;           // the z of a level normal, from rounding
  static constexpr double kSameCosine = 1 - 1e-9;  // a slope's triangles differ so, as floats
  static constexpr double kDepthSlack = 0.05;      // share of the depth that may stay unresolved
  static constexpr double kRounding = 1e-7;        // m, that of a height stored as a float

  struct Plane {
    Vec3d normal;
    double lowest, push;
  };

  const Shape& shape_;
  ArenaList<Plane> planes_;
};

}  // namespace supple
