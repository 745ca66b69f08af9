#include "viewer/app/history.h"

#include <algorithm>

namespace supple::viewer {
namespace {

constexpr size_t kBudgetBytes = 200 << 20, kMostStates = 30000;

}  // namespace

void History::record(const mjModel& m, const mjData& d) {
  const size_t length = mj_stateSize(&m, mjSTATE_INTEGRATION);
  states_.resize(position_ + 1);
  std::vector<mjtNum> state;
  if (states_.size() >=
      std::clamp<size_t>(kBudgetBytes / (length * sizeof(mjtNum)), 2, kMostStates)) {
    state = std::move(states_.front());
    states_.pop_front();
  }
  state.resize(length);
  mj_getState(&m, &d, state.data(), mjSTATE_INTEGRATION);
  states_.push_back(std::move(state));
  position_ = size() - 1;
}

void History::visit(int index, const mjModel& m, mjData& d) {
  if (states_.empty()) return;
  position_ = std::clamp(index, 0, size() - 1);
  mj_setState(&m, &d, states_[position_].data(), mjSTATE_INTEGRATION);
}

}  // namespace supple::viewer
