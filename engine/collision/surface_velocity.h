// Surfaces that move while their geoms do not, such as belts, and those that a mocap body moves.
#pragma once

#include <optional>

#include "engine/collision/mocap_motion.h"

namespace supple {

// Of a geom's surface at a point, in world axes. `given` is its row of geom_surfacevel.
template <Scalar T>
Motion<T> surfaceMotion(const T* given, const Vec3<T>& pos, const Mat3<T>& axes,
                        const Vec3<T>& point) {
  const Vec3<T> spin = axes * Vec3<T>::load(given + 3);
  return {spin, axes * Vec3<T>::load(given) + cross(spin, point - pos)};
}

// A relative motion's rates along a contact's two tangents, and about its normal.
template <Scalar T>
Vec3<T> slidingRates(const Mat3<T>& frame, const Motion<T>& relative) {
  return {dot(frame[1], relative.linear), dot(frame[2], relative.linear),
          dot(frame[0], relative.angular)};
}

// Of a contact's second side against its first, if a mocap body can move either.
// mjContact.surfacevel has only the part that slides and spins.
std::optional<MocapMotion<double>> mocapMotionAt(const Model& m, const WorldData& d,
                                                 const mjContact& contact);

}  // namespace supple
