// Forces that depend on position and velocity alone, and the energy that they store.
#pragma once

#include "engine/dynamics/passive/drive.h"

namespace supple {

// qfrc_passive and its parts.
template <Scalar T>
void passiveForce(const Model& m, Data<T>& d);

template <Scalar T>
void potentialEnergy(const Model& m, Data<T>& d);
template <Scalar T>
void kineticEnergy(const Model& m, Data<T>& d);

// `own` is parameters(m, d).
auto tendonSpring(const auto& own, int tendon) {
  return PolynomialOf(own.tendon_stiffness[tendon], own.tendon_stiffnesspoly[tendon]);
}

// After the positions have moved by the timestep times `velocity`, and before tendons follow them.
template <Scalar T>
void yieldSprings(const Model& m, Data<T>& d, const T* velocity);

// The lengths between which a tendon's spring is slack.
template <Scalar T>
std::array<T, 2> tendonSlack(const Model& m, const Data<T>& d, int tendon) {
  const int state = m.tendon_plasticadr[tendon];
  if (state < 0) return parameters(m, d).tendon_lengthspring[tendon];
  return {d.plastic[state], d.plastic[state + 1]};
}

// How far a tendon is outside those.
template <Scalar T>
T tendonStretch(const Model& m, const Data<T>& d, int tendon) {
  const auto [shortest, longest] = tendonSlack(m, d, tendon);
  const T length = d.ten_length[tendon];
  // With no slack, a spring at rest still has its slope.
  return length - select(shortest < longest, clamp(length, shortest, longest), longest);
}

// Calls scalar(spring, dof, stretch) for each hinge or slide spring, and vector(spring, first dof,
// stretch) for each three-dof part of a ball or free joint's.
template <Scalar T, class OnScalar, class OnVector>
void forEachJointSpring(const Model& m, const Data<T>& d, OnScalar scalar, OnVector vector) {
  const auto& own = parameters(m, d);
  for (int j : upTo(m.njnt)) {
    const PolynomialOf<T> spring(own.jnt_stiffness[j], own.jnt_stiffnesspoly[j]);
    if (spring.isZero()) continue;
    const T* position = d.qpos + m.jnt_qposadr[j];
    const int state = m.jnt_plasticadr[j];
    const T* rest = state < 0 ? own.qpos_spring + m.jnt_qposadr[j] : d.plastic + state;
    int dof = m.jnt_dofadr[j];
    switch (m.jnt_type[j]) {
      case mjJNT_FREE:
        vector(spring, dof, Vec3<T>::load(position) - Vec3<T>::load(rest));
        position += 3;
        rest += 3;
        dof += 3;
        [[fallthrough]];
      case mjJNT_BALL:
        vector(spring, dof,
               rotationBetween(Quat<T>::load(rest), normalized(Quat<T>::load(position))));
        break;
      default: scalar(spring, dof, *position - *rest);
    }
  }
}

template <Scalar T, class Visit>
void forEachTendonSpring(const Model& m, const Data<T>& d, Visit visit) {
  for (int t : upTo(m.ntendon)) {
    const PolynomialOf<T> spring = tendonSpring(parameters(m, d), t);
    if (!spring.isZero()) visit(spring, t, tendonStretch(m, d, t));
  }
}

// Turning off both springs and dampers turns off every passive force.
inline bool passiveDisabled(const Model& m) {
  return disabled(m, mjDSBL_SPRING) && disabled(m, mjDSBL_DAMPER);
}

}  // namespace supple
