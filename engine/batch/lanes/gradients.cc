// A step of a pack of worlds is taken on values, which finds its contacts and its optimum, and then
// on a tape, which is wound back.
#include <map>

#include "engine/batch/differentiable.h"
#include "engine/batch/lanes.h"
#include "engine/batch/lanes/pack_step.h"
#include "engine/batch/lanes/sloped_collision.h"
#include "engine/math/scalar/tape.h"
#include "generated/kernel.h"

namespace supple::lanes {
namespace {

// Kernels pass over what is zero, such as a damper. So an input gets the gradient from just above.
Pack offZero(const Pack& value) { return select(value != 0.0, value, kTiny); }

// The gradient by a pair's kPairNumbers, summed over the steps.
struct PairSums {
  ContactPair pair;
  std::array<Pack, kPairNumbers> by_number;
};

// The entries of a field that may bear on the parameters of a pair, as runs.
std::vector<Counter<1>> entriesOfPair(const mjModel& m, const ModelField& field,
                                      const ContactPair& pair) {
  if (!field.isArray()) return {upTo(field.count(m))};
  const auto rowOf = [&, width = field.field->columns(m)](int id) {
    return run(id * width, width);
  };
  if (field.name.starts_with("geom_")) return {rowOf(pair.pair.first), rowOf(pair.pair.second)};
  if (field.name.starts_with("pair_") && pair.explicit_pair >= 0)
    return {rowOf(pair.explicit_pair)};
  return {};
}

// Those of a pair's kPairNumbers on which the fields may bear.
Counter<1> numbersOfPair(std::span<const ModelField* const> fields) {
  const auto spares_softness = [](const ModelField* field) {
    return isPacked(*field) || isListed(field->name, "geom_friction pair_friction");
  };
  if (!std::ranges::all_of(fields, spares_softness)) return upTo(kPairNumbers);
  using Layout = ContactParameters<double>;
  return run(offsetof(Layout, friction) / sizeof(double), sizeof Layout::friction / sizeof(double));
}

class TapedStep final : public LaneGradients, PackStep<Taped, SlopedCollision<Taped>> {
 public:
  TapedStep(const BatchPlan& plan, int control_spec, std::span<const ModelField* const> fields)
      : PackStep(plan),
        fields_(fields.begin(), fields.end()),
        field_sums_(fields.size()),
        on_values_(kernel::newLanes(plan, false)),
        stepped_rows_(kLanes * plan.row.size()),
        before_(plan.row.size()),
        packs_(std::max<size_t>(plan.row.size(), m_.nsensordata)) {
    log = &log_;
    log_.by_sizes = std::ranges::count(fields, findModelField("geom_size")) > 0;
    on_values_->keepLog(&log_);
    listInputs(control_spec);
    if (std::ranges::all_of(fields, [](const ModelField* field) { return isPacked(*field); }))
      return;
    collision_.revise_parameters = [this, revised = numbersOfPair(fields)](
                                       const TouchingPair& touching, Taped* numbers) {
      PairSums& sums = pair_sums_[touching.index];
      sums.pair = touching.pair;
      for (int k : revised) numbers[k] = tape_.input(numbers[k].value(), sums.by_number[k]);
    };
  }

  int count() const override { return kLanes; }

  void setModels(std::span<const mjModel* const> own) override {
    models_.assign(own.begin(), own.end());
    on_values_->setModels(models_);
    pair_sums_.clear();
    for (int f : upTo(std::ssize(fields_)))
      field_sums_[f].assign(fields_[f]->count(plan_.model), 0.0);
  }

  unsigned pullBack(std::span<double* const> rows, std::span<double* const> costates,
                    std::span<const double* const> by_readings) override {
    const int worlds = static_cast<int>(rows.size());
    const unsigned all = (1U << worlds) - 1;
    unsigned differenced = stepOnValues(rows);
    if ((differenced & all) == all) return all;
    differenced = (differenced | record(rows, !by_readings.empty())) & all;

    const Pack::Mask exact = Pack::Mask::fromBits(all & ~differenced);
    gather(packs_.data(), plan_.row.size(), worlds, [&](int i) { return costates[i]; });
    for (int k : stepped_) tape_.seed(state()[k], select(exact, packs_[k], 0.0));
    if (!by_readings.empty()) {
      gather(packs_.data(), m_.nsensordata, worlds, [&](int i) { return by_readings[i]; });
      for (int k : upTo(m_.nsensordata)) tape_.seed(sensordata[k], select(exact, packs_[k], 0.0));
    }
    std::ranges::fill(before_, 0.0);
    tape_.rewind();
    double* targets[kLanes];
    for (int i : upTo(worlds)) targets[i] = differenced >> i & 1 ? nullptr : costates[i];
    scatter(before_.data(), plan_.row.size(), std::span<double* const>(targets, worlds));
    return differenced;
  }

  void addSums(int f, int i, double* gradient) const override {
    const ModelField& field = *fields_[f];
    for (int k = 0; const Pack& sum : field_sums_[f]) gradient[k++] += sum.lane(i);
    if (isPacked(field)) return;
    NudgedModel nudged(*models_[i], field);
    for (const auto& [index, sums] : pair_sums_) {
      for (const Counter<1>& entries : entriesOfPair(plan_.model, field, sums.pair)) {
        for (int k : entries) gradient[k] += slopeThroughMixing(nudged, k, sums, i);
      }
    }
  }

 private:
  static constexpr int kLanes = Pack::kLanes;

  // Of two equal values of which the greater counts, each gets half.
  static double slopeThroughMixing(NudgedModel& nudged, int entry, const PairSums& sums, int i) {
    double& number = nudged.numbers[entry];
    const double own = number;
    const double step = nudgeFor(own);
    const auto mixedAt = [&](double value) {
      number = value;
      return mixPair(nudged.model, sums.pair);
    };
    const ContactParameters<double> sides[] = {mixedAt(own - step), mixedAt(own + step)};
    number = own;
    const auto* back = reinterpret_cast<const double*>(&sides[0]);
    const auto* ahead = reinterpret_cast<const double*>(&sides[1]);
    double slope = 0;
    for (int k : upTo(kPairNumbers)) slope += sums.by_number[k].lane(i) * (ahead[k] - back[k]);
    return slope / (2 * step);
  }

  void listInputs(int control_spec) {
    const StateRow& row = plan_.row;
    const auto list = [&](int spec, std::vector<int>& entries) {
      row.forEachStretch(spec, [&](int start, int size) {
        for (int k : run(start, size)) entries.push_back(k);
      });
    };
    list(kSteppedParts, stepped_);
    // The warm start of the acceleration has no bearing on the optimum.
    const int warm_start = row.startOf(mjSTATE_WARMSTART);
    std::erase_if(stepped_, [&](int k) { return k >= warm_start && k < warm_start + m_.nv; });
    list(control_spec & ~(mjSTATE_EQ_ACTIVE | mjSTATE_USERDATA), controlled_);
  }

  // Gives the worlds that must be differenced.
  unsigned stepOnValues(std::span<double* const> rows) {
    double* copies[kLanes];
    for (int i : upTo(std::ssize(rows))) {
      copies[i] = &stepped_rows_[static_cast<size_t>(i) * plan_.row.size()];
      std::copy_n(rows[i], plan_.row.size(), copies[i]);
    }
    log_.clear();
    on_values_->load({copies, rows.size()}, mjSTATE_INTEGRATION);
    const unsigned failed = on_values_->step({copies, rows.size()}, 0);
    return failed | log_.inexact.bits();
  }

  // The same.
  unsigned record(std::span<double* const> rows, bool with_sensors) {
    tape_.begin();
    takeParameters();
    takeState(rows);
    ask(with_sensors ? unsigned{kSensors} : 0);
    failed_ = everywhere<Taped>(false);
    lanes_with_lost_slopes = 0;
    log_.rewind();
    compute(mjSTAGE_ACC);
    if (with_sensors) readSensors(mjSTAGE_ACC);
    carryForward();
    integrate();
    return failed_.bits() | lanes_with_lost_slopes;
  }

  // Whatever was derived from them is on the last step's tape.
  void takeParameters() {
    parameters_.setModels(models_, [&](const ModelField& field, std::span<Taped> numbers) {
      const auto chosen = std::ranges::find(fields_, &field);
      if (chosen == fields_.end()) return;
      Pack* sum = field_sums_[chosen - fields_.begin()].data();
      for (Taped& number : numbers) number = tape_.input(offZero(number.value()), *sum++);
    });
    geoms_.forgetModels();
    rays_.forgetModels();
  }

  void takeState(std::span<double* const> rows) {
    const StateRow& row = plan_.row;
    gather(packs_.data(), row.size(), std::ssize(rows), [&](int i) { return rows[i]; });
    time = packs_[0];
    row.forEachStretch(mjSTATE_USER, [&](int start, int size) {
      std::copy_n(&packs_[start], size, state() + start);
    });
    for (int k : stepped_) state()[k] = tape_.input(packs_[k], before_[k]);
    const int wrenches = row.startOf(mjSTATE_XFRC_APPLIED);
    for (int k : controlled_) {
      const bool is_wrench = k >= wrenches && k < wrenches + row.sizeOf(mjSTATE_XFRC_APPLIED);
      state()[k] = tape_.input(is_wrench ? offZero(packs_[k]) : packs_[k], before_[k]);
    }
  }

  const std::vector<const ModelField*> fields_;
  std::vector<std::vector<Pack>> field_sums_;
  std::map<int, PairSums> pair_sums_;
  std::vector<const mjModel*> models_;
  const std::unique_ptr<Lanes> on_values_;
  StepLog log_;
  Tape tape_;
  std::vector<int> stepped_, controlled_;  // the entries of a row that are inputs
  std::vector<double> stepped_rows_;
  std::vector<Pack> before_;  // the gradient by the row
  std::vector<Pack> packs_;   // on their way in
};

}  // namespace
}  // namespace supple::lanes

supple::LaneGradients* supple::kernel::newLaneGradients(const BatchPlan& plan, int control_spec,
                                                        std::span<const ModelField* const> fields) {
  return new lanes::TapedStep(plan, control_spec, fields);
}
