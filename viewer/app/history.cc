#include "viewer/app/history.h"

#include <algorithm>

namespace supple::viewer {
namespace {

constexpr size_t kBudgetBytes = 200 << 20, kMostStates = 30000;

// The integrator can change between two states, so all are laid out for the one that keeps most.
mjModel layoutOf(mjModel m) {
  m.opt.integrator = mjINT_DISCRETE;
  return m;
}

}  // namespace

void History::record(const mjModel& m, const mjData& d) {
  const mjModel layout = layoutOf(m);
  const size_t length = mj_stateSize(&layout, mjSTATE_INTEGRATION);
  states_.resize(position_ + 1);
  std::vector<mjtNum> state;
  if (states_.size() >=
      std::clamp<size_t>(kBudgetBytes / (length * sizeof(mjtNum)), 2, kMostStates)) {
    state = std::move(states_.front());
    states_.pop_front();
  }
  state.resize(length);
  mj_getState(&layout, &d, state.data(), mjSTATE_INTEGRATION);
  states_.push_back(std::move(state));
  position_ = size() - 1;
}

void History::visit(int index, const mjModel& m, mjData& d) {
  if (states_.empty()) return;
  position_ = std::clamp(index, 0, size() - 1);
  const mjModel layout = layoutOf(m);
  mj_setState(&layout, &d, states_[position_].data(), mjSTATE_INTEGRATION);
}

}  // namespace supple::viewer
