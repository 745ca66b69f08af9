// Poses as a spec gives them, before the compiler moves anything.
#pragma once

#include <algorithm>

#include "compiler/spec/orientation.h"
#include "compiler/spec/spec.h"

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

// Of a geom or a site that has no mesh.
template <class N>
Vec3d sizeAsGiven(const N& node) {
  Vec3d size = Vec3d::load(node.size);
  if (std::isnan(node.fromto[0])) return size;
  const bool round = node.type == mjGEOM_CAPSULE || node.type == mjGEOM_CYLINDER;
  size.y = size.x;
  size[round ? 1 : 2] = 0.5 * norm(Vec3d::load(node.fromto) - Vec3d::load(node.fromto + 3));
  return size;
}

template <class N>
void setPose(N& node, const Pose& pose) {
  pose.pos.store(node.pos);
  pose.quat.store(node.quat);
  node.alt.type = mjORIENTATION_QUAT;
}

inline double massFactorOf(const mjsFrame& frame) {
  return frame.massscale == 0 ? frame.scale[0] * frame.scale[1] * frame.scale[2] : frame.massscale;
}

inline bool isScaling(const mjsFrame& frame) {
  return std::ranges::count(frame.scale, 1.0) != 3 || massFactorOf(frame) != 1;
}

inline bool isUniform(const mjsFrame& frame) {
  return frame.scale[0] == frame.scale[1] && frame.scale[0] == frame.scale[2];
}

inline Mat3d diagonalMatrix(const Vec3d& entries) {
  return {{{entries.x, 0, 0}, {0, entries.y, 0}, {0, 0, entries.z}}};
}

// Of a frame in its body. Null is the body's own.
inline Pose poseInBody(const Frame* frame) {
  Pose pose;
  for (; frame; frame = frame->frame) pose = poseAsGiven(*frame) * pose;
  return pose;
}

}  // namespace supple
