// What a collider finds, for one world or for lanes.
#pragma once

#include <cassert>
#include <span>

#include "engine/collision/shape/shape.h"

namespace supple {

template <Scalar T>
struct ContactPointOf {
  T distance;       // negative when overlapping; infinite in a lane that does not have the point
  Vec3<T> pos;      // midway between the surfaces
  Vec3<T> normal;   // from the first shape to the second
  Vec3<T> tangent;  // a preferred direction across the normal, or zero
};

// The points at which two shapes are within a margin of each other.
template <Scalar T>
class ManifoldOf {
 public:
  using Point = ContactPointOf<T>;

  explicit ManifoldOf(T margin) : margin(margin) {}

  // Keeps the point if it is within the margin. `on_first` is on the first shape's surface.
  void add(T distance, const Vec3<T>& on_first, const Vec3<T>& normal,
           const Vec3<T>& tangent = {}) {
    if (accepts(distance))
      points_[size_++] = {distance, on_first + normal * (0.5 * distance), normal, tangent};
  }
  void add(const Point& point) {
    if (accepts(point.distance)) points_[size_++] = point;
  }

  // For filling the lanes one at a time. A point that is new is in none of them.
  Point& growTo(int index) {
    assert(index <= size_ && index < mjMAXCONPAIR);
    if (index == size_) points_[size_++] = {.distance = INFINITY};
    return points_[index];
  }

  int size() const { return size_; }
  const Point* begin() const { return points_; }
  const Point* end() const { return points_ + size_; }

  const T margin;

 private:
  bool accepts(T distance) const { return any(distance <= margin) && size_ < mjMAXCONPAIR; }

  Point points_[mjMAXCONPAIR];
  int size_ = 0;
};

using ContactPoint = ContactPointOf<double>;
using Manifold = ManifoldOf<double>;

// Moves the best four points of a patch to its front: the deepest, and three that span the most
// area with it. Gives their number, which is less if some coincide.
int keepCorners(std::span<ContactPoint> patch);

}  // namespace supple
