#include "engine/batch/rollout_gradient.h"

#include <numeric>

#include "engine/batch/differentiable.h"
#include "engine/math/scalar/differences.h"
#include "generated/api.h"

namespace supple {
namespace {

std::vector<const ModelField*> fieldsOf(const GradientJob& job) {
  std::vector<const ModelField*> fields;
  for (const auto& [field, gradient] : job.by_fields) fields.push_back(field);
  return fields;
}

// Lanes make a field an input only if it may vary. A frame that moves must not be taken for
// another.
std::vector<const ModelField*> allVaried(std::span<const ModelField* const> varied,
                                         std::vector<const ModelField*> fields) {
  const auto is_pose = [](const ModelField* field) {
    return isListed(field->name, "body_ipos body_iquat geom_pos geom_quat site_pos site_quat");
  };
  if (std::ranges::any_of(fields, is_pose)) fields.push_back(findModelField("geom_sameframe"));
  fields.insert(fields.end(), varied.begin(), varied.end());
  return fields;
}

std::unique_ptr<LaneGradients> lanesFor(const BatchPlan& plan, int control_spec,
                                        std::span<const ModelField* const> fields) {
  const auto is_in_lanes = [](const ModelField* field) {
    return isDeclared(*field) && !isOutsideLanes(*field);
  };
  if (!hasExactSlopes(plan) || activeCallback() || !std::ranges::all_of(fields, is_in_lanes))
    return nullptr;
  return makeLaneGradients(plan, control_spec, fields);
}

// The derivative of loss() by a number that it reads. Given its present value, this passes over a
// jump. Without, a kink counts half, as that of two equal frictions must.
double slopeBy(double& number, double step, const double* middle, auto loss) {
  const double own = number;
  const auto at = [&](int steps) {
    number = own + steps * step;
    const std::array value{loss()};
    number = own;
    return value;
  };
  constexpr double kRounding = 1e-13;  // as a share of the loss
  if (middle) {
    if (const auto slope = slopesAround(std::array{*middle}, step, kRounding * abs(*middle), at))
      return (*slope)[0];
  }
  return (at(1)[0] - at(-1)[0]) / (2 * step);
}

}  // namespace

RolloutGradient::RolloutGradient(const GradientJob& job, const mjModel& first,
                                 std::span<const ModelField* const> varied, mjData& spare)
    : job_(job),
      rollout_(job.rollout),
      model_(convergent(first)),
      fields_(fieldsOf(job)),
      plan_(*raw(model_), allVaried(varied, fields_)),
      row_(plan_.row),
      lanes_(lanesFor(plan_, rollout_.control ? rollout_.control_spec : 0, fields_)),
      width_(lanes_ ? lanes_->count() : 1),
      models_differ_(!varied.empty()),
      differenced_readings_(differencedReadings(plan_)),
      spare_(spare),
      forward_(first, width_, {}, std::array{&spare}) {}

double* RolloutGradient::fieldGradient(int field, int i) const {
  return job_.by_fields[field].gradient + (first_ + i) * fields_[field]->count(plan_.model);
}

std::vector<std::string> RolloutGradient::run(int first, std::span<const mjModel* const> models,
                                              std::span<double* const> starts,
                                              const std::function<bool()>& is_interrupted) {
  first_ = first;
  count_ = static_cast<int>(models.size());
  errors_.assign(count_, {});
  models_.clear();
  for (const mjModel* m : models) models_.push_back(convergent(*m));
  std::vector<const mjModel*> listed(models.begin(), models.end());
  listed.resize(width_, models[0]);
  if (models_differ_) forward_.setModels(listed);
  listed.resize(count_);
  for (int i : upTo(count_)) listed[i] = models_differ_ ? raw(models_[i]) : &plan_.model;
  if (lanes_) lanes_->setModels(listed);
  for (int f : upTo(std::ssize(fields_)))
    std::fill(fieldGradient(f, 0), fieldGradient(f, count_), 0.0);

  const size_t size = static_cast<size_t>(count_) * row_.size();
  const int segments = (rollout_.steps + kSegment - 1) / kSegment;
  checkpoints_.clear();
  for (const double* start : starts)
    checkpoints_.insert(checkpoints_.end(), start, start + row_.size());
  for (int s = 0; s + 1 < segments && !is_interrupted(); s++) {
    advance(&checkpoints_[s * size], s * kSegment, kSegment, false);
    checkpoints_.insert(checkpoints_.end(), forward_.stateOf(0), forward_.stateOf(0) + size);
  }
  costates_.assign(size, 0.0);
  for (int s = segments - 1; s >= 0 && !is_interrupted(); s--)
    pullBackSegment(&checkpoints_[s * size], s * kSegment,
                    std::min(kSegment, rollout_.steps - s * kSegment));

  const int64_t physics = stateSize(plan_.model, mjSTATE_FULLPHYSICS);
  for (int i : upTo(count_)) {
    *costateOf(i) = 0;  // by the time
    if (job_.by_first_state)
      row_.extract(costateOf(i), mjSTATE_FULLPHYSICS, job_.by_first_state + (first + i) * physics);
    if (!lanes_) continue;
    for (int f : upTo(std::ssize(fields_))) lanes_->addSums(f, i, fieldGradient(f, i));
  }
  return errors_;
}

// With the worlds' own options, so that these are the steps of their rollouts.
void RolloutGradient::advance(const double* rows, int first_step, int steps, bool records) {
  std::copy_n(rows, count_ * row_.size(), forward_.stateOf(0));
  std::fill_n(forward_.warningsOf(0), count_ * mjNWARNING, mjWarningStat{});
  records_.resize(static_cast<size_t>(count_) * steps * row_.size());
  Target record = forward_.recordOf(nullptr, mjSTATE_INTEGRATION, records_.data());
  int ids[Lanes::kMost];
  std::iota(ids, ids + count_, 0);
  Job part = rollout_;
  part.ids = ids;
  part.count = count_;
  part.steps = steps;
  part.stops_at_warning = true;
  part.records = {&record, records ? 1U : 0U};
  if (part.control)
    part.control += first_ * part.control_world_stride + first_step * part.control_step_stride;
  forward_.run(part);
  for (int i : upTo(count_)) {
    const std::span warnings(forward_.warningsOf(i), mjNWARNING);
    if (forward_.status()[i]) {
      errors_[i] = forward_.errorOf(i);
    } else if (std::ranges::any_of(warnings, &mjWarningStat::number)) {
      errors_[i] = "the rollout stopped at a warning, and so has no gradient";
    }
  }
}

void RolloutGradient::pullBackSegment(const double* checkpoint, int first_step, int steps) {
  advance(checkpoint, first_step, steps, true);
  const size_t size = row_.size();
  std::vector<double> before(count_ * size);
  double* rows[Lanes::kMost];
  for (int k : downFrom(steps)) {
    for (int i : upTo(count_)) {
      const double* after = &records_[(static_cast<size_t>(i) * steps + k) * size];
      rows[i] = &before[i * size];
      // A world that has failed only fills its lane.
      std::copy_n(k > 0 && errors_[i].empty() ? after - size : checkpoint + i * size, size,
                  rows[i]);
      const int warm_start =
          row_.startOf(mjSTATE_WARMSTART);  // which becomes the step's own answer
      std::copy_n(after + warm_start, model_.nv, rows[i] + warm_start);
    }
    pullBackStep(first_step + k, {rows, rows + count_});
  }
}

void RolloutGradient::pullBackStep(int step, std::span<double* const> rows) {
  const int64_t physics = stateSize(plan_.model, mjSTATE_FULLPHYSICS);
  const int64_t controls = stateSize(plan_.model, rollout_.control_spec);
  const auto placeOf = [&](int i) { return int64_t{first_ + i} * rollout_.steps + step; };
  double* costates[Lanes::kMost];
  const double* by_readings[Lanes::kMost] = {};
  for (int i : upTo(count_)) {
    costates[i] = costateOf(i);
    if (rollout_.control)
      row_.insert(rollout_.controlAt(first_ + i, step), rollout_.control_spec, rows[i]);
    if (job_.by_readings) by_readings[i] = job_.by_readings + placeOf(i) * model_.nsensordata;
    if (!job_.by_states) continue;
    const double* given = job_.by_states + placeOf(i) * physics;
    row_.forEachStretch(mjSTATE_FULLPHYSICS, [&](int start, int size) {
      for (int k : supple::run(start, size)) costates[i][k] += *given++;
    });
  }

  const unsigned differenced =
      lanes_ ? lanes_->pullBack(rows, {costates, rows.size()},
                                {by_readings, job_.by_readings ? rows.size() : 0})
             : 1;
  for (int i : upTo(count_)) {
    if (!errors_[i].empty()) continue;
    if (differenced >> i & 1) {
      const std::vector<double> after(costates[i], costates[i] + row_.size());
      std::fill_n(costates[i], row_.size(), 0.0);
      addDifferences(i, rows[i], after, by_readings[i]);
    } else if (by_readings[i]) {
      addDifferencedReadings(i, rows[i], by_readings[i]);
    }
  }
  if (!rollout_.control) return;
  for (int i : upTo(count_)) {
    if (job_.by_controls)
      row_.extract(costates[i], rollout_.control_spec, job_.by_controls + placeOf(i) * controls);
    row_.forEachStretch(rollout_.control_spec,
                        [&](int start, int size) { std::fill_n(costates[i] + start, size, 0.0); });
  }
}

void RolloutGradient::addDifferencedReadings(int i, double* row, const double* by_readings) {
  if (std::ranges::all_of(differenced_readings_, [&](int k) { return by_readings[k] == 0; }))
    return;
  std::vector<double> by_those(model_.nsensordata);
  for (int k : differenced_readings_) by_those[k] = by_readings[k];
  addDifferences(i, row, std::vector<double>(row_.size()), by_those.data());
}

// Of the loss whose gradient by the next row is `after`.
void RolloutGradient::addDifferences(int i, double* row, std::span<const double> after,
                                     const double* by_readings) {
  constexpr double kStep = 1e-6;
  constexpr double kLeastCarried = 1e-12;  // below it, what the guards carry is only a mark
  std::vector<double> next(row_.size());
  const auto lossOn = [&](const Model& m) {
    setState(*raw(m), spare_, row, mjSTATE_INTEGRATION);
    api::mj_step(raw(m), &spare_);
    getState(*raw(m), spare_, next.data(), mjSTATE_INTEGRATION);
    const double of_state =
        std::inner_product(after.begin() + 1, after.end(), next.begin() + 1, 0.0);
    return by_readings ? std::inner_product(by_readings, by_readings + m.nsensordata,
                                            spare_.sensordata, of_state)
                       : of_state;
  };
  const auto loss = [&] { return lossOn(models_[i]); };
  const double middle = loss();

  double* before = costateOf(i);
  const int controlled = rollout_.control ? rollout_.control_spec & ~mjSTATE_EQ_ACTIVE : 0;
  row_.forEachStretch((mjSTATE_FULLPHYSICS & ~mjSTATE_TIME) | controlled, [&](int start, int size) {
    for (int k : supple::run(start, size)) before[k] += slopeBy(row[k], kStep, &middle, loss);
  });
  for (int k : supple::run(row_.startOf(kCarriedState), row_.sizeOf(kCarriedState))) {
    if (abs(row[k]) > kLeastCarried) before[k] += slopeBy(row[k], nudgeFor(row[k]), &middle, loss);
  }
  for (int f : upTo(std::ssize(fields_))) {
    NudgedModel nudged(*raw(models_[i]), *fields_[f]);
    for (double* gradient = fieldGradient(f, i); double& number : nudged.numbers)
      *gradient++ +=
          slopeBy(number, nudgeFor(number), nullptr, [&] { return lossOn(nudged.model); });
  }
}

}  // namespace supple
