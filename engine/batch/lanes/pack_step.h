// The stages of a step of a pack of worlds, on values or with derivatives.
#pragma once

#include "engine/actuator/actuation.h"
#include "engine/actuator/transmission.h"
#include "engine/batch/lanes/adhesion.h"
#include "engine/batch/lanes/listed_frames.h"
#include "engine/batch/lanes/pack_data.h"
#include "engine/batch/lanes/pack_parameters.h"
#include "engine/batch/lanes/plugin_forces.h"
#include "engine/batch/lanes/sensors.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/tree/kinematics.h"
#include "engine/dynamics/tree/placed_run.h"
#include "engine/sensor/sensor.h"
#include "engine/solver/step_log.h"
#include "engine/step/integrators/implicit.h"
#include "engine/step/integrators/integrate.h"
#include "engine/step/lane_constraints.h"
#include "engine/step/smooth.h"

namespace supple::lanes {

// Whether the step itself needs the sites placed, beyond those of ListedFrames.
inline unsigned framesInUse(const Model& m) {
  unsigned used = 0;
  for (int a : upTo(m.nactuator)) {
    const int type = m.actuator_trntype[a];
    if (!drivesJoint(type) && type != mjTRN_TENDON && type != mjTRN_BODY) used |= kSites;
  }
  for (int e : upTo(m.neq)) {
    if (m.eq_objtype[e] == mjOBJ_SITE) used |= kSites;
  }
  return used;
}

// A Collider gives the contacts to the rows.
template <class T, class Collider>
class PackStep : protected PackData<T> {
 protected:
  explicit PackStep(const BatchPlan& plan)
      : PackData<T>(plan),
        plan_(plan),
        m_(view(&plan.model)),
        parameters_(plan, *this, workspace(d()).scratch),
        placed_(m_),
        frames_(framesInUse(m_)),
        rows_(m_, d()),
        solver_(m_, *this, rows_),
        lone_(plan.model),
        geoms_(m_, d()),
        collision_(m_, d(), geoms_, lone_),
        rays_(m_, d(), geoms_, lone_),
        sensors_(plan, d(), rows_, rays_, lone_) {
    for (int a : upTo(m_.nactuator)) {
      if (m_.actuator_trntype[a] == mjTRN_BODY) adhesive_actuators_.push_back(a);
    }
  }

  Data<T>& d() { return *this; }

  void failIfBad(const T* values, int64_t count) {
    MaskOf<T> sane = !failed_;
    for (int i : upTo(count)) sane = sane && abs(values[i]) <= mjMAXVAL;
    failed_ = !sane;
  }

  // Says what the next stages must compute, beside what the step needs.
  void ask(unsigned extras) {
    extras_ = extras;
    wanted_ = extras | frames_ | (extras & kSensors ? sensors_.extras() : 0);
    if (hasFluid(m_, d())) wanted_ |= kGeoms;
    if (solver_.needsMore()) wanted_ |= kInertia | kRecords;
    if (m_.flg_adhesion || !adhesive_actuators_.empty()) wanted_ |= kContacts;
    if (extras & kEnergy && enabled(m_, mjENBL_ENERGY)) wanted_ |= kInertia;
    placed_.ngeom = wanted_ & kGeoms ? m_.ngeom : 0;
    placed_.nsite = wanted_ & kSites ? m_.nsite : 0;
  }

  // Whether the stages up to `skipped` may be left as they are, after a whole step.
  bool canSkipStages() const {
    return m_.opt.integrator != mjINT_RK4 && m_.opt.noslip_iterations == 0 &&
           adhesive_actuators_.empty();
  }

  void compute(int stage, int skipped = mjSTAGE_NONE, bool within_step = false) {
    if (skipped < mjSTAGE_POS) placeAll();
    d().flg_subtreevel = d().flg_rnepost = false;
    if (skipped < mjSTAGE_VEL) makeRows(stage);
    if (stage < mjSTAGE_ACC) return;

    actuation(m_, d());
    if (plan_.plugin_kinds & mjPLUGIN_ACTUATOR) runPerWorld(actuateWithPlugins<T>);
    smoothForce(m_, d());
    const bool with_joint_forces = wanted_ & kConstraintForce || m_.opt.integrator != mjINT_RK4;
    failed_ = failed_ || solver_.solve(with_joint_forces, within_step, warm_starts_);
    failIfBad(d().qacc, m_.nv);
  }

  // Those that run in lanes.
  void readSensors(int stage) {
    if (stage == mjSTAGE_ACC && sensors_.extras() & kBodyForces) {
      bodyForces(m_, d(), rows_);
    } else if (stage == mjSTAGE_ACC && sensors_.extras() & kAccelerations) {
      bodyAccelerations(m_, d());
    }
    sensors_.read(stage);
  }

  // Writes what the guards and `discrete` take into the next step.
  void carryForward() {
    if (tracksTension(m_)) solver_.keepMultipliers();
    if (guardsRows(m_)) rows_.carryForward(d());
  }

  // A lane whose step is wild takes it alone, in substeps.
  void integrate() {
    const auto scheme = static_cast<mjtIntegrator>(m_.opt.integrator);
    const bool wary = !kSloped<T> && !hasQuirk(m_.opt, quirk::kUndividedSteps);
    const MaskOf<T> solved = solver_.foreseesIntegrator();
    MaskOf<T> wild;
    if (scheme == mjINT_RK4 && any(!solved)) {
      failed_ = failed_ || solved;
      const auto forward = [](const Model& /*m*/, Data<T>& stage) {
        static_cast<PackStep&>(stage).compute(mjSTAGE_ACC, mjSTAGE_NONE, true);
      };
      wild = rungeKutta<T>(m_, d(), forward, wary);
    } else {
      Scratch scratch(d());
      wild = integrateOnce(m_, d(), solver_.accelerationOfStep(scratch), wary);
    }
    failed_ = failed_ || wild;
  }

  const BatchPlan& plan_;
  const Model& m_;
  PackParameters<T> parameters_;
  Model placed_;  // the model without the frames that nothing needs
  const unsigned frames_;
  const ListedFrames<T> listed_frames_{plan_};
  PackedRows<T> rows_;
  LaneConstraints<T> solver_;
  LoneWorld lone_;
  PlacedGeoms<T> geoms_;
  Collider collision_;
  Rays<T> rays_;
  Sensors<T> sensors_;
  std::vector<double*> warm_starts_;  // in the rows
  unsigned extras_ = 0;
  MaskOf<T> failed_{};

 private:
  void placeBodies() {
    if constexpr (std::is_same_v<T, Taped>) {
      // RK4 leaves the poses of its last stage.
      if (m_.opt.integrator != mjINT_RK4)
        return centeredKinematics(placed_, d(), *this->log->values);
    }
    centeredKinematics(placed_, d());
  }

  void placeAll() {
    placeBodies();
    geoms_.forgetPoses();
    listed_frames_.place(d(), geoms_);
    tendons(m_, d());
    transmission(m_, d());
    solver_.inertia().forget();
    if (wanted_ & kInertia) solver_.inertia().need();
  }

  // With the forces that depend on the velocity.
  void makeRows(int stage) {
    if (stage >= mjSTAGE_VEL) velocityForces(m_, d());
    const bool keeps_records = wanted_ & (kBodyForces | kRecords | kContacts);
    if (stage == mjSTAGE_ACC || keeps_records) rows_.begin(keeps_records);
    if (stage == mjSTAGE_ACC || wanted_ & kContacts) collision_.find(rows_);
    if (wanted_ & kContacts) failed_ = failed_ || rows_.overflowing();
    if (stage < mjSTAGE_VEL) return;
    for (int a : adhesive_actuators_) transmitAdhesion(m_, d(), rows_, a);
    if (m_.flg_adhesion) addAdhesionForces(m_, d(), rows_);
    if (plan_.plugin_kinds & mjPLUGIN_PASSIVE) runPerWorld(addPluginPassive<T>);
  }

  void runPerWorld(void (*stage)(const Model&, Data<T>&, int, WorldData&)) {
    forEachBit((!failed_).bits(), [&](int i) { stage(modelOfLane(d(), i), d(), i, lone_.data()); });
  }

  std::vector<int> adhesive_actuators_;
  unsigned wanted_ = 0;
};

}  // namespace supple::lanes
