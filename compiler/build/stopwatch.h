#pragma once

#include <supple/editing.h>

#include <chrono>

#include "compiler/spec/spec.h"

namespace supple {

// Adds the seconds that it lives to one of a spec's timers.
class Stopwatch {
 public:
  Stopwatch(Spec& spec, mjtCTimer timer) : timers_(spec.timers), timer_(timer) {
    timers_.resize(mjNCTIMER);
  }
  Stopwatch(const Stopwatch&) = delete;
  ~Stopwatch() { switchTo(timer_); }

  // Counts the time from now on for another timer.
  void switchTo(mjtCTimer next) {
    const Clock::time_point before = std::exchange(start_, Clock::now());
    timers_[std::exchange(timer_, next)] += std::chrono::duration<double>(start_ - before).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<double>& timers_;
  mjtCTimer timer_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace supple
