// A Hill-type muscle on an inelastic tendon.
#pragma once

#include "engine/math/scalar/scalar.h"

namespace supple {

// Activation lags excitation, rising faster than it falls (Millard et al. 2013).
template <Scalar T>
struct MuscleActivation {
  T rise_time, fall_time, blend_width;  // dynprm[0..2]

  T rate(T ctrl, T act) const {
    const T excess = clamp(ctrl, 0, 1) - act;
    const T slowdown = 0.5 + 1.5 * clamp(act, 0, 1);
    const T rise = rise_time * slowdown;
    const T fall = fall_time / slowdown;
    T tau = select(excess > 0, rise, fall);
    if (const MaskOf<T> blends = blend_width >= mjMINVAL; any(blends))
      tau = select(blends, fall + (rise - fall) * smootherstep(excess / blend_width + 0.5), tau);
    return excess / max(tau, mjMINVAL);
  }
};

// Force against length and speed. Lengths are in units of the fibers' optimal length. V is T, or
// its dual number.
template <Scalar T>
class Muscle {
 public:
  // `prm` is gainprm or biasprm, in the order of the attributes of <muscle>.
  Muscle(const T* prm, const T* length_range, T acc0)
      : shortest_(prm[0]),
        peak_force_(prm[2]),
        active_from_(prm[4]),
        active_to_(prm[5]),
        top_speed_(prm[6]),
        passive_peak_(prm[7]),
        lengthening_peak_(prm[8]),
        slack_(length_range[0]),
        per_meter_(max(prm[1] - prm[0], mjMINVAL) /
                   max(length_range[1] - length_range[0], mjMINVAL)) {
    if (const MaskOf<T> scaled = peak_force_ < 0.0; any(scaled))
      peak_force_ = select(scaled, prm[3] / max(acc0, mjMINVAL), peak_force_);
  }

  // Force per unit of activation. Muscles pull, so it is negative.
  template <Scalar V>
  V gain(V length, V velocity) const {
    return -peak_force_ * lengthFactor(fiber(length)) *
           speedFactor(velocity * (per_meter_ / max(top_speed_, mjMINVAL)));
  }

  // Passive force: quadratic from the optimal length to midway to active_to_, then linear.
  template <Scalar V>
  V bias(V length) const {
    const V x = max(fiber(length) - 1.0, 0.0) / max(0.5 * (active_to_ - 1.0), mjMINVAL);
    return -peak_force_ * passive_peak_ * select(x < 1.0, 0.5 * x * x, x - 0.5);
  }

 private:
  template <Scalar V>
  V fiber(V length) const {
    return shortest_ + (length - slack_) * per_meter_;
  }

  // A bump of four parabolas, 1 at the optimal length and 0 at both ends of the active range.
  template <Scalar V>
  V lengthFactor(V fiber) const {
    const V reach = select(fiber < 1.0, V(1.0 - active_from_), V(active_to_ - 1.0));
    const V x = min(abs(fiber - 1.0) / max(reach, V(mjMINVAL)), V(1.0));
    return select(x < 0.5, 1.0 - 2.0 * x * x, 2.0 * square(1.0 - x));
  }

  // 0 when shortening at top speed, 1 at rest, and level at its peak when lengthening.
  template <Scalar V>
  V speedFactor(V speed) const {
    const T rise = lengthening_peak_ - 1.0;
    return select(
        speed < 0.0, square(max(speed + 1.0, V(0.0))),
        lengthening_peak_ - square(max(rise - speed, V(0.0))) * (1.0 / max(rise, mjMINVAL)));
  }

  T shortest_, peak_force_, active_from_, active_to_, top_speed_, passive_peak_, lengthening_peak_,
      slack_, per_meter_;
};

}  // namespace supple
