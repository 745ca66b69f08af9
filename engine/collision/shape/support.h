// The support points of a shape, for a search that asks for many of them.
#pragma once

#include "engine/collision/primitive/ellipsoid.h"
#include "engine/collision/shape/shape.h"
#include "engine/data/quirks.h"
#include "engine/math/scalar/quad.h"

namespace supple {

// A small hull is moved to the world once. Trying all its vertices is then faster than climbing.
class SupportMap {
 public:
  explicit SupportMap(const Shape& shape)
      : shape(shape),
        inset(shape.type == mjGEOM_ELLIPSOID &&
                      !hasQuirk(shape.model.opt, quirk::kCoarseEllipsoidDepth)
                  ? primitives::insetOfEllipsoid(shape.size)
                  : 0),
        quads_(shape.type == mjGEOM_MESH && shape.hull.size <= kMostQuads * kQuad
                   ? quadsFor(shape.hull.size)
                   : 0) {
    if (shape.type == kTriangle) {
      takeTriangle();
      return;
    }
    const Hull& hull = shape.hull;
    for (int q : upTo(quads_)) {
      const auto point = [&](int k) -> const auto& {
        return hull.points[hull.mesh_ids[std::min(kQuad * q + k, hull.size - 1)]];
      };
      const auto &a = point(0), &b = point(1), &c = point(2), &d = point(3);
      const auto local = [&](int i) {
        using Floats [[gnu::vector_size(16)]] = float;
        return __builtin_convertvector((Floats{a[i], b[i], c[i], d[i]}), Quad);
      };
      const Quad x = local(0), y = local(1), z = local(2);
      for (int i : upTo(3)) {
        offsets_[i][q] = x * shape.axes[i].x + y * shape.axes[i].y + z * shape.axes[i].z;
      }
    }
  }

  Vec3d operator()(const Vec3d& direction) const {
    if (inset > 0)
      return shape.support(direction) -
             direction * (inset / max(norm(direction), kShortestDirection));
    if (quads_ == 0) return shape.support(direction);
    // Each height carries its vertex in its last bits.
    constexpr int64_t kVertexBits = kMostQuads * kQuad - 1;
    Quad best = Quad{} - INFINITY;
    QuadBits vertices{0, 1, 2, 3};
    for (int q : upTo(quads_)) {
      const Quad heights = offsets_[0][q] * direction.x + offsets_[1][q] * direction.y +
                           offsets_[2][q] * direction.z;
      best = greater(reinterpret_cast<Quad>((bitsOf(heights) & ~kVertexBits) | vertices), best);
      vertices += kQuad;
    }
    const int64_t vertex = std::bit_cast<int64_t>(largest(best)) & kVertexBits;
    return shape.pos + Vec3d{numbers(offsets_[0])[vertex], numbers(offsets_[1])[vertex],
                             numbers(offsets_[2])[vertex]};
  }

  // To climb such a hull waits for memory, since each direction leads to other vertices.
  bool isLarge() const {
    constexpr int kMostCached = 64;
    return shape.type == mjGEOM_MESH && shape.hull.size > kMostCached;
  }
  void prefetch(const Vec3d& direction) const {
    shape.hull.prefetchNeighbors(shape.hull.startFor(shape.axes.toLocal(direction)));
  }
  // A point that is far along the direction, and for a large hull is one of only a few.
  Vec3d rough(const Vec3d& direction) const {
    if (!isLarge()) return (*this)(direction);
    return shape.toWorld(shape.hull.point(shape.hull.extremumFor(shape.axes.toLocal(direction))));
  }

  const Shape& shape;
  const double inset;  // how far the points lie inside the shape's core

 private:
  static constexpr int kMostQuads = 8;

  void takeTriangle() {
    quads_ = 1;
    const auto corner = [&](int k) { return shape.axes * shape.corners[k]; };
    const Vec3d a = corner(0), b = corner(1), c = corner(2);
    for (int i : upTo(3)) offsets_[i][0] = Quad{a[i], b[i], c[i], c[i]};
  }

  int quads_;
  Quad offsets_[3][kMostQuads];
};

}  // namespace supple
