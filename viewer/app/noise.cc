#include "viewer/app/noise.h"

#include <cmath>

#include "engine/base/range.h"

namespace supple::viewer {

// An Ornstein-Uhlenbeck process of unit variance, sampled exactly. With h the time step, tau the
// correlation time and w a standard normal number,
//   x' = a x + sqrt(1 - a^2) w,   a = exp(-h / tau)
void ControlNoise::add(const mjModel& m, mjData& d) {
  if (scale == 0) return;
  const double kept = correlation_time > 0 ? std::exp(-m.opt.timestep / correlation_time) : 0;
  std::normal_distribution<double> normal;
  process_.resize(m.nu);
  clean_.assign(d.ctrl, d.ctrl + m.nu);
  for (int i : upTo(m.nu)) {
    const double low = m.actuator_ctrlrange[2 * i], high = m.actuator_ctrlrange[2 * i + 1];
    process_[i] = kept * process_[i] + std::sqrt(1 - kept * kept) * normal(generator_);
    d.ctrl[i] += scale * (low < high ? (high - low) / 2 : 1) * process_[i];
  }
  noisy_.assign(d.ctrl, d.ctrl + m.nu);
}

// What a controller has written during the step stays.
void ControlNoise::remove(mjData& d) {
  for (int i : upTo(noisy_.size())) {
    if (d.ctrl[i] == noisy_[i]) d.ctrl[i] = clean_[i];
  }
  noisy_.clear();
}

}  // namespace supple::viewer
