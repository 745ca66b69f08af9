#include "engine/step/smooth.h"

#include "engine/constraint/kinds/surface.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/dynamics/tendon/tendon.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/flex/implicit.h"
#include "engine/flex/kinematics.h"
#include "engine/flex/passive.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/step/waking.h"

namespace supple {

template <Scalar T>
void placeEverything(const Model& m, Data<T>& d) {
  if constexpr (kOneWorld<T>) {
    if (anyAsleep(m, d) || m.nspringbone > 0) {
      kinematicsAndWaking(m, d);
      centerOnTrees(m, d);
    } else {
      centeredKinematics(m, d);
    }
  } else {
    centeredKinematics(m, d);
  }
  placeCamerasAndLights(m, d);
  if constexpr (kOneWorld<T>) {
    if (m.nflex > 0) placeFlexes(m, d);
  }
  tendons(m, d);
}
SUPPLE_INSTANTIATE(placeEverything);

template <Scalar T>
void makeInertia(const Model& m, Data<T>& d) {
  compositeInertia(m, d);
  addTendonInertia(m, d);
}
SUPPLE_INSTANTIATE(makeInertia);

template <Scalar T>
void transmissionVelocities(const Model& m, Data<T>& d) {
  for (int t : upTo(m.ntendon)) d.ten_velocity[t] = tendonRow(m, d, t).dot(d.qvel);
  for (int output : upTo(m.nout)) {
    d.actuator_velocity[output] =
        disabled(m, mjDSBL_ACTUATION) ? T(0.0) : momentRow(d, output).dot(d.qvel);
  }
}
template void transmissionVelocities(const Model&, Data<DualPack>&);

template <Scalar T>
void velocityForces(const Model& m, Data<T>& d) {
  d.flg_subtreevel = d.flg_energyvel = false;
  transmissionVelocities(m, d);
  velocitiesAndBias(m, d);
  passiveForce(m, d);
  if constexpr (kOneWorld<T>) {
    if (m.nflex > 0) {
      flexEdgeVelocities(m, d);
      addFlexForces(m, d);
    }
    if (m.flg_adhesion) addAdhesionForces(m, d);
  }
}
SUPPLE_INSTANTIATE(velocityForces);

template <Scalar T>
void referenceTensions(const Model& m, Data<T>& d) {
  if (m.ncap == 0) return;
  drivenTensions(m, d, d.ten_tref);
  for (int t : upTo(m.ntendon))
    d.ten_tref[t] = m.tendon_capnum[t] > 0 ? max(d.ten_tref[t], T(0.0)) : T(0.0);
}
template void referenceTensions(const Model&, WorldData&);

template <Scalar T>
void smoothForce(const Model& m, Data<T>& d) {
  for (int i : upTo(m.nv)) {
    d.qfrc_smooth[i] = d.qfrc_passive[i] - d.qfrc_bias[i] + d.qfrc_applied[i] + d.qfrc_actuator[i];
  }
  for (int b : rootToLeaves(m)) {
    if (bodyAsleep(d, b)) continue;
    T size = 0.0;
    for (const T& component : d.xfrc_applied[b]) size += abs(component);
    if (any(size != 0.0)) applyToBody(m, d, b, userForce(m, d, b), d.qfrc_smooth);
  }
  zeroSleepingDofs(m, d, d.qfrc_smooth);
  referenceTensions(m, d);
}
SUPPLE_INSTANTIATE(smoothForce);

void smoothAcceleration(const Model& m, WorldData& d) {
  if (integratesElasticity(m) && !needsStiffSteps(m)) return solveSmoothInMetric(m, d);
  forEachBodyRun(m, d, [&](const BodyRun& bodies) {
    for (int i : bodies.dofs()) d.qacc_smooth[i] = d.qfrc_smooth[i];
    forEachAwakeStretch(m, d, bodies, [&](const BodyRun& awake) {
      solveTree(m, d.qLD, d.qLDiagInv, d.qacc_smooth, awake.first_dof, awake.dofCount());
    });
  });
}

}  // namespace supple
