// The step of a pack of worlds, from their rows and back to them.
#include "engine/batch/lanes.h"
#include "engine/batch/lanes/collision.h"
#include "engine/batch/lanes/histories.h"
#include "engine/batch/lanes/lane_view.h"
#include "engine/batch/lanes/pack_step.h"
#include "engine/data/first_guess.h"
#include "engine/solver/step_log.h"
#include "generated/kernel.h"

namespace supple::lanes {
namespace {

template <class T>
class Pipeline final : public Lanes, PackStep<T, Collision<T>> {
  using Step = PackStep<T, Collision<T>>;
  using Step::collision_, Step::geoms_, Step::lone_, Step::rays_, Step::rows_, Step::sensors_;
  using Step::d, Step::failIfBad, Step::compute;
  using Step::extras_, Step::failed_, Step::placed_, Step::warm_starts_;
  using Step::m_, Step::parameters_, Step::plan_, Step::solver_;

 public:
  explicit Pipeline(const BatchPlan& plan) : Step(plan), histories_(plan, *this) {
    collision_.setModels(this->models);
  }

  void keepLog(StepLog* kept) override {
    this->log = kept;
    if constexpr (std::is_same_v<T, Pack>) kept->values = &d();
  }

  int count() const override { return T::kLanes; }

  void setModels(std::span<const mjModel* const> models) override {
    parameters_.setModels(models, [](auto&&...) {});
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

  void startAfresh() override {
    rays_.forgetModels();
    geoms_.forgetModels();
    collision_.setModels(this->models);
    lone_.data();
    warm_starts_.reserve(T::kLanes);
    reserve(workspace(d()).scratch, T::kLanes * firstGuessOfBytes(m_));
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
    this->carryForward();
    this->integrate();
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
  unsigned failedAmong(std::span<double* const> rows) const {
    return any(failed_) ? failed_.bits() & ((1U << rows.size()) - 1) : 0;
  }

  void begin(std::span<double* const> rows, unsigned extras) {
    this->ask(extras);
    contacts_listed_ = false;
    warm_starts_.clear();
    for (double* row : rows) warm_starts_.push_back(row + plan_.row.startOf(mjSTATE_WARMSTART));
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
      this->readSensors(stage);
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

  Histories<T> histories_;
  LaneView<T> contacts_{m_, d(), rows_};
  bool contacts_listed_ = false;
  MaskOf<T> unfit_ = everywhere<T>(false);  // by their models
};

}  // namespace
}  // namespace supple::lanes

supple::Lanes* supple::kernel::newLanes(const BatchPlan& plan, bool single) {
  if (single) return new lanes::Pipeline<FloatPack>(plan);
  return new lanes::Pipeline<Pack>(plan);
}
