// One thread's share of a GradientJob. With x the state and L the loss, the costate p_t = dL/dx_t
// goes back through each step x_(t+1) = f(x_t, u_t, c) by
//   p_t = p_(t+1) df/dx + (what L has of x_t itself),   dL/du_t = p_(t+1) df/du
// and dL/dc sums p_(t+1) df/dc. The state is a whole mjSTATE_INTEGRATION row, since what the guards
// carry from step to step has derivatives too.
#pragma once

#include "engine/batch/batch.h"

namespace supple {

class RolloutGradient {
 public:
  // `varied` lists the fields in which the worlds' models differ from the first.
  RolloutGradient(const GradientJob& job, const mjModel& first,
                  std::span<const ModelField* const> varied, mjData& spare);

  // How many worlds it takes at once.
  int width() const { return width_; }

  // For the positions from `first` on, which have these models and rows. Gives an error for each,
  // which is empty if there was none. is_interrupted() may end it early.
  std::vector<std::string> run(int first, std::span<const mjModel* const> models,
                               std::span<double* const> starts,
                               const std::function<bool()>& is_interrupted);

 private:
  // Steps whose states are kept at once. A longer rollout is taken again from checkpoints.
  static constexpr int kSegment = 256;

  void advance(const double* rows, int first_step, int steps, bool records);
  void pullBackSegment(const double* checkpoint, int first_step, int steps);
  void pullBackStep(int step, std::span<double* const> rows);
  void addDifferencedReadings(int i, double* row, const double* by_readings);
  void addDifferences(int i, double* row, std::span<const double> after, const double* by_readings);
  double* costateOf(int i) { return &costates_[static_cast<size_t>(i) * row_.size()]; }
  double* fieldGradient(int field, int i) const;

  const GradientJob& job_;
  const Job& rollout_;
  const Model model_;
  const std::vector<const ModelField*> fields_;
  const BatchPlan plan_;
  const StateRow& row_;
  const std::unique_ptr<LaneGradients> lanes_;  // null if every step is differenced
  const int width_;
  const bool models_differ_;
  const std::vector<int> differenced_readings_;
  mjData& spare_;
  Batch forward_;

  // Of the worlds at hand.
  int first_ = 0, count_ = 0;
  std::vector<Model> models_;  // convergent
  std::vector<double> checkpoints_, records_, costates_;
  std::vector<std::string> errors_;
};

}  // namespace supple
