// The gradient by a motion is laid out as a force, and that by a force as a motion.
#pragma once

#include "engine/data/view.h"
#include "engine/math/scalar/tape.h"

namespace supple::adjoints {

// The gradient of  a . I b  by the numbers of I.
inline Inertia<Pack> byInertia(const Motion<Pack>& a, const Motion<Pack>& b) {
  const Vec3<Pack>& u = a.angular;
  const Vec3<Pack>& w = b.angular;
  return {scale(u, w),
          u.x * w.y + u.y * w.x,
          u.x * w.z + u.z * w.x,
          u.y * w.z + u.z * w.y,
          cross(b.linear, u) + cross(a.linear, w),
          dot(a.linear, b.linear)};
}

// motions = the parent's + S rates,  from the root outward.
inline void sumOutward(const Model& m, const Motion<Pack>* axes, const Pack* rates,
                       Motion<Pack>* motions) {
  for (int b : rootToLeaves(m)) {
    Motion<Pack> sum = motions[m.body_parentid[b]];
    for (int i : dofsOf(m, b)) sum += axes[i] * rates[i];
    motions[b] = sum;
  }
}

// Each force becomes that of its subtree.
inline void sumInward(const Model& m, Force<Pack>* forces) {
  for (int b : leavesToRoot(m)) forces[m.body_parentid[b]] += forces[b];
}

}  // namespace supple::adjoints
