// A long shape can lie in a hollow with one end, and go through its wall with the other.
#pragma once

#include <algorithm>

#include "engine/collision/manifold.h"

namespace supple {

// Whether a face of the first shape, with this point and normal, is far along such a hollow from
// all these contacts. No push by them can then free it.
inline bool isElsewhere(std::span<const ContactPoint> contacts, const Vec3d& point,
                        const Vec3d& normal) {
  constexpr double kLikeCosine = 0.95;
  return std::ranges::all_of(contacts, [&](const ContactPoint& contact) {
    const Vec3d offset = point - contact.pos;
    const double depth = abs(contact.distance);
    return dot(normal, contact.normal) < kLikeCosine && dot(offset, contact.normal) > depth &&
           dot(offset, normal) < -depth;
  });
}

}  // namespace supple
