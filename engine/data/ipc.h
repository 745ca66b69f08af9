// Which flexes have contact that never intersects. step/ipc/ipc.h describes the method.
#pragma once

#include <bit>

#include "engine/data/extensions.h"

namespace supple {

// The deprecated flag leaves out solids that are not interpolated.
inline bool usesIpc(const Model& m, int flex) {
  return m.flex_ipc[flex] ||
         (enabled(m, mjENBL_IPC) && (m.flex_dim[flex] < 3 || m.flex_interp[flex] != 0));
}

inline bool hasIpc(const Model& m) {
  for (int f : upTo(m.nflex)) {
    if (usesIpc(m, f)) return true;
  }
  return false;
}

// Such a contact joins the cores of its sides, at pos -+ span / 2. No sweep of the guards gives a
// flex with ipc a contact that has a span.
inline bool isIpcContact(const Model& m, const mjContact& contact) {
  return contact.flex[1] >= 0 && !isZero(Vec3d::load(contact.span)) && usesIpc(m, contact.flex[1]);
}

// For a model that has any.
inline void checkIpcOptions(const Model& m) {
  if (!needs(m, kImplicitStiffness)) fail("a flex with ipc needs integrator=\"discrete\"");
  if (needs(m, kRowlessContacts)) fail("a flex with ipc cannot have solver=\"Wide\"");
  if (enabled(m, mjENBL_SLEEP)) fail("a flex with ipc cannot have the flag sleep");
}

// A row of mjData.flexvert_carry.
struct VertexCarry {
  struct Side {
    Vec3d slip;   // against what it sticks to, for friction to undo
    double bond;  // 1 while adhesion has latched
  };

  // A vertex between two layers is pushed in opposite directions, and so has one on each side.
  static int sideOf(const Vec3d& push) {
    constexpr Vec3d kAskew{0.3377, 0.4421, 0.8309};  // few surfaces lie along it
    return dot(push, kAskew) > 0;
  }
  static VertexCarry of(const WorldData& d, int vertex) {
    return std::bit_cast<VertexCarry>(d.flexvert_carry[vertex]);
  }

  double load;  // the greatest force of its contacts, of late
  Side sides[2];
};

}  // namespace supple
