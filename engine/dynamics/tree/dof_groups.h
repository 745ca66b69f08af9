#pragma once

#include "engine/data/view.h"

namespace supple {

// The run of dofs that move as one with this: a turn about any axis of a ball carries all three
// along. A free joint has two such groups.
inline Counter<1> groupOf(const Model& m, int dof) {
  const int j = m.dof_jntid[dof];
  if (m.jnt_type[j] >= mjJNT_SLIDE) return run(dof, 1);
  return run(dof - (dof - m.jnt_dofadr[j]) % 3, 3);
}

inline bool startsGroup(const Model& m, int dof) { return *groupOf(m, dof).begin() == dof; }

}  // namespace supple
