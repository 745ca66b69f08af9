// mjcb_control and mjcb_passive, as inputs of a step that depend on its state. They alone are
// differenced, so that the solver need not be.
#pragma once

#include <span>
#include <vector>

#include "engine/batch/state_row.h"
#include "engine/data/view.h"

namespace supple::lanes {

class CallbackInputs {
 public:
  // What the callbacks give. The passive force counts as part of qfrc_applied.
  static constexpr int kParts = mjSTATE_CTRL | mjSTATE_QFRC_APPLIED | mjSTATE_XFRC_APPLIED;

  CallbackInputs(const Model& m, const StateRow& row) : m_(m), row_(row) {}

  // Writes those parts into the row. Gives false if the callbacks do more than can be told by them.
  // It overwrites the data.
  bool measure(WorldData& d, std::span<double> row);

  // Of an entry of those parts, by the columns of [A B]. It ends with a pack's worth of zeros.
  const double* slopesOf(int entry) const { return &slopes_[static_cast<size_t>(entry) * stride_]; }

 private:
  bool evaluate(WorldData& d, std::span<const double> start, std::vector<double>& result);
  void nudge(int input, double amount);

  const Model& m_;
  const StateRow& row_;
  int stride_ = 0;
  std::vector<double> nudged_, back_, ahead_, slopes_;
};

}  // namespace supple::lanes
