#pragma once

#include <supple/supple.h>

#include <deque>
#include <vector>

namespace supple::viewer {

// The latest states of a simulation, as many as fit in a fixed budget of memory.
class History {
 public:
  // Adds a state after the one last visited. Any that followed that one are dropped.
  void record(const mjModel& m, const mjData& d);
  void visit(int index, const mjModel& m, mjData& d);
  void clear() {
    states_.clear();
    position_ = -1;
  }

  int size() const { return static_cast<int>(states_.size()); }
  int position() const { return position_; }

 private:
  std::deque<std::vector<mjtNum>> states_;
  int position_ = -1;
};

}  // namespace supple::viewer
