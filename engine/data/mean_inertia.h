// The mean of M's diagonal at qpos0. Unlike stat.meaninertia, it follows mj_setConst.
#pragma once

#include <numeric>

#include "engine/data/quirks.h"
#include "engine/data/view.h"

namespace supple {

inline double meanInertia(const Model& m) {
  if (m.nv == 0 || hasQuirk(m.opt, quirk::kToleranceByMeanInertia)) return m.stat.meaninertia;
  return std::accumulate(m.dof_M0, m.dof_M0 + m.nv, 0.0) / static_cast<double>(m.nv);
}

}  // namespace supple
