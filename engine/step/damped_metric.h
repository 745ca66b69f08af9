// Rigid and swept contacts have the forces that bring about a velocity at the end of the step. The
// integrators that damp implicitly move by (M + h D)^-1 force, so the solver must work in that
// metric: with M, a damped limb would not stop where it was told to.
#pragma once

#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/solver/island.h"
#include "engine/step/integrators/implicit.h"

namespace supple {

// RK4 cannot use such forces, so Euler takes the steps that have any.
inline mjtIntegrator foreseenScheme(const Model& m) {
  return static_cast<mjtIntegrator>(m.opt.integrator == mjINT_RK4 ? mjINT_EULER : m.opt.integrator);
}

// Calls visit(i, j, entry) for the symmetric part of what the integrator adds to a tree's M. qDeriv
// must be current.
template <Scalar T, class Visit>
void forEachDampingEntry(const Model& m, const Data<T>& d, int tree, Visit visit) {
  const auto add = [&](int i, int j, T damping) {
    if (any(damping != 0.0)) visit(i, j, timestep(m, d) * damping);
  };
  const bool is_euler = foreseenScheme(m) == mjINT_EULER;
  const bool dampers = !disabled(m, mjDSBL_DAMPER | (is_euler ? mjDSBL_EULERDAMP : 0));
  // A lone free body's derivative is mostly gyroscopic, and that is no damping.
  const bool lone = isLoneFreeBody(m, tree);
  for (int i : run(m.tree_dofadr[tree], m.tree_dofnum[tree])) {
    if (is_euler || lone) {
      if (dampers) add(i, i, max(dofDamping(m, parameters(m, d), i).damperSlope(d.qvel[i]), 0.0));
      continue;
    }
    for (int k : run(m.M_rowadr[i], m.M_rownnz[i])) {
      const int j = m.M_colind[k];
      const T below = d.qDeriv[m.mapD2M[k]];
      add(i, j, i == j ? -below : -0.5 * (below + d.qDeriv[entryAbove(m, i, j)]));
    }
  }
}

// Does what solveConstraints does.
void solveInDampedMetric(const Model& m, WorldData& d, IslandSolver* solve);

}  // namespace supple
