// Poses as a spec gives them, before the compiler moves anything.
#pragma once

#include "compiler/spec/element.h"
#include "compiler/spec/orientation.h"

namespace supple {

// In its frame.
template <class N>
Pose poseAsGiven(const N& node) {
  if constexpr (requires { node.fromto; }) {
    if (!std::isnan(node.fromto[0])) {
      const Vec3d from = Vec3d::load(node.fromto), to = Vec3d::load(node.fromto + 3);
      return {(from + to) * 0.5, zAxisTo(directionOf(from - to, "fromto"))};
    }
  }
  return {Vec3d::load(node.pos), resolveOrientation(node.quat, node.alt, node.origin->compiler)};
}

template <class N>
void setPose(N& node, const Pose& pose) {
  pose.pos.store(node.pos);
  pose.quat.store(node.quat);
  node.alt.type = mjORIENTATION_QUAT;
}

// Of a frame in its body. Null is the body's own.
inline Pose poseInBody(const Frame* frame) {
  Pose pose;
  for (; frame; frame = frame->frame) pose = poseAsGiven(*frame) * pose;
  return pose;
}

}  // namespace supple
