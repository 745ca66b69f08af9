// What a collider finds.
#pragma once

#include <span>

#include "engine/collision/shape/shape.h"

namespace supple {

struct ContactPoint {
  double distance;  // negative when overlapping
  Vec3d pos;        // midway between the surfaces
  Vec3d normal;     // from the first shape to the second
  Vec3d tangent;    // a preferred direction across the normal, or zero
};

class Manifold {
 public:
  explicit Manifold(double margin) : margin(margin) {}

  // Keeps the touch if it is within the margin. `on_first` is on the first shape's surface.
  void add(double distance, const Vec3d& on_first, const Vec3d& normal, const Vec3d& tangent = {}) {
    add({distance, on_first + normal * (0.5 * distance), normal, tangent});
  }
  void add(const ContactPoint& touch) {
    if (touch.distance <= margin && size_ < mjMAXCONPAIR) items_[size_++] = touch;
  }

  int size() const { return size_; }
  const ContactPoint* begin() const { return items_; }
  const ContactPoint* end() const { return items_ + size_; }

  const double margin;

 private:
  ContactPoint items_[mjMAXCONPAIR];
  int size_ = 0;
};

// Moves the best four of a patch of touches to its front: the deepest, and three that span the
// most area with it. Gives their number, which is less if some coincide.
int keepCorners(std::span<ContactPoint> patch);

}  // namespace supple
