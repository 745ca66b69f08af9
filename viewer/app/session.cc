#include "viewer/app/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/base/range.h"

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
    while (owed_ >= timestep && !session.paused) {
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
    return Seconds(owed_ < timestep ? 1e-3 : session.mutex.wanted() ? 1e-4 : 0);
  }

 private:
  Clock::time_point last_ = Clock::now();
  double owed_ = 0, real_ = 0, simulated_ = 0;
};

}  // namespace

Session::Session() {
  mjv_defaultCamera(&camera);
  mjv_defaultOption(&options);
  mjv_defaultPerturb(&perturb);
  for (int flag : upTo(mjNRNDFLAG)) effects[flag] = *mjRNDSTRING[flag][1] == '1';
}

void Session::adopt(World next, bool same_subject) {
  std::swap(world, next);
  generation++;
  error.clear();
  mjv_defaultPerturb(&perturb);
  pulled_body_ = 0;
  dragged_bodies_.clear();
  const bool camera_remains = camera.fixedcamid < m().ncam && camera.trackbodyid < m().nbody;
  if (!same_subject || !camera_remains) {
    frameModel();
    const int first_camera = m().vis.global.cameraid;
    if (first_camera >= 0 && first_camera < m().ncam) {
      camera.type = mjCAMERA_FIXED;
      camera.fixedcamid = first_camera;
    }
  }
  if (!same_subject)
    achieved_speed = speed = m().vis.global.realtime > 0 ? m().vis.global.realtime : 1;
  history.clear();
  history.record(m(), d());
  if (!passive) attempt([&] { refresh(); });
}

void Session::frameModel() { mjv_defaultFreeCamera(&m(), &camera); }

void Session::reset(int key) {
  if (passive) {
    wanted_reset = key;
    return;
  }
  mj_resetDataKeyframe(&m(), &d(), key);
  history.clear();
  history.record(m(), d());
  refresh();
}

void Session::step() {
  applyPull(m(), d(), false);
  mj_step(&m(), &d());
  history.record(m(), d());
  changed = true;
}

void Session::visit(int history_index) {
  paused = true;
  history.visit(history_index, m(), d());
  // A pull that was under way then would go on for ever.
  for (int body : dragged_bodies_) std::fill_n(d().xfrc_applied + 6 * body, 6, 0);
  refresh();
}

void Session::refresh() {
  // The solver's first guess is part of the state, and looking must not change what follows.
  const std::vector<mjtNum> guess(d().qacc_warmstart, d().qacc_warmstart + m().nv);
  mj_forward(&m(), &d());
  std::ranges::copy(guess, d().qacc_warmstart);
  changed = true;
}

void Session::select(int body) {
  mjv_defaultPerturb(&perturb);
  perturb.select = std::max(body, 0);
  std::copy_n(m().body_ipos + 3 * perturb.select, 3, perturb.localpos);
}

void Session::applyPull(const mjModel& model, mjData& data, bool still) {
  if (pulled_body_ > 0) std::fill_n(data.xfrc_applied + 6 * std::exchange(pulled_body_, 0), 6, 0);
  if (!perturb.active || perturb.select <= 0 || perturb.select >= model.nbody) return;
  mjv_applyPerturbPose(&model, &data, &perturb, still);
  if (still) return;
  mjv_applyPerturbForce(&model, &data, &perturb);
  dragged_bodies_.insert(pulled_body_ = perturb.select);
}

void Session::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& failure) {
    paused = true;
    complain(failure.what());
  }
}

void Session::complain(const std::string& message) {
  if (message != error) fmt::print(stderr, "{}\n", message);
  error = message;
  changed = true;
}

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
