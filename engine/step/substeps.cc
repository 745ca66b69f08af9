#include "engine/step/substeps.h"

#include "engine/actuator/actuation.h"
#include "engine/data/saved_state.h"

namespace supple {
namespace {

// Gives the greatest change, which is infinite if any is not a number.
double replace(double* old, const double* values, int64_t count) {
  double most = 0;
  for (int i : upTo(count)) {
    const double change = abs(values[i] - std::exchange(old[i], values[i]));
    most = std::isnan(change) ? INFINITY : max(most, change);
  }
  return most;
}

}  // namespace

bool stepInSubsteps(const Model& m, WorldData& d, int scheme,
                    void (*take)(const Model&, WorldData&, int)) {
  constexpr int kMostParts = 128;
  constexpr double kAgreement = 0.25;  // of the greatest speed
  Scratch scratch(d);
  const SavedState start(m, d, scratch);
  const double end_time = d.time + m.opt.timestep;
  Model fine = m;

  // Gives the greatest speed at the end, which is infinite if the step diverged.
  const auto takeIn = [&](int parts) {
    start.restore();
    fine.opt.timestep = m.opt.timestep / parts;
    double speed = 0;
    for (int part = 0; part < parts && !isBad(speed); part++) {
      take(parts == 1 ? m : fine, d, scheme);
      speed = 0;
      for (int i : upTo(m.nv)) speed = max(speed, isBad(d.qvel[i]) ? INFINITY : abs(d.qvel[i]));
    }
    d.time = end_time;
    return speed;
  };

  const double whole_speed = takeIn(1);
  double* coarser_qvel = scratch.copy(d.qvel, m.nv);
  double* coarser_qpos = scratch.copy(d.qpos, m.nq);
  for (int parts = 2; parts <= kMostParts; parts *= 2) {
    const double speed = takeIn(parts);
    const double difference = max(replace(coarser_qvel, d.qvel, m.nv),
                                  0.5 * replace(coarser_qpos, d.qpos, m.nq) / m.opt.timestep);
    const bool agrees =
        !isBad(speed) && speed < 2 * whole_speed && difference <= kAgreement * speed;
    if (agrees && parts == 2) break;
    if (agrees || (parts == kMostParts && speed < whole_speed)) return true;
  }
  takeIn(1);
  return false;
}

}  // namespace supple
