#include "engine/batch/lanes/transition.h"

#include <supple/derivatives.h>

#include "engine/batch/differentiable.h"
#include "engine/batch/lanes.h"
#include "engine/batch/lanes/callback_inputs.h"
#include "engine/batch/lanes/pack_step.h"
#include "engine/batch/lanes/seeds.h"
#include "engine/batch/lanes/sloped_collision.h"
#include "engine/batch/lanes/terms/termwise_step.h"
#include "engine/data/first_guess.h"
#include "engine/data/model_snapshot.h"
#include "engine/data/spare_cache.h"
#include "generated/kernel.h"

namespace supple::lanes {
namespace {

// The inputs are numbered as the columns of [A B]: positions, velocities, activations and controls.
class DualStep : PackStep<DualPack, SlopedCollision<DualPack>> {
 public:
  DualStep(const BatchPlan& plan, StepLog& steps_log)
      : PackStep(plan), states_(static_cast<int>(2 * m_.nv + m_.na)) {
    log = &steps_log;
  }

  void forgetAssets() {
    geoms_.forgetModels();
    rays_.forgetModels();
  }

  // From the row of the step that the log has. Gives false if some derivative has been lost.
  // `callbacks` is null if there are none.
  bool differentiate(double* row, const CallbackInputs* callbacks, const StepJacobians& out) {
    const bool by_state = out.state_by_state || out.sensors_by_state;
    const bool by_control = out.state_by_control || out.sensors_by_control;
    const int start = by_state ? 0 : states_;
    const int end = by_control ? states_ + static_cast<int>(m_.nu) : states_;
    ask(out.sensors_by_state || out.sensors_by_control ? unsigned{kSensors} : 0);
    failed_ = everywhere<DualPack>(false);
    lanes_with_lost_slopes = 0;
    // From the last inputs to the first, so that a stage which none so far has reached has no
    // slopes.
    const int passes = (end - start + kLanes - 1) / kLanes;
    for (int pass : downFrom(passes)) {
      const int first = start + pass * kLanes;
      const bool is_fresh = pass == passes - 1;
      load({&row, 1},
           is_fresh || m_.nmocap > 0 ? mjSTATE_INTEGRATION : mjSTATE_FULLPHYSICS | mjSTATE_CTRL);
      seedInputs(m_, d(), [&](int input) { return unitIn(input - first); });
      if (callbacks) seedCallbacks(first, *callbacks);
      step(is_fresh || !canSkipStages() ? mjSTAGE_NONE : lastStageWithout(first));
      write(first, std::min(first + kLanes, end), out);
    }
    return !any(failed_) && lanes_with_lost_slopes == 0;
  }

 private:
  static constexpr int kLanes = Pack::kLanes;

  int lastStageWithout(int input) const {
    return input < m_.nv ? mjSTAGE_NONE : input < 2 * m_.nv ? mjSTAGE_POS : mjSTAGE_VEL;
  }

  // A wrench that is zero would be passed over.
  void seedCallbacks(int first, const CallbackInputs& callbacks) {
    DualPack* const given = ctrl;  // which the other parts follow
    for (int k : upTo(stateSize(plan_.model, CallbackInputs::kParts))) {
      given[k].slope = Pack::load(callbacks.slopesOf(k) + first);
      if (k >= m_.nu && any(given[k].slope != 0.0) && !any(given[k] != 0.0)) given[k].value = kTiny;
    }
  }

  void step(int skipped) {
    log->rewind();
    compute(mjSTAGE_ACC, skipped);
    if (extras_ & kSensors) readSensors(mjSTAGE_ACC);
    integrate();
  }

  void write(int first, int end, const StepJacobians& out) const {
    const int by_states = std::clamp(states_ - first, 0, end - first);
    const auto writeRow = [&](double* by_state, double* by_control, int64_t row,
                              const Pack& slopes) {
      if (by_state && by_states == kLanes) return slopes.store(by_state + row * states_ + first);
      if (by_state) {
        for (int i : upTo(by_states)) by_state[row * states_ + first + i] = slopes.lane(i);
      }
      if (!by_control) return;
      for (int i : Counter<1>(by_states, end - first))
        by_control[row * m_.nu + first + i - states_] = slopes.lane(i);
    };
    const auto writeState = [&](int64_t row, const Pack& slopes) {
      writeRow(out.state_by_state, out.state_by_control, row, slopes);
    };
    forEachPlainCoordinate(m_, [&](int q, int dof) { writeState(dof, qpos[q].slope); });
    forEachQuaternion(m_, [&](int q, int dof) {
      const Quat<Pack> change{qpos[q].slope, qpos[q + 1].slope, qpos[q + 2].slope,
                              qpos[q + 3].slope};
      const Vec3<Pack> turn = (valueOfQuaternion(qpos + q).inverse() * change).vector() * 2.0;
      for (int k : upTo(3)) writeState(dof + k, turn[k]);
    });
    for (int i : upTo(m_.nv)) writeState(m_.nv + i, qvel[i].slope);
    for (int i : upTo(m_.na)) writeState(2 * m_.nv + i, act[i].slope);
    if (!(extras_ & kSensors)) return;
    for (int k : upTo(m_.nsensordata))
      writeRow(out.sensors_by_state, out.sensors_by_control, k, sensordata[k].slope);
  }

  const int states_;
};

// Kept in an mjData for as long as its model is not edited.
class Transition final : public SpareCache {
 public:
  explicit Transition(const mjModel& m)
      : snapshot_(m),
        model_(convergent(m)),
        plan_(*raw(model_), {}),
        differenced_readings_(differencedReadings(plan_)),
        row_(plan_.row.size()),
        stepped_row_(row_.size()),
        lone_(plan_.model) {
    if (m.nplugin > 0) neverKeep();  // their instances end with the user's data
    log_.is_one_world = true;
    log_.pairs.reserve(firstGuessOfPackedContacts(model_));
    log_.points.reserve(firstGuessOfPackedContacts(model_));
  }

  bool suits(const mjModel& m) const { return snapshot_.matches(m); }

  // As if it were new, since the snapshot leaves out meshes and height fields.
  void forgetAssets() {
    if (model_.nmesh == 0 && model_.nhfield == 0) return;
    if (on_values_) on_values_->startAfresh();
    if (on_duals_) on_duals_->forgetAssets();
  }

  // Makes now what the calls would make as they need it.
  void prepare() {
    getState(plan_.model, *raw(lone_.data()), row_.data(), mjSTATE_INTEGRATION);
    given_row_ = row_;
    readings_.reserve(differenced_readings_.empty() ? 0 : readingCount());
    if (!hasExactSlopes(plan_)) return;
    onValues().startAfresh();
    onDuals();
    byTerms(false);
    if (model_.nsensordata > 0) byTerms(true);
    if (!activeCallback()) logStep();  // for the log's own memory
  }

  int differentiate(mjData& d, const StepJacobians& out) {
    getState(plan_.model, d, row_.data(), mjSTATE_INTEGRATION);
    if (!activeCallback()) return differentiateOn(nullptr, out);
    // A callback may know its data by the address, so it gets the caller's, which is then restored.
    mjData& kept = *raw(lone_.data());
    copyData(plan_.model, d, kept);
    try {
      const int flags = differentiateOn(&view(&d), out);
      copyData(plan_.model, kept, d);
      return flags;
    } catch (...) {
      copyData(plan_.model, kept, d);
      throw;
    }
  }

 private:
  Lanes& onValues() {
    if (!on_values_) {
      on_values_.reset(kernel::newLanes(plan_, false));
      on_values_->keepLog(&log_);
    }
    return *on_values_;
  }

  DualStep& onDuals() {
    if (!on_duals_) on_duals_ = std::make_unique<DualStep>(plan_, log_);
    return *on_duals_;
  }

  // Null if the model does not suit that method.
  TermwiseStep* byTerms(bool with_sensors) {
    auto& by_terms = by_terms_[with_sensors];
    if (!by_terms) by_terms = TermwiseStep::make(plan_, log_, with_sensors);
    return by_terms->get();
  }

  int64_t readingCount() const {
    return model_.nsensordata * (2 * model_.nv + model_.na + model_.nu);
  }

  // `lent` is data that callbacks may use, or null if there are none.
  int differentiateOn(WorldData* lent, const StepJacobians& out) {
    lent_ = lent;
    if (!hasExactSlopes(plan_) || !differentiateExactly(out)) {
      difference(out);
      return mjDIFF_STEP;
    }
    const int flags =
        (log_.points.size() > 0 ? mjDIFF_CONTACTS : 0) | (lent ? mjDIFF_CALLBACKS : 0);
    if (differenced_readings_.empty() || !(out.sensors_by_state || out.sensors_by_control))
      return flags;
    differenceReadings(out);
    return flags | mjDIFF_SENSORS;
  }

  // From the given row. Gives false if the step has no exact derivatives.
  bool logStep() {
    stepped_row_ = given_row_;
    double* const row = stepped_row_.data();
    log_.clear();
    onValues().load({&row, 1}, mjSTATE_INTEGRATION);
    return onValues().step({&row, 1}, 0) == 0 && !any(log_.inexact);
  }

  bool differentiateExactly(const StepJacobians& out) {
    given_row_ = row_;
    if (lent_ && !callbacks_.measure(*lent_, given_row_)) return false;
    if (!logStep()) return false;
    if (!lent_ && differentiateByTerms(out)) return true;
    return onDuals().differentiate(given_row_.data(), lent_ ? &callbacks_ : nullptr, out);
  }

  bool differentiateByTerms(const StepJacobians& out) {
    const bool with_sensors =
        model_.nsensordata > 0 && (out.sensors_by_state || out.sensors_by_control);
    TermwiseStep* const by_terms = byTerms(with_sensors);
    return by_terms && by_terms->differentiate(given_row_.data(), out);
  }

  void difference(const StepJacobians& out) {
    constexpr double kStep = 1e-6;
    WorldData& world = lent_ ? *lent_ : lone_.data();
    setState(plan_.model, *raw(world), row_.data(), mjSTATE_INTEGRATION);
    linearizeStep(model_, world, kStep, true, out, nullptr);
  }

  void differenceReadings(const StepJacobians& out) {
    const Model& m = model_;
    const int64_t states = 2 * m.nv + m.na;
    readings_.resize(readingCount());
    double* const by_state = out.sensors_by_state ? readings_.data() : nullptr;
    double* const by_control =
        out.sensors_by_control ? readings_.data() + m.nsensordata * states : nullptr;
    difference({nullptr, nullptr, by_state, by_control});
    for (int k : differenced_readings_) {
      if (by_state) std::copy_n(by_state + k * states, states, out.sensors_by_state + k * states);
      if (by_control) std::copy_n(by_control + k * m.nu, m.nu, out.sensors_by_control + k * m.nu);
    }
  }

  const ModelSnapshot snapshot_;
  const Model model_;
  const BatchPlan plan_;
  const std::vector<int> differenced_readings_;
  std::vector<double> row_, given_row_, stepped_row_, readings_;
  CallbackInputs callbacks_{model_, plan_.row};
  WorldData* lent_ = nullptr;
  LoneWorld lone_;
  StepLog log_;
  std::unique_ptr<Lanes> on_values_;
  std::unique_ptr<DualStep> on_duals_;
  std::optional<std::unique_ptr<TermwiseStep>> by_terms_[2];  // without sensors, and with them
};

}  // namespace

void prepareTransition(const Model& m, WorldData& d) {
  // It has data of its own, whose instances a plugin would see.
  if (m.nplugin > 0 || m.nhistory > 0 || enabled(m, mjENBL_SLEEP)) return;
  auto transition = std::make_unique<Transition>(*raw(m));
  transition->prepare();
  workspace(d).transition = std::move(transition);
}

int differentiateStep(const Model& m, WorldData& d, const StepJacobians& out) {
  checkDifferentiable(m);
  std::unique_ptr<Cache>& cache = workspace(d).transition;
  const bool is_first = !cache;
  if (is_first) cache = SpareCache::take();
  const auto transition = [&] { return static_cast<Transition*>(cache.get()); };
  if (!cache || !transition()->suits(*raw(m))) {
    cache = std::make_unique<Transition>(*raw(m));
  } else if (is_first) {
    transition()->forgetAssets();
  }
  return transition()->differentiate(*raw(d), out);
}

}  // namespace supple::lanes
