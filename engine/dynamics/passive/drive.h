// Damping and armature of joints and tendons, with what their actuators add through the gear.
#pragma once

#include "engine/data/parameters.h"

namespace supple {

// a x + b x^2 + c x^3 for springs; a v + b v|v| + c v^3 for dampers.
template <Scalar T>
struct PolynomialOf {
  T a, b, c;

  PolynomialOf(T linear, const std::array<T, mjNPOLY>& higher)
      : a(linear), b(higher[0]), c(higher[1]) {}

  MaskOf<T> isNonzero() const { return a != 0.0 || b != 0.0 || c != 0.0; }
  bool isZero() const { return !any(isNonzero()); }

  T spring(T x) const { return x * (a + x * (b + x * c)); }
  T springSlope(T x) const { return a + x * (2.0 * b + x * (3.0 * c)); }
  T springEnergy(T x) const { return x * x * (a / 2.0 + x * (b / 3.0 + x * (c / 4.0))); }
  T damper(T v) const { return v * (a + abs(v) * (b + abs(v) * c)); }
  T damperSlope(T v) const { return a + abs(v) * (2.0 * b + abs(v) * (3.0 * c)); }
};

using Polynomial = PolynomialOf<double>;

constexpr int kSeveralActuators = -2;

inline bool drivesJoint(int transmission) {
  return transmission == mjTRN_JOINT || transmission == mjTRN_JOINTINPARENT;
}

// Makes the jnt_actuatorid or tendon_actuatorid of an actuator's target stand for it too.
inline void addDriver(Model& m, int actuator) {
  const int type = m.actuator_trntype[actuator];
  if (!drivesJoint(type) && type != mjTRN_TENDON) return;
  int& driver =
      (drivesJoint(type) ? m.jnt_actuatorid : m.tendon_actuatorid)[m.actuator_trnid[actuator][0]];
  driver = driver == -1 ? actuator : kSeveralActuators;
}

// Calls visit(actuator, squared gear) for the actuators that a jnt_ or tendon_actuatorid stands
// for. Here and below, `own` is parameters(m, d).
template <class Visit>
void forEachDriver(const Model& m, const auto& own, int actuator, bool of_tendon, int target,
                   Visit visit) {
  const auto reflect = [&](int a) { visit(a, square(own.actuator_gear[m.actuator_outadr[a]][0])); };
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
void addDriverDamping(const Model& m, const auto& own, int actuator, bool of_tendon, int target,
                      PolynomialOf<T>& damping) {
  forEachDriver(m, own, actuator, of_tendon, target, [&](int a, T ratio) {
    damping.a += ratio * own.actuator_damping[a];
    damping.b += ratio * own.actuator_dampingpoly[a][0];
    damping.c += ratio * own.actuator_dampingpoly[a][1];
  });
}

template <class Own, class T = ScalarOf<Own>>
T driverArmature(const Model& m, const Own& own, int actuator, bool of_tendon, int target) {
  T sum = 0.0;
  forEachDriver(m, own, actuator, of_tendon, target,
                [&](int a, T ratio) { sum += ratio * own.actuator_armature[a]; });
  return sum;
}

[[gnu::always_inline]] inline auto dofDamping(const Model& m, const auto& own, int dof) {
  PolynomialOf damping(own.dof_damping[dof], own.dof_dampingpoly[dof]);
  const int joint = m.dof_jntid[dof], actuator = m.jnt_actuatorid[joint];
  if (actuator != -1) [[unlikely]]
    addDriverDamping(m, own, actuator, false, joint, damping);
  return damping;
}

[[gnu::always_inline]] inline auto tendonDamping(const Model& m, const auto& own, int tendon) {
  PolynomialOf damping(own.tendon_damping[tendon], own.tendon_dampingpoly[tendon]);
  if (const int actuator = m.tendon_actuatorid[tendon]; actuator != -1) [[unlikely]]
    addDriverDamping(m, own, actuator, true, tendon, damping);
  return damping;
}

[[gnu::always_inline]] inline auto dofArmature(const Model& m, const auto& own, int dof) {
  const int joint = m.dof_jntid[dof], actuator = m.jnt_actuatorid[joint];
  const auto armature = own.dof_armature[dof];
  return actuator == -1 ? armature : armature + driverArmature(m, own, actuator, false, joint);
}

[[gnu::always_inline]] inline auto tendonArmature(const Model& m, const auto& own, int tendon) {
  const int actuator = m.tendon_actuatorid[tendon];
  const auto armature = own.tendon_armature[tendon];
  return actuator == -1 ? armature : armature + driverArmature(m, own, actuator, true, tendon);
}

inline Polynomial dofDamping(const Model& m, int dof) { return dofDamping(m, m, dof); }
inline Polynomial tendonDamping(const Model& m, int tendon) { return tendonDamping(m, m, tendon); }
inline double tendonArmature(const Model& m, int tendon) { return tendonArmature(m, m, tendon); }

}  // namespace supple
