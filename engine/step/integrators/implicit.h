// The one-step integrators solve (M - h D) a = f, where D is some of the derivative of the smooth
// force by velocity: joint damping (Euler), all but the bias force (implicitfast), or all
// (implicit).
#pragma once

#include "engine/dynamics/spring_bone/spring_bone.h"

namespace supple {

// Whether Euler has joint damping to take implicitly, and so needs M.
template <Scalar T>
MaskOf<T> eulerIsDamped(const Model& m, const Data<T>& d);

// A free body with no children. Its 6x6 block stands alone, so implicitfast can afford it whole.
inline bool isLoneFreeBody(const Model& m, int tree) {
  return m.jnt_type[m.dof_jntid[m.tree_dofadr[tree]]] == mjJNT_FREE &&
         (m.tree_bodynum[tree] == 1 || carriesOnlySpringBones(m, tree));
}

// Writes the acceleration to step with.
template <Scalar T>
void discreteAcceleration(const Model& m, Data<T>& d, mjtIntegrator scheme, T* acceleration);

// Adds how the bias force of each lone free body changes over a step in which nothing else acts on
// it. Without that, a tumbling body gains energy.
void addGyroscopicChange(const Model& m, WorldData& d, double* force);

// The reverse: turns a qacc that is a difference of velocities into the continuous one.
void continuousAcceleration(const Model& m, WorldData& d);

}  // namespace supple
