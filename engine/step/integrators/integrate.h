// Advancing the state over a step h, after forward dynamics. All schemes but RK4 are semi-implicit:
//   v' = v + h a,     q' = q + h v',     and for a quaternion  q' = q exp(h w'),
// and differ in the acceleration a (implicit.h, discrete.h).
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// Moves positions at a constant velocity. Angular velocities are in the moving frame.
void integratePositions(const Model& m, double* positions, const double* velocity, double duration);

// That of any scheme but RK4. Where the step is `solved`, it is qacc.
template <Scalar T>
const T* stepAcceleration(const Model& m, Data<T>& d, mjtIntegrator scheme, MaskOf<T> solved,
                          Scratch& scratch);

// A step is wild if it changes a velocity so much that it may be the start of a divergence.
bool isWildStep(const Model& m, const double* acceleration);

// If the two below are `wary`, they give where the step is wild, and then leave one world as it
// was.

template <Scalar T>
MaskOf<T> integrateOnce(const Model& m, Data<T>& d, const T* acceleration, bool wary);

// The classical Runge-Kutta method. For the state y and its rate F,
//   k1 = F(y),  k2 = F(y + h k1 / 2),  k3 = F(y + h k2 / 2),  k4 = F(y + h k3),
//   y' = y + h (k1 + 2 k2 + 2 k3 + k4) / 6.
// `forward` computes qacc and act_dot for the three further stages.
template <Scalar T>
MaskOf<T> rungeKutta(const Model& m, Data<T>& d, void (*forward)(const Model&, Data<T>&),
                     bool wary);

// Calls visit(index in qpos, index in qvel) for each quaternion.
template <class Visit>
void forEachQuaternion(const Model& m, Visit visit) {
  for (int j : upTo(m.njnt)) {
    const int skip = m.jnt_type[j] == mjJNT_FREE ? 3 : 0;
    if (skip || m.jnt_type[j] == mjJNT_BALL) visit(m.jnt_qposadr[j] + skip, m.jnt_dofadr[j] + skip);
  }
}

// Calls visit(index in qpos, index in qvel) for each coordinate that is not part of a quaternion.
template <class Visit>
void forEachPlainCoordinate(const Model& m, Visit visit) {
  for (int j : upTo(m.njnt)) {
    const int count = m.jnt_type[j] == mjJNT_FREE ? 3 : m.jnt_type[j] != mjJNT_BALL;
    for (int k : upTo(count)) visit(m.jnt_qposadr[j] + k, m.jnt_dofadr[j] + k);
  }
}

}  // namespace supple
