// The one-step integrators take the force at the end of the step h, to first order in the velocity:
//   (M - h D) a = f,
// where D is some of df/dv: joint damping (Euler), all but the bias force (implicitfast), or all
// (implicit). The step is of first order whichever part is taken (Steihaug and Wolfbrandt 1979).
//
// That is stable for a force that resists motion. One that feeds it, f = c v, gives
//   v' = v / (1 - h c / m),
// which has a pole, and the wrong sign beyond it. So a tree that comes near the pole keeps only the
// part of D that dissipates. The rest is explicit: v' = v (1 + h c / m).
#pragma once

#include "engine/data/quirks.h"
#include "engine/dynamics/spring_bone/spring_bone.h"

namespace supple {

// Whether Euler has joint damping to take implicitly, and so needs M.
template <Scalar T>
MaskOf<T> eulerIsDamped(const Model& m, const Data<T>& d);

// A tree that has a free joint and no other.
inline bool isRigidFreeBody(const Model& m, int tree) {
  return m.tree_dofnum[tree] == 6 && m.jnt_type[m.dof_jntid[m.tree_dofadr[tree]]] == mjJNT_FREE;
}

// The 6x6 block of such a tree stands alone, so implicitfast can afford it whole.
inline bool isLoneFreeBody(const Model& m, int tree) {
  return isRigidFreeBody(m, tree) &&
         (m.tree_bodynum[tree] == 1 || !hasQuirk(m.opt, quirk::kSpinGainsEnergy) ||
          carriesOnlySpringBones(m, tree));
}

// Writes the acceleration to step with.
template <Scalar T>
void discreteAcceleration(const Model& m, Data<T>& d, mjtIntegrator scheme, T* acceleration);

// Adds how the bias force of each lone free body changes over a step in which nothing else acts on
// it. Without that, a tumbling body gains energy.
template <Scalar T>
void addGyroscopicChange(const Model& m, Data<T>& d, T* force);

// Overwrites qDeriv with the symmetric part of the fluid force's derivative, or with that of its
// drag alone for a tree where the whole would bring M - h D near to being singular.
template <Scalar T>
void stableFluidDerivative(const Model& m, Data<T>& d);

// The reverse of discreteAcceleration: turns a qacc that is a difference of velocities into the
// continuous one.
void continuousAcceleration(const Model& m, WorldData& d);

}  // namespace supple
