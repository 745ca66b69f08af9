// With the flag sleep, what is fixed to the world is placed once, and steps pass over it. The
// world's own xiquat tells whether that has been done: a reset clears it, and a copy keeps it.
#pragma once

#include "engine/data/view.h"

namespace supple {

template <Scalar T>
bool keepsFixedPoses(const Model& m, const Data<T>& d) {
  if constexpr (kOneWorld<T>) {
    return enabled(m, mjENBL_SLEEP) && m.nspringbone == 0 && d.xiquat[kWorld].w == 1;
  } else {
    return false;
  }
}

// Kinematics must follow.
inline void forgetFixedPoses(WorldData& d) { d.xiquat[kWorld] = {}; }

// Whether no tree is awake, and the user has no mocap body or flex to move.
inline bool nothingMoves(const Model& m, const WorldData& d) {
  return d.ntree_awake == 0 && m.nmocap == 0 && m.nflex == 0;
}

}  // namespace supple
