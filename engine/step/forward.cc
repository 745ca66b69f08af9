#include <optional>

#include "engine/actuator/actuation.h"
#include "engine/actuator/transmission.h"
#include "engine/constraint/constraint.h"
#include "engine/data/callbacks.h"
#include "engine/data/extensions.h"
#include "engine/data/history.h"
#include "engine/data/quirks.h"
#include "engine/data/saved_state.h"
#include "engine/data/sleep.h"
#include "engine/data/state.h"
#include "engine/data/timer.h"
#include "engine/data/warning.h"
#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/spring_bone/spring_bone.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/flex/carried_points.h"
#include "engine/sensor/sensor.h"
#include "engine/solver/dual/dual.h"
#include "engine/step/extensions.h"
#include "engine/step/integrators/integrate.h"
#include "engine/step/pipeline.h"
#include "engine/step/smooth.h"
#include "engine/step/substeps.h"
#include "engine/step/waking.h"

namespace supple {
namespace {

template <class Work>
void timed(WorldData& d, mjtTimer stage, Work work) {
  const StageTimer timer(d, stage);
  work();
}

// Sleeping trees have no contacts among themselves, so after one wakes, these are found anew.
void buildRows(const Model& m, WorldData& d, StageFunction* make_rows) {
  d.flg_energypos = false;
  do {
    timed(d, mjTIMER_POS_KINEMATICS, [&] { placeEverything(m, d); });
    timed(d, mjTIMER_POS_INERTIA, [&] { makeFactoredInertia(m, d); });
    findContacts(m, d);
    timed(d, mjTIMER_POS_MAKE, [&] { make_rows(m, d); });
  } while (wakeConstrained(m, d));
  timed(d, mjTIMER_POS_KINEMATICS, [&] { transmission(m, d); });
}

// Trees that fall asleep lose their velocity. What they keep is computed once more without it.
// Gives true if any did.
bool letTreesSleep(const Model& m, WorldData& d) {
  if (!putRestingIslandsToSleep(m, d)) return false;
  forward(m, d, mjSTAGE_POS, true);
  updateSleepArrays(m, d);
  return true;
}

void recordMemory(WorldData& d) {
  const Workspace& memory = workspace(d);
  d.pstack = memory.scratch.used();
  d.parena =
      memory.contacts.used() + memory.rows.used() + memory.islands.used() + memory.dual.used();
  d.maxuse_stack = static_cast<mjtSize>(memory.scratch.peak());
  d.maxuse_arena = std::max(d.maxuse_arena, d.maxuse_stack + static_cast<mjtSize>(d.parena));
}

void untilControl(const Model& m, WorldData& d, int skipped, bool with_sensors) {
  if (skipped < mjSTAGE_POS) {
    positionStage(m, d);
    if (with_sensors) observe(m, d, mjSTAGE_POS);
  }
  if (skipped < mjSTAGE_VEL) {
    velocityStage(m, d);
    if (with_sensors) observe(m, d, mjSTAGE_VEL);
  }
  if (mjcb_control && !disabled(m, mjDSBL_ACTUATION)) callBack(mjcb_control, raw(m), raw(d));
}

void fromControl(const Model& m, WorldData& d, bool with_sensors, const Model& for_solver) {
  actuationStage(m, d);
  accelerationForSolver(m, d);
  constraintStage(for_solver, d);
  if (with_sensors) observe(m, d, mjSTAGE_ACC);
}

void forwardWithinStep(const Model& m, WorldData& d) {
  const StageTimer timer(d, mjTIMER_FORWARD);
  untilControl(m, d, mjSTAGE_NONE, false);
  actuationStage(m, d);
  accelerationForSolver(m, d);
  d.flg_rnepost = false;
  timed(d, mjTIMER_CONSTRAINT, [&] { solveRowsWithinStep(m, d); });
  recordMemory(d);
}

// From the forces that were solved for to the next state.
class Advance {
 public:
  Advance(const Model& m, WorldData& d, int scheme) : m_(m), d_(d), asked_(scheme), scratch_(d) {
    plan();
  }

  // After the forces have changed.
  void plan() {
    const StageTimer timer(d_, mjTIMER_ADVANCE);
    scheme_ = static_cast<mjtIntegrator>(schemeForForces(m_, d_, asked_));
    acceleration_ =
        stepAcceleration(m_, d_, scheme_, hasStages() || foreseesIntegrator(m_, d_), scratch_);
  }

  bool hasStages() const { return scheme_ == mjINT_RK4; }

  // Gives true if there were any.
  bool meetImpacts() {
    if (!solveImpacts(m_, d_, acceleration_)) return false;
    d_.flg_rnepost = false;
    plan();
    return true;
  }

  // Gives false, with the state as it was, if it is `wary` and the step is wild.
  bool take(bool wary) {
    if (wary && !hasStages() && isWildStep(m_, acceleration_)) return false;
    // The user's code may throw in any stage.
    std::optional<SavedState> start;
    if (hasStages() && (activeCallback() || m_.nplugin > 0)) start.emplace(m_, d_, scratch_);
    beforeAdvance(m_, d_);
    // RK4 follows a turning frame by itself.
    std::optional<CarriedPoints> carried;
    if (m_.nflex > 0 && !hasStages()) carried.emplace(m_, d_, scratch_.arena());
    const bool wild = hasStages() ? rungeKutta<double>(m_, d_, forwardWithinStep, wary)
                                  : integrateOnce(m_, d_, acceleration_, false);
    if (carried) carried->transport();
    if (!wild) afterAdvance(m_, d_);
    return !wild;
  }

 private:
  const Model& m_;
  WorldData& d_;
  const int asked_;
  Scratch scratch_;
  mjtIntegrator scheme_;
  const double* acceleration_;  // for RK4, that of its first stage
};

// With the controls as they are.
void findForces(const Model& m, WorldData& d) {
  positionStage(m, d);
  velocityStage(m, d);
  fromControl(m, d, false, m);
}

void takeSubstep(const Model& m, WorldData& d, int scheme) {
  findForces(m, d);
  Advance advance(m, d, scheme);
  advance.meetImpacts();
  advance.take(false);
}

// It leaves the data as it was.
bool substepsWouldHelp(const Model& m, WorldData& d, int scheme) {
  if (!maySubstep(m, d)) return false;
  Scratch scratch(d);
  const SavedState start(m, d, scratch);
  const bool helped = stepInSubsteps(m, d, scheme, takeSubstep);
  start.restore();
  findForces(m, d);
  return helped;
}

// Gives true if the data was reset.
bool resetIfBad(const Model& m, WorldData& d, const double* values, int64_t count,
                mjtWarning warning) {
  int bad = 0;
  for (int i : upTo(count)) bad += isBad(values[i]);
  if (bad == 0) return false;
  const int index = static_cast<int>(std::find_if(values, values + count, isBad) - values);
  warnAbout(*raw(m), *raw(d), warning, index);
  if (disabled(m, mjDSBL_AUTORESET)) return false;
  resetData(*raw(m), *raw(d));
  d.warning[warning] = {index, 1};
  return true;
}

void finishStep(const Model& m, WorldData& d, int scheme) {
  if (std::any_of(d.qacc, d.qacc + m.nv, isBad) && !substepsWouldHelp(m, d, scheme))
    checkAccelerations(m, d);
  // This qacc is no difference of velocities, whatever the flag invdiscrete says of the user's.
  if (enabled(m, mjENBL_FWDINV))
    compareForwardWithInverse(m, d, hasQuirk(m.opt, quirk::kFwdinvTakesQaccForStep));
  integrate(m, d, scheme);
}

}  // namespace

void inversePositionStage(const Model& m, WorldData& d) {
  timed(d, mjTIMER_POSITION, [&] { buildRows(m, d, makeRows); });
}

void positionStage(const Model& m, WorldData& d) {
  const StageTimer timer(d, mjTIMER_POSITION);
  buildRows(m, d, makeRowsForSolver);
  timed(d, mjTIMER_POS_MAKE, [&] { findIslands(m, d); });
  timed(d, mjTIMER_POS_PROJECT, [&] { projectConstraints(m, d); });
}

void velocityStage(const Model& m, WorldData& d) {
  timed(d, mjTIMER_VELOCITY, [&] {
    velocityForces(m, d);
    referenceAcceleration(m, d);
  });
}

void actuationStage(const Model& m, WorldData& d) {
  timed(d, mjTIMER_ACTUATION, [&] { actuation(m, d); });
}

void constraintStage(const Model& m, WorldData& d) {
  d.flg_rnepost = false;
  timed(d, mjTIMER_CONSTRAINT, [&] { solveRows(m, d); });
  recordMemory(d);
}

void observe(const Model& m, WorldData& d, mjtStage stage) {
  if (stage == mjSTAGE_POS) d.energy[0] = d.energy[1] = 0;
  readSensors(m, d, stage);
  if (!enabled(m, mjENBL_ENERGY)) return;
  if (stage == mjSTAGE_POS) potentialEnergy(m, d);
  if (stage == mjSTAGE_VEL) kineticEnergy(m, d);
}

void forward(const Model& m, WorldData& d, int skipped, bool with_sensors) {
  forward(m, d, skipped, with_sensors, m);
}

void forward(const Model& m, WorldData& d, int skipped, bool with_sensors,
             const Model& for_solver) {
  const StageTimer timer(d, mjTIMER_FORWARD);
  untilControl(m, d, skipped, with_sensors);
  fromControl(m, d, with_sensors, for_solver);
}

void checkPositions(const Model& m, WorldData& d) {
  resetIfBad(m, d, d.qpos, m.nq, mjWARN_BADQPOS);
}

void checkVelocities(const Model& m, WorldData& d) {
  resetIfBad(m, d, d.qvel, m.nv, mjWARN_BADQVEL);
}

void checkAccelerations(const Model& m, WorldData& d) {
  if (resetIfBad(m, d, d.qacc, m.nv, mjWARN_BADQACC)) forward(m, d, mjSTAGE_NONE, true);
}

void integrate(const Model& m, WorldData& d, int scheme) {
  checkId(scheme, kIntegratorCount, "integrator");
  if (m.nhistory > 0) checkDelays(m, d);
  Advance advance(m, d, scheme);
  if (advance.meetImpacts()) observe(m, d, mjSTAGE_ACC);
  if (m.nhistory > 0) recordSensors(m, d);
  if (enabled(m, mjENBL_SLEEP) && !advance.hasStages() && letTreesSleep(m, d)) {
    advance.plan();
    advance.meetImpacts();
  }
  const double start = d.time;
  if (!advance.take(maySubstep(m, d)) && stepInSubsteps(m, d, scheme, takeSubstep))
    observe(m, d, mjSTAGE_ACC);
  // Not before, since RK4's stages may still need the sample that this replaces.
  if (m.nhistory > 0) Past{m, d.history, start}.recordControls(d.ctrl);
  if (m.nspringbone > 0) advanceSpringBones(m, d);
}

void step(const Model& m, WorldData& d) {
  const StageTimer timer(d, mjTIMER_STEP);
  checkPositions(m, d);
  checkVelocities(m, d);
  forward(m, d, mjSTAGE_NONE, true);
  finishStep(m, d, m.opt.integrator);
}

void stepBeforeControl(const Model& m, WorldData& d) {
  const StageTimer timer(d, mjTIMER_STEP);
  checkPositions(m, d);
  checkVelocities(m, d);
  untilControl(m, d, mjSTAGE_NONE, true);
}

void stepAfterControl(const Model& m, WorldData& d) {
  d.timer[mjTIMER_STEP].number--;  // the two halves are one step
  const StageTimer timer(d, mjTIMER_STEP);
  fromControl(m, d, true, m);
  finishStep(m, d, m.opt.integrator == mjINT_RK4 ? mjINT_EULER : m.opt.integrator);
}

}  // namespace supple
