// How a row gives. With e its violation and v = J qvel, it asks for the acceleration
//   aref = -b v - k d e
// of a spring k and a damper b, which come from solref. It is pulled the share d of the way there.
// That impedance comes from solimp, and grows with |e|. A row whose inverse inertia is A then has
// the compliance R = A (1 - d) / d.
#pragma once

#include "engine/data/view.h"

namespace supple {

template <Scalar T>
struct SoftnessOf {
  SoftnessOf(double stiffness, double damping, T impedance)
      : stiffness(stiffness), damping(damping), impedance(impedance) {}

  // `violation` is the position less the margin.
  SoftnessOf(const Model& m, const double* solref, const double* solimp, T violation) {
    const double far = clamp(solimp[1], mjMINIMP, mjMAXIMP);
    setImpedance(solimp, clamp(solimp[0], mjMINIMP, mjMAXIMP), far, violation);
    setSpring(m, solref, far);
  }

  // The same impedance, with another solref.
  SoftnessOf withSpring(const Model& m, const double* solref, const double* solimp) const {
    SoftnessOf other = *this;
    other.setSpring(m, solref, clamp(solimp[1], mjMINIMP, mjMAXIMP));
    return other;
  }

  // Friction resists velocity alone.
  SoftnessOf damperAlone() const {
    SoftnessOf other = *this;
    other.stiffness = 0;
    return other;
  }

  // Adding zero rounds the spring's product. Otherwise the body of a vectorized loop and its tail
  // could each fuse another of the two, and a row's bits would depend on how threads share the
  // rows.
  T reference(T violation, T velocity) const {
    return -damping * velocity - (stiffness * impedance * violation + 0.0);
  }

  T compliance(T inverse_inertia) const {
    return max(inverse_inertia * (1.0 - impedance) / impedance, mjMINVAL);
  }

  double stiffness, damping;
  T impedance, impedance_slope = 0.0;

 private:
  // solref is a time constant and a damping ratio or, if negative, a stiffness and a damping.
  void setSpring(const Model& m, const double* solref, double far) {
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

  // Two power curves, one from each end, meet at the midpoint.
  void setImpedance(const double* solimp, double near, double far, T violation) {
    const double width = solimp[2];
    impedance = width <= mjMINVAL ? 0.5 * (near + far) : far;
    const auto within = abs(violation) < width;
    if (width <= mjMINVAL || !any(within)) return;

    const T x = abs(violation) * (1 / width);
    const double midpoint = clamp(solimp[3], mjMINIMP, mjMAXIMP);
    const double power = max(solimp[4], 1);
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

// Of a public row.
inline Softness softnessOfRow(const WorldData& d, int row) {
  const auto [stiffness, damping, impedance, slope] = d.efc_KBIP[row];
  return {stiffness, damping, impedance};
}

}  // namespace supple
