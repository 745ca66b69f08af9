#pragma once

#include "engine/data/view.h"

namespace supple {

// The virtual spring and damper of a row, and the share of the way to them that it is pulled.
template <Scalar T>
struct SoftnessOf {
  // `violation` is the position less the margin.
  SoftnessOf(const Model& m, const double* solref, const double* solimp, T violation) {
    const double far = clamp(solimp[1], mjMINIMP, mjMAXIMP);
    setImpedance(solimp, clamp(solimp[0], mjMINIMP, mjMAXIMP), far, violation);
    // A mix of the two formats means nothing. MuJoCo takes the default for it.
    constexpr double kDefault[] = {0.02, 1};
    if ((solref[0] > 0) != (solref[1] > 0)) solref = kDefault;
    if (solref[0] > 0) {
      // A time constant under two steps cannot be integrated.
      const double time =
          disabled(m, mjDSBL_REFSAFE) ? solref[0] : max(solref[0], 2 * m.opt.timestep);
      stiffness = 1 / max(square(far * time * solref[1]), mjMINVAL);
      damping = 2 / max(far * time, mjMINVAL);
    } else {
      stiffness = -solref[0] / (far * far);
      damping = -solref[1] / far;
    }
  }

  double stiffness, damping;
  T impedance, impedance_slope = 0.0;

 private:
  // Two power curves, one from each end, meet at the midpoint.
  void setImpedance(const double* solimp, double near, double far, T violation) {
    const double width = solimp[2];
    impedance = width <= mjMINVAL ? 0.5 * (near + far) : far;
    const auto within = abs(violation) < width;
    if (width <= mjMINVAL || !any(within)) return;

    const T x = abs(violation) * (1 / width);
    const double midpoint = clamp(solimp[3], mjMINIMP, mjMAXIMP), power = max(solimp[4], 1);
    const auto early = x <= midpoint;
    const T from_end = select(early, x, 1.0 - x);
    const T ratio = from_end * select(early, T(1 / midpoint), T(1 / (1 - midpoint)));
    const T bend = power == 2 ? ratio : power == 1 ? T(1.0) : pow(max(ratio, kTiny), T(power - 1));
    const T rise = select(early, from_end * bend, 1.0 - from_end * bend);
    impedance = select(within, near + (far - near) * rise, impedance);
    impedance_slope =
        select(within, copysign(bend, violation) * ((far - near) * power / width), T(0.0));
  }
};

using Softness = SoftnessOf<double>;

// The compliance of a row, efc_R, from its inverse inertia.
template <Scalar T>
T regularized(T inverse_inertia, T impedance) {
  return max(inverse_inertia * (1.0 - impedance) / impedance, mjMINVAL);
}

}  // namespace supple
