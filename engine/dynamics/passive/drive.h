// Damping and armature of joints and tendons, with what their actuators add through the gear.
#pragma once

#include "engine/data/parameters.h"

namespace supple {

// a x + b x^2 + c x^3 for springs; a v + b v|v| + c v^3 for dampers.
template <Scalar Linear>
struct PolynomialOf {
  Linear a;
  double b, c;

  PolynomialOf(Linear linear, const std::array<double, mjNPOLY>& higher)
      : a(linear), b(higher[0]), c(higher[1]) {}

  bool isZero() const { return !any(a != 0.0) && b == 0 && c == 0; }

  template <Scalar T>
  T spring(T x) const {
    return x * (a + x * (b + x * c));
  }
  double springSlope(double x) const { return a + x * (2 * b + x * (3 * c)); }
  template <Scalar T>
  T springEnergy(T x) const {
    return x * x * (a / 2 + x * (b / 3 + x * (c / 4)));
  }
  template <Scalar T>
  T damper(T v) const {
    return v * (a + abs(v) * (b + abs(v) * c));
  }
  template <Scalar T>
  T damperSlope(T v) const {
    return a + abs(v) * (2 * b + abs(v) * (3 * c));
  }
};

using Polynomial = PolynomialOf<double>;

constexpr int kSeveralActuators = -2;

inline bool drivesJoint(int transmission) {
  return transmission == mjTRN_JOINT || transmission == mjTRN_JOINTINPARENT;
}

// Calls visit(actuator, squared gear) for the actuators that a jnt_ or tendon_actuatorid stands
// for.
template <class Visit>
void forEachDriver(const Model& m, int actuator, bool of_tendon, int target, Visit visit) {
  const auto reflect = [&](int a) { visit(a, square(m.actuator_gear[m.actuator_outadr[a]][0])); };
  if (actuator >= 0) reflect(actuator);
  if (actuator != kSeveralActuators) return;
  for (int a : upTo(m.nactuator)) {
    const int type = m.actuator_trntype[a];
    if (m.actuator_trnid[a][0] == target &&
        (of_tendon ? type == mjTRN_TENDON : drivesJoint(type))) {
      reflect(a);
    }
  }
}

template <Scalar T>
void addDriverDamping(const Model& m, int actuator, bool of_tendon, int target,
                      PolynomialOf<T>& damping) {
  forEachDriver(m, actuator, of_tendon, target, [&](int a, double ratio) {
    damping.a += ratio * m.actuator_damping[a];
    damping.b += ratio * m.actuator_dampingpoly[a][0];
    damping.c += ratio * m.actuator_dampingpoly[a][1];
  });
}

inline double driverArmature(const Model& m, int actuator, bool of_tendon, int target) {
  double sum = 0;
  forEachDriver(m, actuator, of_tendon, target,
                [&](int a, double ratio) { sum += ratio * m.actuator_armature[a]; });
  return sum;
}

// `own` is parameters(m, d).
[[gnu::always_inline]] inline auto dofDamping(const Model& m, const auto& own, int dof) {
  PolynomialOf damping(own.dof_damping[dof], m.dof_dampingpoly[dof]);
  const int joint = m.dof_jntid[dof], actuator = m.jnt_actuatorid[joint];
  if (actuator != -1) [[unlikely]]
    addDriverDamping(m, actuator, false, joint, damping);
  return damping;
}

inline Polynomial dofDamping(const Model& m, int dof) { return dofDamping(m, m, dof); }

inline Polynomial tendonDamping(const Model& m, int tendon) {
  Polynomial damping(m.tendon_damping[tendon], m.tendon_dampingpoly[tendon]);
  addDriverDamping(m, m.tendon_actuatorid[tendon], true, tendon, damping);
  return damping;
}

[[gnu::always_inline]] inline auto dofArmature(const Model& m, const auto& own, int dof) {
  const int joint = m.dof_jntid[dof], actuator = m.jnt_actuatorid[joint];
  const auto armature = own.dof_armature[dof];
  return actuator == -1 ? armature : armature + driverArmature(m, actuator, false, joint);
}

inline double tendonArmature(const Model& m, int tendon) {
  return m.tendon_armature[tendon] + driverArmature(m, m.tendon_actuatorid[tendon], true, tendon);
}

}  // namespace supple
