// The API's names for the stages of the pipeline.
#include "engine/actuator/transmission.h"
#include "engine/batch/lanes/differences.h"
#include "engine/batch/lanes/transition.h"
#include "engine/collision/cache.h"
#include "engine/collision/collision.h"
#include "engine/collision/flex/flex_collision.h"
#include "engine/constants/constants.h"
#include "engine/constraint/constraint.h"
#include "engine/constraint/kinds/surface.h"
#include "engine/data/fixed_poses.h"
#include "engine/data/spare_cache.h"
#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/tendon/tendon.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/kinematics.h"
#include "engine/flex/ipc/skin.h"
#include "engine/flex/kinematics.h"
#include "engine/flex/particles.h"
#include "engine/flex/passive.h"
#include "engine/flex/ringing.h"
#include "engine/sensor/sensor.h"
#include "engine/solver/dual/dual.h"
#include "engine/step/extensions.h"
#include "engine/step/pipeline.h"
#include "engine/step/smooth.h"
#include "engine/step/waking.h"
#include "generated/kernel.h"

namespace supple::kernel {

void mj_step(const Model& m, WorldData& d) { step(m, d); }
void mj_step1(const Model& m, WorldData& d) { stepBeforeControl(m, d); }
void mj_step2(const Model& m, WorldData& d) { stepAfterControl(m, d); }
void mj_forward(const Model& m, WorldData& d) {
  forgetFixedPoses(d);
  forward(m, d, mjSTAGE_NONE, true);
}
void mj_forwardSkip(const Model& m, WorldData& d, int skipstage, int skipsensor) {
  forward(m, d, skipstage, !skipsensor);
}
void mj_inverse(const Model& m, WorldData& d) { inverse(m, d, mjSTAGE_NONE, true); }
void mj_inverseSkip(const Model& m, WorldData& d, int skipstage, int skipsensor) {
  inverse(m, d, skipstage, !skipsensor);
}

void mj_fwdKinematics(const Model& m, WorldData& d) { placeEverything(m, d); }
void mj_fwdPosition(const Model& m, WorldData& d) { positionStage(m, d); }
void mj_fwdVelocity(const Model& m, WorldData& d) { velocityStage(m, d); }
void mj_fwdActuation(const Model& m, WorldData& d) { actuationStage(m, d); }
void mj_fwdAcceleration(const Model& m, WorldData& d) { accelerationStage(m, d); }
void mj_fwdConstraint(const Model& m, WorldData& d) { constraintStage(m, d); }
void mj_Euler(const Model& m, WorldData& d) { integrate(m, d, mjINT_EULER); }
void mj_RungeKutta(const Model& m, WorldData& d, int N) {
  if (N != 4) fail("Runge-Kutta of order {} is not offered, only 4", N);
  integrate(m, d, mjINT_RK4);
}
void mj_implicit(const Model& m, WorldData& d) {
  if (m.opt.integrator < mjINT_IMPLICIT)
    fail("mj_implicit needs the implicit or implicitfast integrator");
  integrate(m, d, m.opt.integrator);
}
void mj_invPosition(const Model& m, WorldData& d) { inversePositionStage(m, d); }
void mj_invVelocity(const Model& m, WorldData& d) { velocityStage(m, d); }
void mj_invConstraint(const Model& m, WorldData& d) { inverseConstraintStage(m, d); }
void mj_compareFwdInv(const Model& m, WorldData& d) { compareForwardWithInverse(m, d, true); }

void mj_sensorPos(const Model& m, WorldData& d) { readSensors(m, d, mjSTAGE_POS); }
void mj_sensorVel(const Model& m, WorldData& d) { readSensors(m, d, mjSTAGE_VEL); }
void mj_sensorAcc(const Model& m, WorldData& d) { readSensors(m, d, mjSTAGE_ACC); }
void mj_energyPos(const Model& m, WorldData& d) { potentialEnergy(m, d); }
void mj_energyVel(const Model& m, WorldData& d) { kineticEnergy(m, d); }
void mj_checkPos(const Model& m, WorldData& d) { checkPositions(m, d); }
void mj_checkVel(const Model& m, WorldData& d) { checkVelocities(m, d); }
void mj_checkAcc(const Model& m, WorldData& d) { checkAccelerations(m, d); }

void mj_kinematics(const Model& m, WorldData& d) {
  forgetFixedPoses(d);
  kinematicsAndWaking(m, d);
}
void mj_comPos(const Model& m, WorldData& d) { centerOnTrees(m, d); }
void mj_camlight(const Model& m, WorldData& d) { placeCamerasAndLights(m, d); }
void mj_flex(const Model& m, WorldData& d) { placeFlexes(m, d); }
void mj_tendon(const Model& m, WorldData& d) { tendons(m, d); }
void mj_transmission(const Model& m, WorldData& d) { transmission(m, d); }
void mj_crb(const Model& m, WorldData& d) { compositeInertia(m, d); }
void mj_makeM(const Model& m, WorldData& d) { makeInertia(m, d); }
void mj_factorM(const Model& m, WorldData& d) { factorInertia(m, d); }
void mj_comVel(const Model& m, WorldData& d) { bodyVelocities(m, d); }
void mj_passive(const Model& m, WorldData& d) {
  passiveForce(m, d);
  if (m.nflex > 0) addFlexForces(m, d);
  if (m.flg_adhesion) addAdhesionForces(m, d);
}
void mj_subtreeVel(const Model& m, WorldData& d) { subtreeMomentum(m, d); }
void mj_rne(const Model& m, WorldData& d, int flg_acc, mjtNum* result) {
  std::fill_n(result, m.nv, 0.0);  // for the trees that sleep
  newtonEuler<double>(m, d, flg_acc ? d.qacc : nullptr, result);
}
void mj_rnePostConstraint(const Model& m, WorldData& d) { bodyForces(m, d); }
void mj_collision(const Model& m, WorldData& d) { findContacts(m, d); }
void mj_makeConstraint(const Model& m, WorldData& d) { makeRows(m, d); }
void mj_island(const Model& m, WorldData& d) { findIslands(m, d); }
void mj_projectConstraint(const Model& m, WorldData& d) { projectConstraints(m, d); }
void mj_referenceConstraint(const Model& m, WorldData& d) { referenceAcceleration(m, d); }
void mj_setConst(Model& m, WorldData& d) { setConstants(m, d); }
void compileModel(Model& m, WorldData& d) { compileConstants(m, d); }
void prepareStages(const Model& m, WorldData& d) {
  prepareBroadPhase(m, d);
  prepareNarrowPhase(m, d);
}

void prepareForRealTime(const Model& m, WorldData& d) {
  constexpr int kMostDofs = 200;  // a larger model's derivatives are too slow for a control loop
  if (m.nv <= kMostDofs && countsAsEarlyData(m)) {
    lanes::prepareDifferences(m, d);
    lanes::prepareTransition(m, d);
  }
  if (m.nflex == 0) return;
  prepareFlexContacts(m, d);
  ipc::prepareSkins(m, d);
  const auto prepareParticles = [&](const Model& stepped) {
    Particles& particles = Particles::of(stepped, d);
    const size_t blocks = particles.pattern().rows.size();
    particles.constant_factor.reserve(blocks);
    particles.constant_inputs.reserve(2 * blocks * 9 + m.nflex);  // both triangles of the metric
  };
  prepareParticles(m);
  Scratch scratch(d);
  prepareParticles(withImplicitElasticity(m, scratch.arena()));  // for a flex that rings
}

int mj_setLengthRange(Model& m, WorldData& d, int index, const mjLROpt* opt, char* error,
                      int error_sz) {
  checkId(index, m.nactuator, "actuator");
  try {
    setLengthRange(m, d, index, *opt);
    return 1;
  } catch (const Error& failure) {
    copyMessage(failure.what(), error, error_sz);
    return 0;
  }
}

}  // namespace supple::kernel
