// The step of a pack of worlds.
#include "engine/actuator/actuation.h"
#include "engine/actuator/transmission.h"
#include "engine/batch/lanes.h"
#include "engine/batch/lanes/adhesion.h"
#include "engine/batch/lanes/collision.h"
#include "engine/batch/lanes/histories.h"
#include "engine/batch/lanes/lane_view.h"
#include "engine/batch/lanes/listed_frames.h"
#include "engine/batch/lanes/pack_data.h"
#include "engine/batch/lanes/pack_parameters.h"
#include "engine/batch/lanes/plugin_forces.h"
#include "engine/batch/lanes/sensors.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/tree/kinematics.h"
#include "engine/sensor/sensor.h"
#include "engine/step/integrators/implicit.h"
#include "engine/step/integrators/integrate.h"
#include "engine/step/lane_constraints.h"
#include "engine/step/smooth.h"
#include "generated/kernel.h"

namespace supple::lanes {
namespace {

// Whether the step itself needs the sites placed, beyond those of ListedFrames.
unsigned framesInUse(const Model& m) {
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

template <class T>
class Pipeline final : public Lanes, PackData<T> {
 public:
  explicit Pipeline(const BatchPlan& plan)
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
        sensors_(plan, d(), rows_, rays_, lone_),
        histories_(plan, *this) {
    for (int a : upTo(m_.nactuator)) {
      if (m_.actuator_trntype[a] == mjTRN_BODY) adhesive_actuators_.push_back(a);
    }
    collision_.setModels(this->models);
  }

  int count() const override { return T::kLanes; }

  void setModels(std::span<const mjModel* const> models) override {
    parameters_.setModels(models);
    rays_.forgetModels();
    if (plan_.geoms_vary) {
      geoms_.forgetModels();
      collision_.setModels(this->models);
    }
    unsigned unfit = 0;
    for (int i : upTo(std::ssize(models)))
      unfit |= static_cast<unsigned>(!plan_.fits(*models[i])) << i;
    if (unfit & 1) unfit |= ~0U << models.size();  // the spare lanes repeat it
    unfit_ = MaskOf<T>::fromBits(unfit);
  }

  void lendAxes(std::span<KeptAxes* const> kept) override {
    collision_.takeAxes(kept, !plan_.geoms_vary);
  }

  void load(std::span<double* const> rows, int spec) override { PackData<T>::load(rows, spec); }

  void read(const Field& field, std::span<double* const> targets) const override {
    PackData<T>::read(field, targets);
  }

  unsigned castRays(const RayJob& job, int first, int count) override {
    failed_ = unfit_;
    failIfBad(d().qpos, m_.nq);
    placed_.ngeom = placed_.nsite = 0;
    centeredKinematics(placed_, d());
    geoms_.forgetPoses();
    failed_ = failed_ || rays_.castAll(job, first, count);
    return failed_.bits() & ((1U << count) - 1);
  }

  std::array<float, kMost> efforts() const override {
    const T effort = solver_.effort();
    std::array<float, kMost> each{};
    for (int i : upTo(T::kLanes)) each[i] = static_cast<float>(effort.lane(i));
    return each;
  }

  const mjData& contactsOf(int i) override {
    if (!std::exchange(contacts_listed_, true)) contacts_.listContacts();
    contacts_.showContacts(i, lone_.data());
    return *raw(lone_.data());
  }

  unsigned forward(std::span<double* const> rows, int stage, unsigned extras) override {
    begin(rows, extras);
    compute(stage);
    if (stage == mjSTAGE_ACC && needs(m_, kSweptContacts)) failOnImpacts();
    const unsigned failed = observe(rows, stage);
    if (extras & kSensors) finishHistories(rows, failed, stage, false);
    if (stage == mjSTAGE_ACC) finishExtras();
    return failed;
  }

  unsigned step(std::span<double* const> rows, unsigned extras) override {
    begin(rows, histories_.recordsSensors() ? extras | kSensors : extras);
    compute(mjSTAGE_ACC);
    const bool has_stages = m_.opt.integrator == mjINT_RK4;
    if (has_stages) failOnImpacts();
    observe(rows, mjSTAGE_ACC);
    integrate();
    if (!has_stages) failOnImpacts(d().qvel);
    finishExtras();

    const unsigned failed = failedAmong(rows);
    finishHistories(rows, failed, mjSTAGE_ACC, true);
    this->store(rows, failed);
    forEachBit(failed, [&](int i) { warm_starts_[i] = nullptr; });
    solver_.keepForces(warm_starts_);
    for (int i : upTo(std::ssize(rows))) {
      if (!(failed >> i & 1)) rows[i][0] += this->models[i]->opt.timestep;
    }
    load(rows, mjSTATE_TIME);  // floats would lose its last digits
    return failed;
  }

 private:
  Data<T>& d() { return *this; }

  void failIfBad(const T* values, int64_t count) {
    MaskOf<T> sane = !failed_;
    for (int i : upTo(count)) sane = sane && abs(values[i]) <= mjMAXVAL;
    failed_ = !sane;
  }
  unsigned failedAmong(std::span<double* const> rows) const {
    return any(failed_) ? failed_.bits() & ((1U << rows.size()) - 1) : 0;
  }

  void begin(std::span<double* const> rows, unsigned extras) {
    extras_ = extras;
    wanted_ = extras | frames_ | (extras & kSensors ? sensors_.extras() : 0);
    if (hasFluid(m_, d())) wanted_ |= kGeoms;
    if (solver_.needsMore()) wanted_ |= kInertia | kRecords;
    if (m_.flg_adhesion || !adhesive_actuators_.empty()) wanted_ |= kContacts;
    contacts_listed_ = false;
    warm_starts_.clear();
    for (double* row : rows) warm_starts_.push_back(row + plan_.row.startOf(mjSTATE_WARMSTART));
    if (extras & kEnergy && enabled(m_, mjENBL_ENERGY)) wanted_ |= kInertia;
    placed_.ngeom = wanted_ & kGeoms ? m_.ngeom : 0;
    placed_.nsite = wanted_ & kSites ? m_.nsite : 0;
    failed_ = unfit_;
    failIfBad(d().qpos, m_.nq);
    failIfBad(d().qvel, m_.nv);
    failIfBad(d().ctrl, m_.nu);
    if (m_.nhistory == 0) return;
    histories_.delayControls(rows, unfit_.bits());
    failIfBad(this->arriving_ctrl, m_.nu);
  }

  void finishHistories(std::span<double* const> rows, unsigned failed, int stage, bool is_step) {
    if (m_.nhistory == 0) return;
    for (int i : upTo(std::ssize(rows))) {
      if (!(failed >> i & 1)) histories_.finish(i, rows[i], stage, is_step);
    }
  }

  void runPerWorld(void (*stage)(const Model&, Data<T>&, int, WorldData&)) {
    forEachBit((!failed_).bits(), [&](int i) { stage(modelOfLane(d(), i), d(), i, lone_.data()); });
  }

  void compute(int stage, bool within_step = false) {
    centeredKinematics(placed_, d());
    geoms_.forgetPoses();
    listed_frames_.place(d(), geoms_);
    tendons(m_, d());
    transmission(m_, d());
    if (wanted_ & kInertia) makeInertia(m_, d());
    d().flg_subtreevel = d().flg_rnepost = false;
    if (stage >= mjSTAGE_VEL) velocityForces(m_, d());
    const bool keeps_records = wanted_ & (kBodyForces | kRecords | kContacts);
    if (stage == mjSTAGE_ACC || keeps_records) rows_.begin(keeps_records);
    if (stage == mjSTAGE_ACC || wanted_ & kContacts) collision_.find(rows_);
    if (wanted_ & kContacts) failed_ = failed_ || rows_.overflowing();
    if (stage < mjSTAGE_VEL) return;
    for (int a : adhesive_actuators_) transmitAdhesion(m_, d(), rows_, a);
    if (m_.flg_adhesion) addAdhesionForces(m_, d(), rows_);
    if (plan_.plugin_kinds & mjPLUGIN_PASSIVE) runPerWorld(addPluginPassive<T>);
    if (stage < mjSTAGE_ACC) return;

    actuation(m_, d());
    if (plan_.plugin_kinds & mjPLUGIN_ACTUATOR) runPerWorld(actuateWithPlugins<T>);
    smoothForce(m_, d());
    const bool with_joint_forces = wanted_ & kConstraintForce || m_.opt.integrator != mjINT_RK4;
    failed_ = failed_ || solver_.solve(with_joint_forces, within_step, warm_starts_);
    failIfBad(d().qacc, m_.nv);
  }

  void failOnImpacts(const T* velocity) {
    const auto in_use = MaskOf<T>::fromBits((1U << warm_starts_.size()) - 1);
    failed_ = failed_ || collision_.findImpacts(in_use && !failed_, velocity);
  }
  // Before the step is taken.
  void failOnImpacts() {
    Scratch scratch(d());
    T* velocity = scratch.array<T>(m_.nv);
    for (int i : upTo(m_.nv)) velocity[i] = d().qvel[i] + timestep(m_, d()) * d().qacc[i];
    failOnImpacts(velocity);
  }

  unsigned observe(std::span<double* const> rows, int stage) {
    const unsigned failed = failedAmong(rows);
    if (extras_ & kSensors) {
      if (stage == mjSTAGE_ACC && sensors_.extras() & kBodyForces) {
        bodyForces(m_, d(), rows_);
      } else if (stage == mjSTAGE_ACC && sensors_.extras() & kAccelerations) {
        bodyAccelerations(m_, d());
      }
      sensors_.read(stage);
      sensors_.readEachLane(stage, ~failed & ((1U << rows.size()) - 1), this->models, rows);
    }
    if (extras_ & kEnergy && enabled(m_, mjENBL_ENERGY)) {
      potentialEnergy(m_, d());
      if (stage >= mjSTAGE_VEL) kineticEnergy(m_, d());
    }
    if (extras_ & kMomenta && stage == mjSTAGE_VEL) subtreeMomentum(m_, d());
    return failed;
  }

  // As if the user called mj_subtreeVel and mj_rnePostConstraint afterwards.
  void finishExtras() {
    if (extras_ & kMomenta && !d().flg_subtreevel) subtreeMomentum(m_, d());
    if (extras_ & kBodyForces && !d().flg_rnepost) bodyForces(m_, d(), rows_);
  }

  // A lane whose step is wild takes it alone, in substeps.
  void integrate() {
    if (tracksTension(m_)) solver_.keepMultipliers();
    if (guardsRows(m_)) rows_.carryForward(d());
    const auto scheme = static_cast<mjtIntegrator>(m_.opt.integrator);
    const bool wary = !hasQuirk(m_.opt, quirk::kUndividedSteps);
    const MaskOf<T> solved = solver_.foreseesIntegrator();
    MaskOf<T> wild;
    if (scheme == mjINT_RK4 && any(!solved)) {
      failed_ = failed_ || solved;
      const auto forward = [](const Model& /*m*/, Data<T>& stage) {
        static_cast<Pipeline&>(stage).compute(mjSTAGE_ACC, true);
      };
      wild = rungeKutta<T>(m_, d(), forward, wary);
    } else {
      if (!(wanted_ & kInertia) && (scheme != mjINT_EULER || any(eulerIsDamped(m_, d()))))
        makeInertia(m_, d());
      Scratch scratch(d());
      wild = integrateOnce(m_, d(), stepAcceleration(m_, d(), scheme, solved, scratch), wary);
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
  Collision<T> collision_;
  Rays<T> rays_;
  Sensors<T> sensors_;
  Histories<T> histories_;
  LaneView<T> contacts_{m_, d(), rows_};
  std::vector<int> adhesive_actuators_;
  std::vector<double*> warm_starts_;  // in the rows
  unsigned extras_ = 0, wanted_ = 0;
  bool contacts_listed_ = false;
  MaskOf<T> unfit_ = everywhere<T>(false);  // by their models
  MaskOf<T> failed_{};
};

}  // namespace
}  // namespace supple::lanes

supple::Lanes* supple::kernel::newLanes(const BatchPlan& plan, bool single) {
  if (single) return new lanes::Pipeline<FloatPack>(plan);
  return new lanes::Pipeline<Pack>(plan);
}
