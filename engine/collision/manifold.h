// What a collider finds, for one world or for lanes.
#pragma once

#include <cassert>
#include <span>

#include "engine/collision/shape/shape.h"

namespace supple {

template <Scalar T>
struct ContactPointOf {
  // Side 0 is the first shape.
  Vec3<T> on(int side) const { return pos + normal * ((side - 0.5) * distance); }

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
    if (any(distance <= margin))
      add({distance, on_first + normal * (0.5 * distance), normal, tangent});
  }

  // Each lane puts it in its own next place, so there are no more points than one lane has.
  void add(const Point& point) {
    const MaskOf<T> present = point.distance <= margin;
    if constexpr (!kOneWorld<T>) {
      for (int k : upTo(size_)) {
        const MaskOf<T> here = present && !(counts_ != k);
        if (!any(here)) continue;
        Point& old = points_[k];
        old = {select(here, point.distance, old.distance), select(here, point.pos, old.pos),
               select(here, point.normal, old.normal), select(here, point.tangent, old.tangent)};
      }
    }
    const MaskOf<T> is_new = present && !(counts_ < size_);
    counts_ += select(present, T(1.0), T(0.0));
    if (!any(is_new) || size_ == mjMAXCONPAIR) return;
    points_[size_] = point;
    points_[size_++].distance = select(is_new, point.distance, T(INFINITY));
  }

  void clear() {
    counts_ = 0.0;
    size_ = 0;
  }
  void clearLane(int i) {
    for (Point& point : std::span(points_, size_)) setLane(point.distance, i, INFINITY);
  }

  // Of a lane that has none.
  void addInLane(int i, const ManifoldOf<double>& found) {
    while (size_ < found.size()) points_[size_++] = {.distance = INFINITY};
    for (Point* packed = points_; const ContactPointOf<double>& point : found) {
      setLane(packed->distance, i, point.distance);
      setLane(packed->pos, i, point.pos);
      setLane(packed->normal, i, point.normal);
      setLane(packed++->tangent, i, point.tangent);
    }
  }

  void preferTangent(MaskOf<T> lanes, const Vec3<T>& tangent) {
    for (Point& point : std::span(points_, size_))
      point.tangent = select(lanes, tangent, point.tangent);
  }

  int size() const { return size_; }
  const Point* begin() const { return points_; }
  const Point* end() const { return points_ + size_; }

  const T margin;

 private:
  Point points_[mjMAXCONPAIR];
  T counts_ = 0.0;  // of each lane
  int size_ = 0;
};

using ContactPoint = ContactPointOf<double>;
using Manifold = ManifoldOf<double>;

// Moves the best four points of a patch to its front: the deepest, and three that span the most
// area with it. Gives their number, which is less if some coincide.
int keepCorners(std::span<ContactPoint> patch);

// Adds points that many triangles gave, in the frame of the shape that has those. Points with like
// normals form one patch. Only its corners are kept, or its deepest point if one shape is smooth,
// so that the stiffness of a contact does not depend on how fine the triangles are.
void addPatches(std::span<ContactPoint> points, const Shape& frame, bool is_smooth,
                Manifold& manifold);

// The points that a collider found with the shapes in the other order.
void addReversed(const Manifold& reversed, Manifold& manifold);

}  // namespace supple
