// The velocity that contacts see in a mocap body, and in all the bodies below it. The user gives
// only poses, so it is inferred from how those change, with mjData.mocap_carry.
#pragma once

#include "engine/data/quirks.h"
#include "engine/data/view.h"

namespace supple {

inline bool infersMocapMotion(const Model& m) {
  return m.nmocap > 0 && !hasQuirk(m.opt, quirk::kMotionlessMocap);
}

inline bool ridesMocap(const Model& m, int body) {
  return m.body_mocapid[m.body_rootid[body]] >= 0;
}

// Whether a mocap body can move one of these two against the other.
inline bool mocapMovesPair(const Model& m, int body1, int body2) {
  return infersMocapMotion(m) && m.body_rootid[body1] != m.body_rootid[body2] &&
         (ridesMocap(m, body1) || ridesMocap(m, body2));
}

// At some point, in world axes. It comes on top of what qvel gives.
template <Scalar T>
struct MocapMotion {
  // Of a contact with this normal. The part of its `depth` that the velocity is yet to undo, and
  // that its spring must therefore leave alone.
  T pendingDepth(const Vec3<T>& normal, T depth) const {
    return clamp(-dot(normal, lead), T(0.0), max(depth, 0.0));
  }

  Motion<T> velocity;
  Vec3<T> lead;  // how far a pose that is set once in several steps is ahead of that velocity
};

// Of the point of a body that rides a mocap body, in the step that is about to be taken. It reads
// xpos and xquat, which are what the contacts were found with.
template <Scalar T>
MocapMotion<T> mocapMotion(const Model& m, const Data<T>& d, int body, const Vec3<T>& point);

// Of the second body against the first. Either may be any body.
template <Scalar T>
MocapMotion<T> relativeMocapMotion(const Model& m, const Data<T>& d, int body1, int body2,
                                   const Vec3<T>& point);

// Moves mocap_carry on by a step.
template <Scalar T>
void advanceMocapMotion(const Model& m, Data<T>& d);

}  // namespace supple
