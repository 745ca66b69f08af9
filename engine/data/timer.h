#pragma once

#include <supple/callbacks.h>

#include <exception>

#include "engine/base/user_code.h"
#include "engine/data/view.h"

namespace supple {

// Adds the time of a scope to mjData.timer, if the user has installed a clock.
class StageTimer {
 public:
  StageTimer(WorldData& d, mjtTimer stage) : clock_(mjcb_time), tally_(d.timer[stage]) {
    if (clock_) start_ = runUserCode(clock_);
  }
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  // A clock in Python can raise.
  ~StageTimer() noexcept(false) {
    if (clock_ && std::uncaught_exceptions() == 0) tally_.duration += runUserCode(clock_) - start_;
    tally_.number++;
  }

 private:
  mjfTime clock_;
  mjTimerStat& tally_;
  double start_ = 0;
};

}  // namespace supple
