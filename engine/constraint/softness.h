// How a row gives. With e its violation and v = J qvel, it asks for the acceleration
//   aref = -b v - k d e
// of a spring k and a damper b, which come from solref. It is pulled the share d of the way there.
// That impedance comes from solimp, and grows with |e|. A row whose inverse inertia is A then has
// the compliance R = A (1 - d) / d.
#pragma once

#include "engine/data/extensions.h"
#include "engine/data/parameters.h"

namespace supple {

template <Scalar T>
struct SoftnessOf {
  SoftnessOf() = default;
  SoftnessOf(T stiffness, T damping, T impedance)
      : stiffness(stiffness), damping(damping), impedance(impedance) {}

  // `own` is parameters(m, d), and `violation` the position less the margin. A springy row that
  // `bounces` is kept stable by springy_contact.h.
  SoftnessOf(const Model& m, const auto& own, const auto* solref, const auto* solimp, T violation,
             bool bounces = false) {
    setImpedance(solimp, violation);
    setSpring(m, own.opt.timestep, solref, validImpedance(solimp[1]));
    steady(m, own.opt.timestep, validImpedance(solimp[1]), bounces);
  }
  // For one world.
  SoftnessOf(const Model& m, const double* solref, const double* solimp, T violation)
      : SoftnessOf(m, m, solref, solimp, violation) {}

  // Of dry friction, which has no violation.
  static SoftnessOf ofFriction(const Model& m, const auto& own, const T* solref, const T* solimp) {
    const T near = validImpedance(solimp[0]);
    const T impedance =
        select(solimp[2] <= mjMINVAL, 0.5 * (near + validImpedance(solimp[1])), near);
    return SoftnessOf(0.0, 0.0, impedance).withDamper(m, own, solref, solimp);
  }

  // The same impedance, with the damper alone of another solref.
  SoftnessOf withDamper(const Model& m, const auto& own, const T* solref, const T* solimp) const {
    SoftnessOf other = *this;
    other.setSpring(m, own.opt.timestep, solref, validImpedance(solimp[1]));
    other.stiffness = 0.0;
    other.steady(m, own.opt.timestep, impedance, false);
    return other;
  }

  // Whether its damping ratio is under 0.45.
  MaskOf<T> isSpringy() const { return square(damping) < 0.8 * stiffness; }

  // Of a contact or a limit. An implicit spring that undid its violation in less than a step would
  // throw the bodies apart. So its time constant is raised until h^2 k d <= 1.
  SoftnessOf withoutRebound(const Model& m, T h, const auto* solref) const {
    if (!needs(m, kImplicitStiffness) || disabled(m, mjDSBL_REFSAFE)) [[likely]]
      return *this;
    const T excess = select(T(solref[0]) > 0.0, h * h * stiffness * impedance, T(1.0));
    SoftnessOf other = *this;
    other.stiffness = stiffness / max(excess, T(1.0));
    other.damping = damping / sqrt(max(excess, T(1.0)));
    return other;
  }

  // Friction resists velocity alone.
  SoftnessOf damperAlone() const {
    SoftnessOf other = *this;
    other.stiffness = 0.0;
    return other;
  }

  // The discrete integrator takes the spring and the damper at the end of the step h. That gives
  //   J a = (aref - h k d v) / f - (R / f) force,     f = 1 + h b + h^2 k d,
  // which is an ordinary row with other constants. At rest it gives exactly as much.
  T stepFactor(T h) const { return 1.0 + h * damping + h * h * (stiffness * impedance); }

  SoftnessOf atEndOfStep(T h, T factor) const {
    constexpr double kHardest = 1 - 1e-9;  // past this impedance, rounding would swamp M
    const T spring = stiffness * impedance;
    SoftnessOf other = *this;
    other.impedance = min(impedance * factor / (impedance * factor + 1.0 - impedance), kHardest);
    other.damping = (damping + h * spring) / factor;
    other.stiffness = spring / (factor * other.impedance);
    return other;
  }

  // Of a row other than a contact's. A tendon's limit that is not reached yet acts only on what
  // would pass it within the step.
  SoftnessOf atEndOfStep(T h, int type, T violation) const {
    SoftnessOf other = atEndOfStep(h, stepFactor(h));
    if (type != mjCNSTR_LIMIT_TENDON) return other;
    other.damping = select(violation >= 0.0, 1.0 / h, other.damping);
    other.stiffness = select(violation >= 0.0, 1.0 / (h * h * other.impedance), other.stiffness);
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

  T stiffness, damping;
  T impedance, impedance_slope = 0.0;

 private:
  static T validImpedance(T impedance) { return clamp(impedance, mjMINIMP, mjMAXIMP); }

  // An explicit step diverges once d (h^2 k d + 2 h b) passes 4. A row that comes near that, at the
  // impedance `far`, is taken at the end of the step.
  [[gnu::always_inline]] void steady(const Model& m, T h, T far, bool bounces) {
    constexpr double kStable = 3.6;
    MaskOf<T> stiff = far * h * (h * stiffness * far + 2.0 * damping) > kStable;
    if (!any(stiff)) [[likely]]
      return;
    if (!guardsStiffness(m) || needs(m, kRowlessContacts)) return;
    if (bounces) stiff = stiff && !isSpringy();
    const SoftnessOf implicit = atEndOfStep(h, stepFactor(h));
    stiffness = select(stiff, implicit.stiffness, stiffness);
    damping = select(stiff, implicit.damping, damping);
    impedance = select(stiff, implicit.impedance, impedance);
  }

  // solref is a time constant t and a damping ratio z or, if negative, a stiffness and a damping:
  //   k = 1 / (far t z)^2,  b = 2 / (far t)     or     k = -solref[0] / far^2,  b = -solref[1] /
  //   far
  void setSpring(const Model& m, T timestep, const auto* solref, T far) {
    constexpr double kDefaultTime = 0.02;
    T time = solref[0];
    T ratio = solref[1];
    const MaskOf<T> standard = time > 0.0 && ratio > 0.0;
    const MaskOf<T> direct = !(time > 0.0 || ratio > 0.0);
    if (any(!standard)) [[unlikely]] {
      // A mix of the two formats means nothing. MuJoCo takes the default for it.
      time = select(standard, time, T(kDefaultTime));
      ratio = select(standard, ratio, T(1.0));
    }
    // A time constant under two steps cannot be integrated explicitly.
    if (!disabled(m, mjDSBL_REFSAFE) && !needs(m, kImplicitStiffness))
      time = max(time, 2.0 * timestep);
    const T frequency = 1.0 / select(direct, far, max(far * time * ratio, kTiny));
    const T squared = square(frequency);
    stiffness = select(direct, -T(solref[0]) * squared, min(squared, 1 / mjMINVAL));
    damping = select(direct, -T(solref[1]) * frequency, min(2.0 * ratio * frequency, 2 / mjMINVAL));
  }

  // Two power curves, one from each end, meet at the midpoint.
  void setImpedance(const auto* solimp, T violation) {
    const T near = validImpedance(solimp[0]);
    const T far = validImpedance(solimp[1]);
    const T width = solimp[2];
    impedance = select(width <= mjMINVAL, 0.5 * (near + far), far);
    const MaskOf<T> within = width > mjMINVAL && abs(violation) < width;
    if (!any(within)) return;

    const T per_width = 1.0 / width;
    const T x = abs(violation) * per_width;
    const T midpoint = validImpedance(solimp[3]);
    const T power = max(T(solimp[4]), 1.0);
    const MaskOf<T> early = x <= midpoint;
    const T from_end = select(early, x, 1.0 - x);
    const T ratio = from_end / select(early, midpoint, 1.0 - midpoint);
    T bend = select(power != 2.0, T(1.0), ratio);
    if (const MaskOf<T> unusual = power != 2.0 && power != 1.0; any(unusual)) [[unlikely]]
      bend = select(unusual, pow(max(ratio, kTiny), power - 1.0), bend);
    const T rise = select(early, from_end * bend, 1.0 - from_end * bend);
    impedance = select(within, near + (far - near) * rise, impedance);
    impedance_slope =
        select(within, copysign(bend, violation) * ((far - near) * power * per_width), T(0.0));
  }
};

using Softness = SoftnessOf<double>;

// Of a public row.
inline Softness softnessOfRow(const WorldData& d, int row) {
  const auto [stiffness, damping, impedance, slope] = d.efc_KBIP[row];
  return {stiffness, damping, impedance};
}

}  // namespace supple
