// qDeriv, the derivative D = df/dv of the smooth force, for the implicit integrators. It has room
// only for the pairs of dofs of which one is an ancestor of the other.
#pragma once

#include <atomic>

#include "engine/data/parameters.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/step/integrators/cross_damping.h"

namespace supple {

// Fills a run's part. `slopes` are from actuatorDamping. With flexes or a fluid, the run must have
// all the bodies. Gives false if it knows that D cannot bring M - h D near to being singular. Sets
// `stiff_across` if listCrossDamping may find any.
template <Scalar T>
MaskOf<T> deriveForces(const Model& m, Data<T>& d, const BodyRun& bodies, mjtIntegrator scheme,
                       const T* slopes, std::atomic<bool>& stiff_across);

// Its columns are in `arena`.
template <Scalar T>
void listCrossDamping(const Model& m, Data<T>& d, Arena& arena, CrossDamping<T>& dampers);

// For the trees that are marked, replaces D by a part of it that can add no energy: v' D v <= 0.
template <Scalar T>
void keepDissipation(const Model& m, Data<T>& d, const MaskOf<T>* marked);

// Adds that part of the derivative of a lone free body's gyroscopic torque.
template <Scalar T>
void addPrecession(const Model& m, Data<T>& d, int tree);

// The eigenvalues of that derivative, over the inertia, are no greater than the angular speed.
template <Scalar T>
MaskOf<T> spinsFast(const Model& m, const Data<T>& d, int tree) {
  constexpr double kSafeTurn = 0.5;  // radians in a step
  return squaredNorm(d.cvel[m.tree_bodyadr[tree]].angular) * square(timestep(m, d)) >
         square(kSafeTurn);
}

}  // namespace supple
