// Lets the thread that made a long call end it between two steps, as Ctrl-C does in Python.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>

namespace supple {

class Interruption {
 public:
  // Throws to end the call.
  using Check = void (*)();

  // `check` may be null.
  explicit Interruption(Check check) : check_(check) {}

  // Any thread may ask before each step. Thread 0, the caller's, also runs the check now and then.
  bool hasCome(int thread) {
    if (thread == 0 && check_ && --steps_to_wait_ == 0) readClock();
    return has_come_.load(std::memory_order_relaxed);
  }

  // Throws what the check threw, if anything.
  void rethrow() const {
    if (cause_) std::rethrow_exception(cause_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kCheckPeriod{50};
  // Reading the clock at each step would slow a small model.
  static constexpr int kMostStepsBetweenReadings = 64;

  void readClock() {
    const Clock::time_point now = Clock::now();
    if (last_check_ == Clock::time_point()) last_check_ = now;
    const bool due = now - last_check_ >= kCheckPeriod;
    stride_ = due ? 1 : std::min(2 * stride_, kMostStepsBetweenReadings);
    steps_to_wait_ = stride_;
    if (!due || cause_) return;
    last_check_ = now;
    try {
      check_();
    } catch (...) {
      cause_ = std::current_exception();
      has_come_ = true;
    }
  }

  Check check_;
  int stride_ = 1, steps_to_wait_ = 1;
  Clock::time_point last_check_;
  std::exception_ptr cause_;
  alignas(64) std::atomic<bool> has_come_ = false;  // apart from what thread 0 writes at each step
};

}  // namespace supple
