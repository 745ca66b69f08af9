#include "viewer/app/physics_thread.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace supple::viewer {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Keeps simulated time abreast of the clock.
class Pacer {
 public:
  // Takes the steps that are due, and gives how long to rest.
  Seconds catchUp(Session& session) {
    // Time lost to a stall is written off, not raced after.
    constexpr double kMostLag = 0.1, kMeasuredSpan = 0.5;
    const Clock::time_point now = Clock::now();
    const double elapsed = Seconds(now - std::exchange(last_, now)).count();
    if (!session.world || session.paused) {
      owed_ = real_ = simulated_ = 0;
      return Seconds(0.005);
    }
    const double timestep = session.m().opt.timestep;
    owed_ = std::min(owed_ + elapsed * session.speed, kMostLag * session.speed + timestep);
    bool waiting = false;
    while (owed_ >= timestep && !session.paused) {
      if (session.hold_at && session.played >= *session.hold_at) {
        waiting = true;
        break;
      }
      // To the nearest step, whatever the rounding of the time.
      if (session.end_time && session.d().time + timestep / 2 > *session.end_time) {
        session.closing = waiting = true;
        break;
      }
      session.attempt([&] { session.step(); });
      owed_ -= timestep;
      simulated_ += timestep;
      if (session.mutex.wanted() || Seconds(Clock::now() - now).count() > kMostLag) break;
    }
    real_ += elapsed;
    if (real_ > kMeasuredSpan) {
      session.achieved_speed = simulated_ / real_;
      real_ = simulated_ = 0;
    }
    return Seconds(waiting || owed_ < timestep ? 1e-3 : session.mutex.wanted() ? 1e-4 : 0);
  }

 private:
  Clock::time_point last_ = Clock::now();
  double owed_ = 0, real_ = 0, simulated_ = 0;
};

}  // namespace

PhysicsThread::PhysicsThread(Session& session)
    : thread_([&session](const std::stop_token& stop) {
        Pacer pacer;
        while (!stop.stop_requested()) {
          std::unique_lock lock(session.mutex);
          const Seconds rest = pacer.catchUp(session);
          lock.unlock();
          std::this_thread::sleep_for(rest);
        }
      }) {}

}  // namespace supple::viewer
